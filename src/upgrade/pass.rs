//! One run through the phases. It gathers what they would write, and either commits that in steps or only notes it.

use tokio::task::yield_now;
use tokio::time::Instant;

use crate::domain::digest::from_base62;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Records;
use crate::store::rebuild::{Checkpoint, Mends};

/// Records that need no write still move the checkpoint this often, so that a killed rebuild loses little.
const RECORDS_IN_A_STEP: usize = 2000;
/// The embedded store never waits, so other requests are served only where a rebuild yields.
const RECORDS_BETWEEN_YIELDS: usize = 100;

/// Why a pass ended before its last phase did.
pub enum Stop {
    OutOfTime,
    /// Another process committed a step first.
    Overtaken,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Pass<'a> {
    pub records: &'a Records,
    /// The catalog as the records so far leave it.
    pub catalog: Catalog,
    /// See [`super::people::near_refusals`]. `None` unless this pass has folded every opportunity itself.
    pub near_refusals: Option<Vec<OpportunityId>>,
    stored_catalog: Catalog,
    is_writing: bool,
    /// How far the pass has come, including the records that are still pending.
    checkpoint: Checkpoint,
    /// What is not yet committed. In a check, that is everything.
    pending: Mends,
    pending_records: usize,
    deadline: Option<Instant>,
    progress: &'a mut dyn Progress,
    percent: u64,
}

impl<'a> Pass<'a> {
    pub async fn writing(
        records: &'a Records,
        checkpoint: Checkpoint,
        deadline: Option<Instant>,
        progress: &'a mut dyn Progress,
    ) -> Result<Self> {
        Ok(Self { is_writing: true, checkpoint, deadline, ..Self::checking(records, progress).await? })
    }

    pub async fn checking(records: &'a Records, progress: &'a mut dyn Progress) -> Result<Self> {
        let catalog = records.catalog().await?;
        Ok(Self {
            records,
            stored_catalog: catalog.clone(),
            catalog,
            near_refusals: None,
            is_writing: false,
            checkpoint: Checkpoint::default(),
            pending: Mends::default(),
            pending_records: 0,
            deadline: None,
            progress,
            percent: 0,
        })
    }

    pub fn is_writing(&self) -> bool {
        self.is_writing
    }

    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// In a check, all that the phases so far have found.
    pub fn findings(&self) -> &Mends {
        &self.pending
    }

    /// What a check found, the catalog as it should be, and the catalog as it is.
    pub fn into_findings(self) -> (Mends, Catalog, Catalog) {
        (self.pending, self.catalog, self.stored_catalog)
    }

    /// Shows a phase's progress, in percent.
    pub fn start(&mut self, task: &'static str) {
        self.progress.start(task, Some(100));
        self.percent = 0;
    }

    /// The id of the last record that this phase is done with.
    pub fn after(&self) -> String {
        self.checkpoint.after.clone()
    }

    /// Adds the writes for the record `id`. They go into one transaction, which is committed after this returns.
    pub async fn add(&mut self, id: &str, mut mends: Mends) -> Result<(), Stop> {
        if !self.is_writing {
            mends.discard_writes();
        } else if self.pending_records >= RECORDS_IN_A_STEP || !self.pending.has_room_for(&mends) {
            self.commit().await?;
        }
        self.pending.extend(mends);
        self.pending_records += 1;
        self.checkpoint.after = id.to_owned();
        self.show_position(id);
        if self.pending_records.is_multiple_of(RECORDS_BETWEEN_YIELDS) {
            yield_now().await;
        }
        Ok(())
    }

    pub async fn next_phase(&mut self) -> Result<(), Stop> {
        self.checkpoint.phase += 1;
        self.checkpoint.after.clear();
        self.commit().await
    }

    /// Commits only if something is pending. An empty step could use up the time that is left, again and again.
    pub async fn commit_pending(&mut self) -> Result<(), Stop> {
        if self.pending_records == 0 { Ok(()) } else { self.commit().await }
    }

    pub async fn commit(&mut self) -> Result<(), Stop> {
        if !self.is_writing {
            return Ok(());
        }
        let mends = std::mem::take(&mut self.pending);
        self.pending_records = 0;
        if !self.records.commit_step(mends, &mut self.checkpoint, &mut self.catalog, &self.stored_catalog).await? {
            return Err(Stop::Overtaken);
        }
        self.stored_catalog = self.catalog.clone();
        yield_now().await;
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) { Err(Stop::OutOfTime) } else { Ok(()) }
    }

    /// Ids are hashes and are walked in order, so the first two digits of one show how much is behind it.
    fn show_position(&mut self, id: &str) {
        let digits = id.rsplit('_').next().and_then(|hash| hash.get(..2)).and_then(from_base62).unwrap_or_default();
        let percent = digits * 100 / (62 * 62);
        if percent > self.percent {
            self.progress.advance(percent - self.percent);
            self.percent = percent;
        }
    }
}
