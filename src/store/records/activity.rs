//! Reading what a report is made from. The timeline says which records those are, and the records are then read.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use tokio::task::yield_now;

use super::{Records, codec};
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::report::activity::Activity;
use crate::domain::report::{Grouping, MAX_RECORDS};
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key, Lane, Range};
use crate::store::schema::TIMELINE;

const LANES: [Lane; 5] = [Lane::Both, Lane::Actions, Lane::OurActions, Lane::Opportunities, Lane::Stages];
/// Items are decoded this many at a time, since an item takes several times the memory of what is kept of it.
const PAGE: usize = 1000;
/// A query costs about an eighth of a read unit an item, and reading an item by its key a whole one. So a query is
/// the cheaper way as long as at least one in this many of its items is wanted.
const SPARSEST_QUERY: usize = 4;

/// An entry of the timeline.
struct Entry {
    position: String,
    key: Key,
}

impl Records {
    /// Fills `activity` with all that was recorded since `start`. If that is over [`MAX_RECORDS`], nothing is added,
    /// and the result is when the newest of the records that don't fit was recorded.
    pub async fn read_activity(&self, activity: &mut Activity, start: Time) -> Result<Option<Time>> {
        let lanes = try_join_all(LANES.map(|lane| self.newest_entries(lane, start))).await?;
        let mut positions: Vec<_> = lanes.iter().flatten().map(|entry| &entry.position).collect();
        if positions.len() > MAX_RECORDS {
            positions.sort_unstable_by(|a, b| b.cmp(a));
            return Ok(Some(keys::time_at(positions[MAX_RECORDS])));
        }

        let project = &self.project.id;
        let mut events = BTreeSet::new();
        let mut opportunities = BTreeSet::new();
        for (lane, entries) in LANES.into_iter().zip(lanes) {
            for Entry { position, key } in entries {
                let id = keys::id_at(&position).to_owned();
                if !keys::is_opportunity(&key) {
                    opportunities.extend(ActionId(id).opportunity().map(|owner| keys::opportunity(project, &owner)));
                    events.insert(key);
                    continue;
                }
                opportunities.insert(key);
                if matches!(lane, Lane::Both) {
                    events.insert(keys::event_in(project, &OpportunityId(id).action(1), false));
                } else if activity.is_for(Grouping::Agent) {
                    events.insert(keys::event_in(project, &OpportunityId(id).edit(1), false));
                }
            }
        }
        let (outcomes, others) = events.into_iter().partition(keys::is_outcome_only);
        for keys in [outcomes, others] {
            self.each_item(keys, |item| codec::event(item).map(|event| activity.add_event(&event))).await?;
        }
        let links = self.links(activity.link_codes().into_iter().collect()).await?;
        activity.links = links.into_iter().map(|(code, link)| (code, link.credit())).collect();
        self.add_opportunities(activity, opportunities).await?;
        Ok(None)
    }

    /// One more than a report reads, at most.
    async fn newest_entries(&self, lane: Lane, start: Time) -> Result<Vec<Entry>> {
        let mut range = keys::timeline(&self.project.id, lane).descending().after(&keys::timeline_start(start));
        let mut entries: Vec<Entry> = Vec::new();
        loop {
            let items = self.store.table.query(range.clone(), PAGE).await?;
            for item in &items {
                let position = item::text(item, TIMELINE.sort).unwrap_or_default().to_owned();
                entries.push(Entry { position, key: Key::of(item) });
            }
            match entries.last() {
                Some(last) if items.len() == PAGE && entries.len() <= MAX_RECORDS => {
                    range = range.before(&last.position);
                }
                _ => return Ok(entries),
            }
            yield_now().await;
        }
    }

    /// Adds these, and then all that pointers, merges and links lead to.
    async fn add_opportunities(&self, activity: &mut Activity, mut wanted: BTreeSet<Key>) -> Result<()> {
        let mut asked = BTreeSet::new();
        loop {
            asked.extend(wanted.iter().cloned());
            let mut next = BTreeSet::new();
            let take = |item: &Item| {
                match codec::moved_to(item) {
                    Some(id) => _ = next.insert(id),
                    None => activity.add_opportunity(codec::opportunity(item)?),
                }
                Ok(())
            };
            self.each_item(wanted.into_iter().collect(), take).await?;
            next.extend(activity.missing_opportunities());
            let next = next.iter().map(|id| keys::opportunity(&self.project.id, id));
            wanted = next.filter(|key| !asked.contains(key)).collect();
            if wanted.is_empty() {
                return Ok(());
            }
        }
    }

    /// Gives `take` the item of each of `wanted` that exists. They are in order, and of one kind of record.
    pub(super) async fn each_item(&self, wanted: Vec<Key>, mut take: impl FnMut(&Item) -> Result<()>) -> Result<()> {
        let mut rest = &wanted[..];
        let mut is_dense = wanted.len() >= PAGE;
        while let (true, Some(first), Some(last)) = (is_dense, rest.first(), rest.last()) {
            let range = Range { low: first.sk.clone(), high: last.sk.clone(), ..keys::partition(&self.project.id) };
            let items = self.store.table.query(range, PAGE).await?;
            for item in items.iter().filter(|item| rest.binary_search(&Key::of(item)).is_ok()) {
                take(item)?;
            }
            let Some(end) = items.last().filter(|_| items.len() == PAGE).map(Key::of) else { return Ok(()) };
            let passed = rest.partition_point(|key| *key <= end);
            rest = &rest[passed..];
            is_dense = passed * SPARSEST_QUERY >= PAGE;
            yield_now().await;
        }
        for keys in rest.chunks(PAGE) {
            if let Some(gauge) = &self.store.table.gauge {
                if self.store.table.is_remote {
                    gauge.rest().await;
                }
                gauge.add_keys(keys.len());
            }
            self.store.table.get(keys.to_vec()).await?.values().try_for_each(&mut take)?;
            yield_now().await;
        }
        Ok(())
    }
}
