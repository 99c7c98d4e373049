//! Reading what a report is made from. The timeline says which records those are, and the records are then read.

use std::collections::BTreeSet;

use futures_util::future::{try_join, try_join_all};
use tokio::task::yield_now;

use super::{Records, codec};
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::report::activity::Activity;
use crate::domain::report::span::Span;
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
    /// Fills `activity` with all that a report on `span` needs. If that is over [`MAX_RECORDS`], nothing is added,
    /// and the result is when the newest of the records that don't fit was recorded.
    pub async fn read_activity(&self, activity: &mut Activity, span: Span) -> Result<Option<Time>> {
        let span_start = span.period().start;
        let lanes = try_join_all(LANES.map(|lane| self.newest_entries(lane, span.first_recording()))).await?;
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
        let asked = opportunities.clone();
        let (outcomes, others): (Vec<_>, Vec<_>) = events.into_iter().partition(keys::is_outcome_only);
        let mut kinds = vec![outcomes, others, Vec::from_iter(opportunities)];
        // Few records are read by their keys, and then one round trip does for all kinds.
        if kinds.iter().map(Vec::len).sum::<usize>() < PAGE {
            kinds = vec![kinds.concat()];
        }
        let mut moved = BTreeSet::new();
        for keys in kinds {
            self.each_item(keys, |item| add_record(activity, &mut moved, item)).await?;
        }

        let customers = self.customers_before(activity.customers_since(span_start), span_start);
        let (earlier_customers, ()) = try_join(customers, self.add_related(activity, moved, asked)).await?;
        activity.earlier_customers = earlier_customers;
        Ok(None)
    }

    /// The lane's entries since `start`, the newest first. It stops once they are more than a report reads.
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

    /// Adds the links that the actions name, and then the opportunities that those, merges and pointers lead to.
    /// `asked` has the opportunities that were read already.
    async fn add_related(
        &self,
        activity: &mut Activity,
        mut moved: BTreeSet<OpportunityId>,
        mut asked: BTreeSet<Key>,
    ) -> Result<()> {
        let links = self.links(activity.link_codes().into_iter().collect()).await?;
        activity.links = links.into_iter().map(|(code, link)| (code, link.credit())).collect();
        loop {
            let missing = std::mem::take(&mut moved).into_iter().chain(activity.missing_opportunities());
            let missing: BTreeSet<_> = missing.map(|id| keys::opportunity(&self.project.id, &id)).collect();
            let wanted: Vec<_> = missing.into_iter().filter(|key| asked.insert(key.clone())).collect();
            if wanted.is_empty() {
                return Ok(());
            }
            self.each_item(wanted, |item| add_record(activity, &mut moved, item)).await?;
        }
    }

    /// Gives `take` the item of each of `wanted` that exists. If they are a [`PAGE`] or more, they must be in order, and
    /// of one kind of record.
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

/// For a pointer, it notes in `moved` where the opportunity is now.
fn add_record(activity: &mut Activity, moved: &mut BTreeSet<OpportunityId>, item: &Item) -> Result<()> {
    if let Some(id) = codec::moved_to(item) {
        moved.insert(id);
    } else if keys::is_opportunity(&Key::of(item)) {
        activity.add_opportunity(codec::opportunity(item)?);
    } else {
        activity.add_event(&codec::event(item)?);
    }
    Ok(())
}
