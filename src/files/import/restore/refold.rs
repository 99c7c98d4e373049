//! Folds each opportunity again from its events. An export is no snapshot, so the states in it may be of a later
//! moment than the events, and only the events count.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use super::outline::Outline;
use super::source::{Source, changed};
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::history::History;
use crate::domain::opportunity::state::State;
use crate::error::Result;
use crate::files::import::refusal;
use crate::files::jsonl::Line;

/// Above what merges allow, since an export can show some that never stood together.
const MAX_FAMILY: usize = 50;

pub struct Refolder<'a> {
    outline: &'a Outline,
    /// One reader for each section, since they are read side by side.
    records: Source,
    events: Source,
    merged_into: BTreeMap<OpportunityId, OpportunityId>,
    /// The aliases that count in each opportunity.
    families: BTreeMap<OpportunityId, Vec<OpportunityId>>,
    /// Merges that were undone while the export ran, as a later record shows.
    overtaken: BTreeSet<ActionId>,
}

impl<'a> Refolder<'a> {
    pub fn new(outline: &'a Outline, records: Source, events: Source) -> Result<Self> {
        let (merged_into, families, overtaken) = Default::default();
        let mut refolder = Self { outline, records, events, merged_into, families, overtaken };
        let mut merges: Vec<_> = outline.merges.iter().collect();
        merges.sort_by_key(|merge| Reverse(merge.at));
        merges.into_iter().try_for_each(|merge| refolder.settle(merge))?;
        for alias in refolder.merged_into.keys() {
            let root = refolder.ancestry(alias).last().unwrap_or(alias).clone();
            let family = refolder.families.entry(root.clone()).or_default();
            family.push(alias.clone());
            if family.len() >= MAX_FAMILY || refolder.merged_into.contains_key(&root) {
                return Err(refusal(format_args!("too many opportunities are merged into {root}")));
            }
        }
        Ok(refolder)
    }

    /// The opportunity as its events leave it, and those of them that were recorded on this very id.
    pub fn opportunity(&mut self, id: &OpportunityId) -> Result<(Opportunity, Vec<Event>)> {
        let mut opportunity = self.record(id)?;
        let events = self.events_of(&opportunity)?;
        (opportunity.merged_into, opportunity.state) = (self.merged_into.get(id).cloned(), State::default());
        if opportunity.is_live() {
            let (mut family, mut all_events) = (vec![opportunity.clone()], events.clone());
            for alias in self.families.get(id).cloned().unwrap_or_default() {
                let alias = self.record(&alias)?;
                all_events.extend(self.events_of(&alias)?);
                family.push(alias);
            }
            opportunity.state = History::new(family, all_events).fold(id, &self.outline.experiments);
        }
        Ok((opportunity, events))
    }

    pub fn event_at(&mut self, position: u64) -> Result<Event> {
        let Line::Event(event) = self.events.record_at(position)? else { return Err(changed()) };
        Ok(Event { undone: event.undone || self.overtaken.contains(&event.id), ..event })
    }

    /// Accepts a merge unless a later one, or `forget`, shows that it no longer stands.
    fn settle(&mut self, merge: &Event) -> Result<()> {
        let (Body::Merge { from }, Some((into, number))) = (&merge.body, merge.id.position()) else { return Ok(()) };
        let (alias, root) = (self.record(from)?, self.record(&into)?);
        let is_erased = alias.is_forgotten() || alias.created_at > merge.at || number <= root.erased_through();
        if is_erased || self.merged_into.contains_key(from) || self.ancestry(&into).any(|id| id == from) {
            self.overtaken.insert(merge.id.clone());
        } else {
            self.merged_into.insert(from.clone(), into);
        }
        Ok(())
    }

    fn ancestry<'b>(&'b self, id: &'b OpportunityId) -> impl Iterator<Item = &'b OpportunityId> {
        successors(Some(id), |id| self.merged_into.get(*id)).take(MAX_FAMILY)
    }

    fn record(&mut self, id: &OpportunityId) -> Result<Opportunity> {
        let missing = || refusal(format_args!("the export lacks the opportunity {}", id.0.escape_debug()));
        let position = self.outline.opportunities.get(id).and_then(|places| places.record).ok_or_else(missing)?;
        match self.records.record_at(position)? {
            Line::Opportunity(opportunity) => Ok(*opportunity),
            _ => Err(changed()),
        }
    }

    /// Without those that `forget` has written off.
    fn events_of(&mut self, owner: &Opportunity) -> Result<Vec<Event>> {
        let mut rest = self.outline.opportunities.get(&owner.id).map(|it| it.events.clone()).unwrap_or_default();
        let mut events = BTreeMap::new();
        while !rest.is_empty() {
            let event = self.event_at(rest.start)?;
            rest.start = self.events.position;
            let number = event.id.position().map_or(0, |(_, number)| number);
            let is_erased = number <= owner.erased_through();
            if !is_erased && (number > owner.version || owner.is_forgotten() || events.insert(number, event).is_some())
            {
                return Err(refusal(format_args!("the events of {} don't fit it", owner.id)));
            }
        }
        Ok(events.into_values().collect())
    }
}
