//! A change as one transaction.

use std::collections::BTreeMap;

use super::item::{self, Item};
use super::keys::{self, Key, SHARDS, Shard};
use super::records::Records;
use super::update::Update;
use super::write::{Transacted, Write};
use crate::domain::change::Change;
use crate::domain::figures::Figures;
use crate::domain::ids::ProjectId;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::error::Result;

impl Records {
    /// False if another call got there first: nothing was written, and the caller must read again.
    pub async fn commit(&self, change: &Change) -> Result<bool> {
        let project = &self.project.id;
        let mut backoff = self.store.backoff();
        loop {
            let mut writes = record_writes(project, change)?;
            let first_counter = writes.len();
            let shard = Shard::Number(rand::random_range(0..SHARDS));
            writes.extend(counter_updates(project, &change.figures, shard).map(Write::Update));
            if writes.is_empty() {
                return Ok(true);
            }
            match self.store.table.transact(writes).await? {
                Transacted::Committed => return Ok(true),
                // Only the counters were taken, so what was read still holds, and another shard will do.
                Transacted::Busy(first) if first >= first_counter => backoff.pause("busy counters").await?,
                Transacted::Busy(_) | Transacted::Stale => return Ok(false),
            }
        }
    }
}

fn record_writes(project: &ProjectId, change: &Change) -> Result<Vec<Write>> {
    let mut items = Vec::new();
    if let Some(receipt) = &change.receipt {
        items.push(item::encode(&keys::receipt(project, &receipt.id), receipt, Vec::new())?);
    }
    for opportunity in &change.opportunities {
        items.push(opportunity_item(project, opportunity)?);
    }
    for event in &change.events {
        items.push(event_item(project, event)?);
    }
    for experiment in &change.experiments {
        items.push(item::encode(&keys::experiment(project, &experiment.id), experiment, Vec::new())?);
    }
    for link in &change.links {
        items.push(link_item(link)?);
        items.extend((link.version == 0).then(|| item::bare(&keys::clicks(project, &link.code))));
    }
    if let Some(catalog) = change.changed_catalog() {
        items.push(item::encode(&keys::catalog(project), catalog, Vec::new())?);
    }
    let erased = change.erased_events.iter().map(|it| Write::Delete(keys::event(project, &it.id), Some(it.version)));
    let freed = change.freed_receipt.iter().map(|id| Write::Delete(keys::receipt(project, id), None));
    Ok(items.into_iter().map(Write::Put).chain(erased).chain(freed).collect())
}

pub(super) fn opportunity_item(project: &ProjectId, opportunity: &Opportunity) -> Result<Item> {
    let entries = keys::opportunity_entries(project, opportunity);
    item::encode(&keys::opportunity(project, &opportunity.id), opportunity, entries)
}

pub(super) fn event_item(project: &ProjectId, event: &Event) -> Result<Item> {
    item::encode(&keys::event(project, &event.id), event, keys::event_entries(project, event))
}

pub(super) fn link_item(link: &Link) -> Result<Item> {
    item::encode(&keys::link(&link.code), link, keys::link_entries(link))
}

/// One update for the project's counters, and one for each experiment's.
pub(super) fn counter_updates(project: &ProjectId, figures: &Figures, shard: Shard) -> impl Iterator<Item = Update> {
    let mut updates: BTreeMap<Key, Update> = BTreeMap::new();
    for (counter, amount) in figures.iter() {
        let key = keys::counters(project, counter.experiment().as_ref(), shard);
        let update = updates.remove(&key).unwrap_or_else(|| Update::upsert(key.clone()));
        updates.insert(key, update.add(&counter.0, amount));
    }
    updates.into_values()
}
