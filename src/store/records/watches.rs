//! Watches as items.

use super::{Batch, Records, Want};
use crate::domain::change::Change;
use crate::domain::ids::{ProjectId, WatchId};
use crate::domain::watch::Watch;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::retry::Attempt;
use crate::store::write::Write;
use crate::store::{jobs, keys};

impl Records {
    pub async fn watch(&self, id: &WatchId) -> Result<Option<Watch>> {
        self.get(vec![Want::Watch(id.clone())]).await?.watch(id)
    }

    /// The oldest first.
    pub async fn open_watches(&self) -> Result<Vec<Watch>> {
        self.watches_after("", usize::MAX).await.map(open_by_age)
    }

    /// Closed ones too, in the order of their ids.
    pub async fn watches_after(&self, id: &str, limit: usize) -> Result<Vec<Watch>> {
        let range = keys::watches(&self.project.id).after(&keys::watch(&self.project.id, &WatchId(id.into())).sk);
        self.store.table.records(range, limit).await
    }

    /// Applies `edit` to the latest version, and returns the result. `None` if the watch has been erased.
    pub async fn update_watch(&self, id: &WatchId, edit: impl Fn(&mut Watch)) -> Result<Option<Watch>> {
        let attempt = |()| async {
            let Some(mut watch) = self.watch(id).await? else { return Ok(Attempt::Done(None)) };
            edit(&mut watch);
            let write = Write::Put(watch_item(&self.project.id, &watch)?);
            let is_saved = self.store.transact_patiently(vec![write]).await?;
            Ok(Attempt::done_if(is_saved, Some(watch), "a busy watch"))
        };
        self.store.retry((), attempt).await
    }
}

pub(super) fn open_by_age(mut watches: Vec<Watch>) -> Vec<Watch> {
    watches.retain(|watch| !watch.closed);
    watches.sort_by_key(|watch| watch.created_at);
    watches
}

impl Batch {
    pub fn watch(&self, id: &WatchId) -> Result<Option<Watch>> {
        self.record(&keys::watch(&self.project, id))
    }
}

pub(super) fn writes(project: &ProjectId, change: &Change) -> Result<Vec<Write>> {
    let mut writes = Vec::new();
    if let Some(watch) = &change.watch {
        writes.push(Write::Put(watch_item(project, watch)?));
    }
    if let Some(id) = &change.erased_watch {
        writes.push(Write::Delete(keys::watch(project, id), None));
    }
    if let Some((job, due)) = &change.job {
        writes.push(jobs::schedule(job, *due)?);
    }
    Ok(writes)
}

pub(super) fn watch_item(project: &ProjectId, watch: &Watch) -> Result<Item> {
    item::encode(&keys::watch(project, &watch.id), watch, Vec::new())
}
