//! Mending the past: undo, merge and forget. Each alters the history and folds it again.

use std::collections::BTreeMap;

use crate::domain::change::Change;
use crate::domain::experiment::Experiments;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, LinkCode, OpportunityId};
use crate::domain::link::Tracked;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::history::History;
use crate::domain::opportunity::state::State;
use crate::domain::opportunity::{Erased, Opportunity};
use crate::domain::time::Time;
use crate::error::{Error, Result};

const MAX_MERGED: usize = 20;

/// All that a revision can touch.
#[derive(Debug, Default)]
pub struct Past {
    pub catalog: Catalog,
    pub history: History,
    pub experiments: Experiments,
    /// The links of the actions that are to be taken back.
    pub links: BTreeMap<LinkCode, Tracked>,
}

impl Past {
    /// `root` is the opportunity in which the event counts. Returns it as it then is.
    pub fn undo(self, event: &Event, root: Option<&Opportunity>, now: Time) -> (Change, Option<Opportunity>) {
        let (mut change, root) = self.take_back(event, root, now);
        change.put_event(Some(event), Event { undone: true, ..event.clone() });
        change.freed_receipt = event.action().and_then(|action| action.receipt.clone());
        (change, root)
    }

    /// Like an undo, but the event goes and its key stays spent.
    pub fn forget_action(self, event: &Event, root: Option<&Opportunity>, now: Time) -> Change {
        let (mut change, _) = self.take_back(event, root, now);
        change.erase_event(event);
        change
    }

    fn take_back(mut self, event: &Event, root: Option<&Opportunity>, now: Time) -> (Change, Option<Opportunity>) {
        let mut change = Change::new(self.catalog.clone());
        if event.undone {
            return (change, root.cloned());
        }
        self.retract_from_links(&[event], now, &mut change);
        self.history.put(Event { undone: true, ..event.clone() });
        let root = root.map(|root| self.refold(root, now, &mut change));
        if let Body::Merge { from } = &event.body
            && let Some(alias) = self.history.opportunities.get(from)
        {
            self.refold(alias, now, &mut change);
        }
        (change, root)
    }

    /// Returns the merge's id and the joined opportunity.
    pub fn merge(
        mut self,
        from: &Opportunity,
        into: &Opportunity,
        by: &str,
        now: Time,
    ) -> Result<(Change, ActionId, Opportunity)> {
        if from.family().chain(into.family()).count() > MAX_MERGED {
            return Err(Error::invalid_request(format!("At most {MAX_MERGED} opportunities can be merged into one.")));
        }
        let mut change = Change::new(self.catalog.clone());
        let (id, at) = (into.id.edit(into.version + 1), into.next_time(from.next_time(now)));
        let event = Event::new(id.clone(), at, by, Body::Merge { from: from.id.clone() });
        self.history.put(event.clone());
        change.put_event(None, event);
        let joined = self.refold(into, at, &mut change);
        let alias = Opportunity { merged_into: Some(into.id.clone()), state: State::default(), ..from.clone() };
        change.put_opportunity(Some(from), alias);
        Ok((change, id, joined))
    }

    /// Leaves a tombstone for each opportunity in the history, with the figures corrected. The events are deleted next.
    pub fn forget_opportunities(self, now: Time) -> Change {
        let mut change = Change::new(self.catalog.clone());
        let events: Vec<_> = self.history.events().filter(|event| !event.undone).collect();
        events.iter().for_each(|event| change.write_off(event));
        self.retract_from_links(&events, now, &mut change);
        let family = &self.history.opportunities;
        for old in family.values() {
            let unfinished = old.erased.iter().flat_map(|erased| &erased.with);
            let mut with: Vec<OpportunityId> = family.keys().chain(unfinished).cloned().collect();
            with.sort();
            with.dedup();
            let tombstone = Opportunity {
                url: None,
                contact: None,
                opened_by_action: false,
                merged_into: None,
                erased: Some(Erased { through: old.version, with }),
                state: State::default(),
                ..old.clone()
            };
            change.put_opportunity(Some(old), tombstone);
        }
        change
    }

    fn refold(&self, old: &Opportunity, now: Time, change: &mut Change) -> Opportunity {
        let state = self.history.fold(&old.id, &self.experiments);
        let new = Opportunity { state, merged_into: None, updated_at: old.next_time(now), ..old.clone() };
        change.put_opportunity(Some(old), new.clone());
        new
    }

    fn retract_from_links(&self, events: &[&Event], now: Time, change: &mut Change) {
        for Tracked { link: old, clicks } in self.links.values() {
            let mut link = old.clone();
            let used_it =
                |event: &&&Event| event.action().is_some_and(|action| action.link.as_ref() == Some(&old.code));
            events.iter().filter(used_it).for_each(|event| link.retract_action(event));
            link.reroute(clicks, &mut change.catalog, now);
            change.put_link(Some(old), link);
        }
    }
}
