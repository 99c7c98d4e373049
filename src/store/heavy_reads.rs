//! Counting the reads that go through much of a project, so that they leave room for its live calls.

use super::item;
use super::update::Update;
use super::write::Updated;
use super::{Store, keys};
use crate::domain::amount::{self, Amount};
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::time::Time;
use crate::error::Result;

/// The length of the short span in which reads are also counted. About one read of the largest size fits in it.
pub const BURST_SECONDS: u32 = 3;

/// Past spans pile up to this many before one more update clears them away.
const MAX_STALE: usize = 20;
const LARGEST: &str = "largest";

/// The heavy reads that a project has begun lately, with the one that is asking.
#[derive(Debug, Default)]
pub struct HeavyReads {
    pub this_minute: usize,
    /// Zero on the embedded store, which has no partition to overload.
    pub this_burst: usize,
    /// The most bytes that one of them has ever read.
    pub largest: usize,
}

impl Store {
    pub async fn count_heavy_read(
        &self,
        workspace: &WorkspaceId,
        project: &ProjectId,
        now: Time,
    ) -> Result<HeavyReads> {
        let key = keys::heavy_reads(workspace, project);
        let minute = format!("m:{}", now.timestamp() / 60);
        let burst = format!("s:{}", now.timestamp() / i64::from(BURST_SECONDS));
        let count = Update::upsert(key.clone()).add(&minute, 1).add(&burst, 1);
        // If the count got no answer, one read more is better than a refusal for no reason.
        let Updated::To(item) = self.table.update(count).await? else { return Ok(HeavyReads::default()) };

        let is_past =
            |name: &&String| (name.starts_with("m:") && **name < minute) || (name.starts_with("s:") && **name < burst);
        let stale: Vec<_> = item.keys().filter(is_past).collect();
        if stale.len() > MAX_STALE {
            let clear = stale.into_iter().fold(Update::existing(key), |clear, name| clear.remove(&[name]));
            self.table.update_surely(clear).await?;
        }
        let figure = |name: &str| amount::to_count(item::amount(&item, name)) as usize;
        let this_burst = if self.table.is_remote { figure(&burst) } else { 0 };
        Ok(HeavyReads { this_minute: figure(&minute), this_burst, largest: figure(LARGEST) })
    }

    /// Does nothing if a larger read has been noted.
    pub async fn note_largest_read(&self, workspace: &WorkspaceId, project: &ProjectId, bytes: usize) -> Result<()> {
        let update = Update::existing(keys::heavy_reads(workspace, project));
        let update = update.set(&[LARGEST], item::number(bytes)).if_at_most(LARGEST, Amount::from(bytes));
        self.table.update(update).await.map(drop)
    }
}
