//! The reads that only the briefing makes. It sends few requests, so each query here brings several kinds of item
//! whose keys lie side by side.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::sync::Semaphore;

use super::{Records, codec, counters, watches};
use crate::domain::figures::Figures;
use crate::domain::link::LinkTally;
use crate::domain::people::playbook::Note;
use crate::domain::watch::Watch;
use crate::domain::watch::inbox::InboxItem;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key, Range, SHARDS};

/// How many items the query for a [`Background`] reads if it goes on into the references, which grow with a project.
const MAX_WITH_REFERENCES: usize = 1000;

/// What a briefing needs besides its lists and counters.
pub struct Background {
    pub notes: Vec<Note>,
    /// The open ones, the oldest first.
    pub watches: Vec<Watch>,
    pub tallies: Vec<LinkTally>,
    /// The threads with an `action.url` that was logged elsewhere, by their ids' prefix. A large project has more.
    pub referenced_threads: BTreeSet<String>,
}

impl Records {
    /// The same records, with at most this many requests under way at once. Any others wait for their turn.
    pub fn with_requests_at_once(&self, most: usize) -> Self {
        let mut store = self.store.clone();
        store.table.turns = Some(Arc::new(Semaphore::new(most)));
        Self { store, project: self.project.clone(), workspace: self.workspace.clone() }
    }

    /// The same records, whose batches cost half as much, and may miss a write of the last moment.
    pub fn eventually_consistent(&self) -> Self {
        let mut store = self.store.clone();
        store.table.has_consistent_batches = false;
        store.records(self.project.clone())
    }

    /// [`Records::totals`] and the first `limit` of [`Records::inbox`], in one query. `None` if the project has so many
    /// counters that they left too little room.
    pub async fn totals_and_inbox(&self, limit: usize) -> Result<Option<(Figures, Vec<InboxItem>)>> {
        let counters = keys::all_counters(&self.project.id);
        let inbox = keys::inbox(&self.project.id, false);
        let most = usize::from(SHARDS) + limit;
        let mut items = self.store.table.query(inbox.through(&counters).descending(), most).await?;
        let is_cut_short = items.len() == most;
        let counter_items = take(&mut items, &counters);
        if is_cut_short && items.len() < limit {
            return Ok(None);
        }
        items.truncate(limit);
        Ok(Some((counters::project_totals(&counter_items), decoded(items)?)))
    }

    /// One query, unless references are asked for in a project with about a thousand links.
    pub async fn background(&self, with_references: bool) -> Result<Background> {
        let project = &self.project.id;
        let table = &self.store.table;
        let references = keys::all_references(project);
        let needed = keys::tallies(project).through(&keys::watches(project));
        let mut items = Vec::new();
        if with_references {
            items = table.query(references.through(&needed).descending(), MAX_WITH_REFERENCES).await?;
            items.reverse();
        }
        let is_cut_short = items.len() == MAX_WITH_REFERENCES && is_in(&items[0], &needed);
        if !with_references || is_cut_short {
            items = table.query_all(needed).await?;
        }
        let thread_of = |reference: &Item| keys::referenced_thread(&Key::of(reference));
        Ok(Background {
            notes: decoded(take(&mut items, &keys::notes(project)))?,
            watches: watches::open_by_age(decoded(take(&mut items, &keys::watches(project)))?),
            tallies: take(&mut items, &keys::tallies(project)).iter().filter_map(codec::tally).collect(),
            referenced_threads: take(&mut items, &references).iter().map(thread_of).collect(),
        })
    }
}

fn is_in(item: &Item, range: &Range) -> bool {
    let sort_key = Key::of(item).sk;
    range.low <= sort_key && sort_key <= range.high
}

/// Takes those that are in `range` out of `items`.
fn take(items: &mut Vec<Item>, range: &Range) -> Vec<Item> {
    items.extract_if(.., |item| is_in(item, range)).collect()
}

fn decoded<Record: serde::de::DeserializeOwned>(items: Vec<Item>) -> Result<Vec<Record>> {
    items.into_iter().map(item::decode).collect()
}
