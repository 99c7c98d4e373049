//! How each kind of tool is run.

use super::{AsCommand, AsQuery, AsService, Call, Command, Decision, Kind, Query, Reading, Service, heavy_reads};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::error::{Code, Error, Result};
use crate::store::{Attempt, Records};

fn reading<'a>(call: &'a Call) -> Reading<'a> {
    Reading { records: &call.records, now: call.app.now(), base_url: &call.request.base_url }
}

impl<T: Query> Kind<T> for AsQuery {
    /// `None` for a heavy read, which does not begin early.
    type Early = Option<T::Output>;
    const READS_BY_ZONE: bool = T::READS_BY_ZONE;

    async fn begin(reading: &Reading<'_>, args: &T::Args) -> Result<Self::Early> {
        if T::is_heavy(args) {
            return Ok(None);
        }
        T::answer(reading, args).await.map(Some)
    }

    async fn complete(call: &mut Call<'_>, args: &T::Args, early: Option<Result<Self::Early>>) -> Result<T::Output> {
        if let Some(answer) = early.transpose()?.flatten() {
            return Ok(answer);
        }
        if !T::is_heavy(args) {
            return T::answer(&reading(call), args).await;
        }
        let heavy = heavy_reads::admit(call).await?;
        let answer = T::answer(&Reading { records: &heavy.records, ..reading(call) }, args).await;
        heavy.finish(call.app, &call.workspace.id).await?;
        answer
    }
}

impl<T: Service> Kind<T> for AsService {
    type Early = ();

    async fn begin(_: &Reading<'_>, _: &T::Args) -> Result<()> {
        Ok(())
    }

    async fn complete(call: &mut Call<'_>, args: &T::Args, _: Option<Result<()>>) -> Result<T::Output> {
        T::serve(call, args).await
    }
}

impl<T: Command> Kind<T> for AsCommand {
    type Early = T::Input;

    fn reads_little(records: &Records, args: &T::Args) -> bool {
        T::reads_little(records, args)
    }

    async fn begin(reading: &Reading<'_>, args: &T::Args) -> Result<T::Input> {
        T::read(reading, args).await
    }

    async fn complete(call: &mut Call<'_>, args: &T::Args, early: Option<Result<T::Input>>) -> Result<T::Output> {
        let app = call.app;
        let first = Round { call: &mut *call, early, race: Race::new(app.settings.conflict_retries) };
        let output = app.store.retry(first, |round| decide_and_commit::<T>(round, args)).await?;
        T::finish(call, args, output).await
    }
}

/// What one try at a command hands on to the next.
struct Round<'r, 'a, Input> {
    call: &'r mut Call<'a>,
    early: Option<Result<Input>>,
    race: Race,
}

async fn decide_and_commit<'r, 'a, T: Command>(
    mut round: Round<'r, 'a, T::Input>,
    args: &T::Args,
) -> Result<Attempt<T::Output, Round<'r, 'a, T::Input>>> {
    let input = match round.early.take() {
        Some(input) => input,
        None => T::read(&reading(round.call), args).await,
    };
    if input.as_ref().is_err_and(|error| error.code == Code::Conflict) {
        let cause = "what was read does not fit together; if that lasts, run `growthlog check --repair`";
        return Ok(Attempt::Again { state: round, cause: cause.into() });
    }
    round.call.now = round.call.app.now();
    let (change, output) = match T::decide(round.call, args, input?)? {
        Decision::Answer(output) => return Ok(Attempt::Done(output)),
        Decision::Commit(change, output) => (change, output),
    };
    round.race.enter(&change.opportunities)?;
    if round.call.records.commit(&change).await? {
        return Ok(Attempt::Done(output));
    }
    Ok(Attempt::Again { state: round, cause: "contention".into() })
}

/// Counts the races that a call has lost for its opportunity. A race is lost only when another call has really
/// changed it. Contention for an idempotency key, a link or the catalog costs time, but no retry.
pub(super) struct Race {
    retries_left: u32,
    versions: Option<Vec<(OpportunityId, u32)>>,
}

impl Race {
    pub fn new(retries: u32) -> Self {
        Self { retries_left: retries, versions: None }
    }

    pub fn enter<'a>(&mut self, written: impl IntoIterator<Item = &'a Opportunity>) -> Result<()> {
        let versions: Vec<_> = written.into_iter().map(|it| (it.id.clone(), it.version)).collect();
        if self.versions.replace(versions.clone()).is_some_and(|before| before != versions) {
            self.retries_left = self.retries_left.checked_sub(1).ok_or_else(Error::conflict)?;
        }
        Ok(())
    }
}
