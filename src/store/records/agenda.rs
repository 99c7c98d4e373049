//! The briefing's lists, from the agenda index. Like all of an index, they are candidates.
//!
//! The lists are fourteen ranges: the unanswered, the waiting, and each stage's due and later follow-ups. One more names
//! the claims and refusals, for the count of the inbox. On a cold function each request in a round trip costs a TLS
//! handshake, and most of these ranges are short or empty. So ranges that lie side by side are read by one query.

use std::collections::BTreeSet;

use futures_util::future::{try_join_all, try_join4};

use super::Records;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key, Range};
use crate::store::schema::AGENDA;

/// How many entries a query of several ranges reads. They cost as many read units as a query for each range would.
const MAX_TOGETHER: usize = 300;
/// How many claims and refusals are read at most.
const MAX_BARRED: usize = 1000;

#[derive(Debug)]
pub struct Agenda {
    /// The longest wait first.
    pub unanswered: Vec<OpportunityId>,
    /// The warmest stage first, then the oldest.
    pub due: Vec<OpportunityId>,
    /// The soonest first.
    pub upcoming: Vec<OpportunityId>,
    /// The warmest stage first, then the newest.
    pub waiting: Vec<OpportunityId>,
    /// The posts that are claimed, and the people who asked us to stop. `None` if they are too many to name.
    barred: Option<BTreeSet<OpportunityId>>,
}

impl Agenda {
    pub fn lists(&self) -> [&Vec<OpportunityId>; 4] {
        [&self.unanswered, &self.due, &self.upcoming, &self.waiting]
    }

    pub fn listed(&self) -> impl Iterator<Item = &OpportunityId> {
        self.lists().into_iter().flatten()
    }

    /// False if this is neither a claimed post nor someone who asked us to stop, so that neither need be looked up.
    pub fn may_be_barred(&self, id: &OpportunityId) -> bool {
        self.barred.as_ref().is_none_or(|barred| barred.contains(id))
    }
}

impl Records {
    /// Up to `limit` of each list. Follow-ups until `tonight` are due.
    pub async fn agenda(&self, now: Time, tonight: Time, limit: usize) -> Result<Agenda> {
        let project = &self.project.id;
        let due = |stage| (keys::followups_until(project, stage, tonight), limit);
        let later = |stage| (keys::followups_after(project, stage, tonight), limit);
        let both = |stages: &[Stage]| Vec::from_iter(stages.iter().flat_map(|&stage| [due(stage), later(stage)]));
        // Only the last range of a query can be of any length, so those places go to the ones that grow with a project.
        let mut cold = vec![(keys::barred(project, now), MAX_BARRED)];
        cold.extend(both(&[Stage::Dropped, Stage::Discovered]));
        cold.push(due(Stage::Contacted));
        let mut warm = both(&[Stage::Replied, Stage::WillingToTalk, Stage::Converted]);
        warm.push((keys::unanswered(project), limit));
        let (mut cold, contacted_later, mut warm, waiting) = try_join4(
            self.query_adjacent(&cold),
            self.store.table.query(keys::followups_after(project, Stage::Contacted, tonight), limit),
            self.query_adjacent(&warm),
            self.store.table.query(keys::waiting(project).descending(), limit),
        )
        .await?;
        let barred = cold.remove(0);
        let unanswered = warm.pop().unwrap_or_default();

        // From the coldest stage to the warmest: its due follow-ups, and then its later ones.
        let followups: Vec<_> = cold.into_iter().chain([contacted_later]).chain(warm).collect();
        let due = followups.iter().step_by(2).rev().flatten().collect();
        let mut upcoming: Vec<_> = followups.iter().skip(1).step_by(2).rev().flatten().collect();
        upcoming.sort_by_key(|entry| keys::followup_time(sort_key(entry)));
        let ids = |entries: Vec<&Item>| entries.into_iter().take(limit).map(id_in).collect();
        Ok(Agenda {
            unanswered: ids(unanswered.iter().collect()),
            due: ids(due),
            upcoming: ids(upcoming),
            waiting: ids(waiting.iter().collect()),
            barred: (barred.len() < MAX_BARRED).then(|| barred.iter().map(id_in).collect()),
        })
    }

    /// At least the first entries of each range, as many as its limit. The ranges ascend, with nothing between them.
    /// If they are too crowded for one query, those that it did not finish take a query each.
    async fn query_adjacent(&self, ranges: &[(Range, usize)]) -> Result<Vec<Vec<Item>>> {
        let (Some((first, _)), Some((last, _))) = (ranges.first(), ranges.last()) else { return Ok(Vec::new()) };
        let mut entries = self.store.table.query(first.through(last), MAX_TOGETHER).await?;
        let is_cut_short = entries.len() == MAX_TOGETHER;
        let mut lists = Vec::new();
        for (range, limit) in ranges {
            let rest = entries.split_off(entries.partition_point(|entry| sort_key(entry) <= range.high.as_str()));
            let list = std::mem::replace(&mut entries, rest);
            if is_cut_short && entries.is_empty() && list.len() < *limit {
                break;
            }
            lists.push(list);
        }
        let left_over =
            ranges[lists.len()..].iter().map(|(range, limit)| self.store.table.query(range.clone(), *limit));
        lists.extend(try_join_all(left_over).await?);
        Ok(lists)
    }
}

fn id_in(entry: &Item) -> OpportunityId {
    OpportunityId(keys::id_in(&Key::of(entry)))
}

fn sort_key(entry: &Item) -> &str {
    item::text(entry, AGENDA.sort).unwrap_or_default()
}
