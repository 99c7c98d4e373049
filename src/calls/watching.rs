//! Opening and ending a watch, within the project's limit.

use super::Call;
use crate::domain::change::Change;
use crate::domain::figures::catalog::Catalog;
use crate::domain::job::{Job, Task};
use crate::domain::watch::{self, Watch};
use crate::error::Result;
use crate::store::Records;

/// How many watches a project has open.
pub struct WatchCount {
    catalog: Catalog,
    open: usize,
}

impl WatchCount {
    /// The catalog is read before the watches. Every change of a watch writes it, so a stale count fails the commit.
    pub async fn read(records: &Records) -> Result<Self> {
        let catalog = records.catalog().await?;
        Ok(Self { catalog, open: records.open_watches().await?.len() })
    }

    /// The change that stores `watch`. If that is open, it runs at the next tick.
    pub fn put(self, call: &Call, watch: &Watch, was_open: bool) -> Result<Change> {
        let mut change = Change::new(self.catalog);
        if !watch.closed {
            if !was_open {
                watch::require_room(self.open)?;
            }
            let task = Task::Watch { project: call.project().id.clone(), watch: watch.id.clone() };
            change.job = Some((Job { workspace: call.workspace.id.clone(), task }, call.now));
        }
        change.watch = Some(watch.clone());
        Ok(change)
    }
}
