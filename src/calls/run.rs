//! One call, from its arguments to its reply: admit and read side by side, then decide and commit until it holds.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Call, Decision, Request, Tool, guesses};
use crate::app::App;
use crate::calls::arguments;
use crate::calls::views::ProjectRef;
use crate::domain::change::Change;
use crate::domain::ids::OpportunityId;
use crate::error::{Code, Error, Result};

/// The last resort, just inside the function's own timeout. Each request to the store gives up far sooner.
const LONGEST_CALL: Duration = Duration::from_secs(25);

#[derive(Debug, Serialize, JsonSchema)]
pub struct Reply<Output> {
    pub project: ProjectRef,
    #[serde(flatten)]
    pub output: Output,
}

/// `arguments` may be the error of reading them, which only an admitted caller is told.
pub async fn run<T: Tool>(
    app: &App,
    request: &Request,
    schema: &Value,
    arguments: Result<Value>,
) -> Result<Reply<T::Output>> {
    let started = Instant::now();
    let work = AssertUnwindSafe(admit_and_settle::<T>(app, request, schema, arguments).boxed()).catch_unwind();
    let result = match tokio::time::timeout(LONGEST_CALL, work).await {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => Err(Error::internal("a panic")),
        Err(_) => Err(Error::unavailable("the call ran out of time")),
    };
    log(request, T::SPEC.name, started, result.as_ref().err());
    result.map_err(|error| if error.status >= 500 { error.with("request_id", request.id.as_str()) } else { error })
}

pub fn log(request: &Request, tool: &str, started: Instant, error: Option<&Error>) {
    let code = error.map_or_else(|| "ok".into(), |error| serde_json::json!(error.code));
    let duration_ms = started.elapsed().as_micros() as f64 / 1000.0;
    let cause = error.and_then(|error| error.cause.as_deref());
    tracing::info!(request_id = request.id, tool, code = code.as_str(), duration_ms, cause, "call");
}

async fn admit_and_settle<T: Tool>(
    app: &App,
    request: &Request,
    schema: &Value,
    arguments: Result<Value>,
) -> Result<Reply<T::Output>> {
    let workspace = request.caller.workspace(app)?;
    let (named, args) = match arguments.and_then(|given| arguments::read::<T::Args>(schema, given, request)) {
        Ok((named, args)) => (named, Ok(args)),
        Err(error) => (None, Err(error)),
    };
    let guess = guesses::guess(app, &request.caller, named.as_deref(), T::READS_BY_ZONE);
    let read_ahead = async {
        let (Some(guess), Ok(args)) = (&guess, &args) else {
            return Ok((None, app.store.find_workspace(workspace).await?));
        };
        let records = app.store.records(guess.clone()).bringing(workspace);
        if !guesses::is_trusted(app, &request.caller) && !T::reads_little(&records, args) {
            return Ok((None, records.brought().await?));
        }
        match T::read(&records, args, app.now()).await {
            Err(error) if error.code == Code::Unavailable => Err(error),
            found => Ok((Some(found), records.brought().await?)),
        }
    };
    let (credential, (found, workspace)) = try_join(request.caller.check(app, &T::SPEC), read_ahead).await?;

    let mut call = Call::admit(app, request, credential, workspace, named.as_deref())?;
    call.require_pack(&T::SPEC)?;
    let (args, project) = (args?, call.project());
    if guess.as_ref() != Some(project) {
        guesses::remember(app, &request.caller, named.as_deref(), project);
    }
    let was_right = guess.is_some_and(|guess| {
        (&guess.id, &guess.salt) == (&project.id, &project.salt)
            && (guess.timezone == project.timezone || !T::READS_BY_ZONE)
    });
    let output = settle::<T>(&mut call, &args, found.filter(|_| was_right).transpose()?).await?;
    T::finish(&call, &args).await?;
    Ok(Reply { project: ProjectRef::of(call.project()), output })
}

async fn settle<T: Tool>(call: &mut Call<'_>, args: &T::Args, mut read_ahead: Option<T::Found>) -> Result<T::Output> {
    let app = call.app;
    let (mut race, mut backoff) = (Race::new(app.settings.conflict_retries), None);
    loop {
        let found = match read_ahead.take() {
            Some(found) => found,
            None => T::read(&call.records, args, app.now()).await?,
        };
        call.now = app.now();
        let (change, output) = match T::decide(call, args, found).await? {
            Decision::Answer(output) => return Ok(output),
            Decision::Commit(change, output) => (change, Some(output)),
            Decision::Step(change) => (change, None),
        };
        race.enter(&change)?;
        match (call.records.commit(&change).await?, output) {
            (true, Some(output)) => return Ok(output),
            (true, None) => (race, backoff) = (Race::new(app.settings.conflict_retries), None),
            (false, _) => backoff.get_or_insert_with(|| app.store.backoff()).pause("contention").await?,
        }
    }
}

/// Counts the races that a call has lost for its opportunity. One is lost only when another call has really
/// changed it: contention for a key, a link or the catalog costs time, but no retry.
struct Race {
    retries_left: u32,
    versions: Option<Vec<(OpportunityId, u32)>>,
}

impl Race {
    fn new(retries: u32) -> Self {
        Self { retries_left: retries, versions: None }
    }

    fn enter(&mut self, change: &Change) -> Result<()> {
        let versions: Vec<_> = change.opportunities.iter().map(|it| (it.id.clone(), it.version)).collect();
        if self.versions.replace(versions.clone()).is_some_and(|before| before != versions) {
            self.retries_left = self.retries_left.checked_sub(1).ok_or_else(Error::conflict)?;
        }
        Ok(())
    }
}
