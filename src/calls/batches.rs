//! Running a command many times over as one transaction.
//!
//! Each item goes through the command's own `read`, `decide` and commit, on records that hold the writes back. So a
//! batch leaves what the same calls would leave one by one, whatever the command reads and writes.

use chrono::TimeDelta;
use futures_util::future::{join, join_all};

use super::kinds::Race;
use super::{Call, Command, Decision, Reading};
use crate::domain::change::Change;
use crate::domain::receipt::Receipt;
use crate::domain::time::Time;
use crate::error::{Code, Error, Result};
use crate::store::{Attempt, Records, StagedRecords};

/// Items are dated this far apart. Times have milliseconds, and which of two actions came later can decide a state.
const STEP: TimeDelta = TimeDelta::milliseconds(1);

pub struct CommandBatch<'a, T: Command> {
    /// The argument that holds the items, for refusals to name.
    pub field: &'static str,
    /// If the batch has an idempotency key, each item must have one of its own.
    pub items: &'a [T::Args],
    pub receipt_id: Option<String>,
    /// The ids of the items' receipts, which are stored only inside the batch's.
    pub item_receipt_ids: Vec<String>,
}

pub struct Results<Output> {
    pub outputs: Vec<Output>,
    pub is_replay: bool,
}

/// What the items came to, before anything is written.
struct Decided<Output> {
    outputs: Vec<Output>,
    changes: Vec<Change>,
    last_at: Time,
}

impl<T: Command> CommandBatch<'_, T> {
    pub async fn run(&self, call: &Call<'_>) -> Result<Results<T::Output>> {
        let race = Race::new(call.app.settings.conflict_retries);
        let results = call.app.store.retry(race, |race| self.attempt(call, race)).await?;
        let mut outputs = Vec::new();
        for (args, output) in self.items.iter().zip(results.outputs) {
            outputs.push(T::finish(call, args, output).await?);
        }
        Ok(Results { outputs, ..results })
    }

    async fn attempt(&self, call: &Call<'_>, mut race: Race) -> Result<Attempt<Results<T::Output>, Race>> {
        let staged = call.records.staged();
        staged.assume_no_receipts(&self.item_receipt_ids);
        let reading = Reading { records: &staged.records, now: call.app.now(), base_url: &call.request.base_url };
        // Reading for all items at once fetches, in one round trip, what each will ask for in its turn.
        let reads: Vec<_> = self.items.iter().map(|args| T::read(&reading, args)).collect();
        let (receipt, inputs) = join(self.stored_receipt(&staged.records), join_all(reads)).await;
        if let Some(error) = inputs.into_iter().filter_map(Result::err).find(|error| error.status >= 500) {
            return Err(error);
        }
        let receipt = receipt?;
        if let Some(receipt) = &receipt {
            self.put_back_receipts(&staged.records, receipt).await?;
        }

        let decided = match self.decide_each(call, &staged, &reading).await {
            Err(error) if error.code == Code::Conflict => {
                return Ok(Attempt::Again { state: race, cause: "what was read does not fit together".into() });
            }
            decided => decided?,
        };
        if receipt.is_some() {
            return Ok(Attempt::Done(Results { outputs: decided.outputs, is_replay: true }));
        }
        race.enter(decided.changes.iter().flat_map(|change| &change.opportunities))?;
        if let Some(id) = &self.receipt_id {
            let parts: Vec<_> = decided.changes.into_iter().filter_map(|change| change.receipt).collect();
            stage_receipt(&staged.records, Receipt::of_batch(id.clone(), &parts, decided.last_at)?).await?;
        }
        // The items are dated a step apart, and the caller's next call must come after the last of them.
        let ahead = (decided.last_at - call.app.now()).min(STEP * self.items.len() as i32);
        tokio::time::sleep(ahead.to_std().unwrap_or_default()).await;
        if staged.commit_all().await? {
            return Ok(Attempt::Done(Results { outputs: decided.outputs, is_replay: false }));
        }
        Ok(Attempt::Again { state: race, cause: "contention".into() })
    }

    async fn decide_each(
        &self,
        call: &Call<'_>,
        staged: &StagedRecords,
        reading: &Reading<'_>,
    ) -> Result<Decided<T::Output>> {
        let mut decided = Decided { outputs: Vec::new(), changes: Vec::new(), last_at: reading.now };
        for (index, args) in self.items.iter().enumerate() {
            let refusal = |error: Error| error.in_item(self.field, index);
            let input = T::read(reading, args).await.map_err(refusal)?;
            decided.last_at = call.app.now().max(decided.last_at + STEP);
            let (mut change, output) = match T::decide(&call.at(decided.last_at), args, input).map_err(refusal)? {
                Decision::Commit(change, output) => (change, output),
                Decision::Answer(output) => {
                    decided.outputs.push(output);
                    continue;
                }
            };
            // The items' receipts are stored together, as the batch's.
            let receipt = change.receipt.take();
            if !staged.records.commit(&change).await? {
                return Err(Error::conflict());
            }
            if !staged.has_room() {
                return Err(self.too_large(index));
            }
            change.receipt = receipt;
            decided.changes.push(*change);
            decided.outputs.push(output);
        }
        Ok(decided)
    }

    async fn stored_receipt(&self, records: &Records) -> Result<Option<Receipt>> {
        let Some(id) = &self.receipt_id else { return Ok(None) };
        records.receipt(id).await
    }

    /// Each item then finds its own receipt, and is replayed or refused by the command's own rule.
    async fn put_back_receipts(&self, staged: &Records, receipt: &Receipt) -> Result<()> {
        let parts = receipt.parts()?;
        if parts.len() != self.items.len() {
            return Err(Receipt::reused(&format!("number of `{}`", self.field)));
        }
        for part in parts {
            stage_receipt(staged, part).await?;
        }
        Ok(())
    }

    fn too_large(&self, fit: usize) -> Error {
        let mend = match fit {
            0 => "Send the first in a call of its own".to_owned(),
            _ => format!("The first {fit} fit: send those, and the rest in another call with a new `idempotency_key`"),
        };
        let problem = format!("would change more records than one transaction holds, so nothing was recorded. {mend}");
        Error::invalid_input(self.field, problem).with("fit", fit)
    }
}

async fn stage_receipt(staged: &Records, receipt: Receipt) -> Result<()> {
    let mut change = Change::default();
    change.receipt = Some(receipt);
    if staged.commit(&change).await? { Ok(()) } else { Err(Error::internal("a batch has one receipt twice")) }
}
