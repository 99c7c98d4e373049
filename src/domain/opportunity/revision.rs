//! Mending the past. Undo, merge, correct and forget each alter the history, and then fold it again.

use super::event::{Body, Event};
use super::history::History;
use super::state::State;
use super::{Erased, MAX_MERGED, Opportunity};
use crate::domain::change::Change;
use crate::domain::correction::Amendment;
use crate::domain::experiment::Experiments;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::link::Link;
use crate::domain::time::Time;
use crate::error::{Error, Result};

/// A history, with the experiments that its fold needs.
#[derive(Debug, Default)]
pub struct LoadedHistory {
    pub history: History,
    pub experiments: Experiments,
}

/// An event, with all that changing it can touch.
#[derive(Debug)]
pub struct LoadedEvent {
    pub catalog: Catalog,
    pub event: Event,
    /// The opportunity in which it counts.
    pub root: Option<Opportunity>,
    pub history: LoadedHistory,
    pub link: Option<Link>,
}

/// A change, and the opportunity as that leaves it.
pub type Revised = (Change, Option<Opportunity>);

impl LoadedEvent {
    pub fn undo(self, now: Time) -> Result<Revised> {
        let undone = Event { undone: true, ..self.event.clone() };
        let (mut change, root) = self.replace(Some(&undone), None, now)?;
        change.freed_receipt = undone.body.receipt().cloned();
        Ok((change, root))
    }

    /// Like an undo, but the event goes and its idempotency key stays spent. A request to stop stays in force.
    pub fn erase(self, salt: &str, now: Time) -> Result<Revised> {
        let is_in_force = self.root.as_ref().is_some_and(|root| root.state.has_refused);
        let is_refusal = self.event.body.sets_do_not_contact() && !self.event.undone && is_in_force;
        let owner = self.event.id.opportunity().filter(|_| is_refusal);
        let mut refusing = owner.and_then(|owner| self.history.history.stored(&owner).cloned());
        if let Some(owner) = &mut refusing {
            owner.keep_refusal(true, salt);
        }
        self.replace(None, refusing.as_ref(), now)
    }

    /// Makes, undoes or erases a correction of the action's text.
    pub fn amend(self, amendment: &Amendment, now: Time) -> Result<Revised> {
        let action = self.event.action().ok_or_else(Error::action_not_found)?.amended(amendment);
        let amended = Event { body: Body::Action(Box::new(action)), ..self.event.clone() };
        self.replace(Some(&amended), None, now)
    }

    /// Erases the action's channel, also from an opportunity that has its own from there.
    pub fn erase_channel(self, now: Time) -> Result<Revised> {
        let cleared = self.event.without_channel();
        self.replace(Some(&cleared), None, now)
    }

    /// Replaces the event with `new`, or erases it, and folds the history again. If a request to stop is being erased,
    /// `refusing` is the event's opportunity with the hashes that keep the request in force.
    fn replace(mut self, new: Option<&Event>, refusing: Option<&Opportunity>, now: Time) -> Result<Revised> {
        let mut change = Change::new(self.catalog);
        change.replace_event(Some(&self.event), new);
        if let Some(old) = &self.link {
            let mut link = old.clone();
            link.follow(Some(&self.event), new);
            change.put_link(Some(old), link)?;
        }
        self.history.history.replace(&self.event, new);
        let root = self.root.and_then(|root| self.history.refold(&root.id, refusing, now, &mut change));
        Ok((change, root))
    }
}

impl LoadedHistory {
    /// The history must hold both. Returns the merge's id and the joined opportunity.
    pub fn merge(
        mut self,
        from: &Opportunity,
        into: &Opportunity,
        by: &str,
        now: Time,
        change: &mut Change,
    ) -> Result<(ActionId, Opportunity)> {
        if from.family().chain(into.family()).count() > MAX_MERGED {
            return Err(Error::invalid_request(format!("At most {MAX_MERGED} opportunities can be merged into one.")));
        }
        let event = merge_event(from, into, by, now);
        change.replace_event(None, Some(&event));
        self.history.insert(event.clone());
        let joined = self.refold(&into.id, None, event.at, change).ok_or_else(Error::opportunity_not_found)?;
        Ok((event.id, joined))
    }

    /// Writes each opportunity that the fold changes, and always `root`, whose version guards the whole history.
    fn refold(
        &self,
        root: &OpportunityId,
        refusing: Option<&Opportunity>,
        now: Time,
        change: &mut Change,
    ) -> Option<Opportunity> {
        let mut folded = self.history.fold(&self.experiments);
        if let Some(refusing) = refusing {
            let owner = folded.iter_mut().find(|member| member.id == refusing.id)?;
            owner.forgotten_refusal.clone_from(&refusing.forgotten_refusal);
        }
        let is_refused = |member: &&Opportunity| member.refused_elsewhere || !member.forgotten_refusal.is_empty();
        let refused: Vec<_> = folded.iter().filter(is_refused).map(|member| member.id.clone()).collect();
        let mut new_root = None;
        for mut new in folded {
            let old = self.history.stored(&new.id)?;
            // The result shows this at once. The person's other opportunities follow after the commit.
            new.refused_elsewhere |= new.is_live() && refused.iter().any(|id| new.state.members.contains_key(id));
            if new.id == *root || new != *old {
                new.updated_at = old.next_time(now);
                if new.id == *root {
                    new_root = Some(new.clone());
                }
                change.put_opportunity(Some(old), new);
            }
        }
        new_root
    }
}

/// The event that merges the two. It is `into`'s next event, and later than every event of either.
pub fn merge_event(from: &Opportunity, into: &Opportunity, by: &str, now: Time) -> Event {
    let at = into.next_time(from.next_time(now));
    Event::new(into.id.edit(into.version + 1), at, by, Body::Merge { from: from.id.clone() })
}

/// The first step of forgetting an opportunity: a tombstone for each of `family`, and their figures taken away.
/// Their events are deleted afterwards, a transaction at a time.
pub fn bury(family: &[Opportunity], salt: &str, change: &mut Change) {
    let is_do_not_contact = family.iter().any(Opportunity::is_do_not_contact);
    // A post whose author refused on another post keeps no hash of that author. Otherwise undoing that refusal could
    // never free them. A lead with two addresses must keep both, since nothing else carries the refusal across.
    let speaks_for_authors = family.len() > 1 || family.iter().any(|it| it.holds_refusal() || it.joins_people(salt));
    let unfinished = family.iter().flat_map(|member| &member.erased).flat_map(|erased| &erased.with);
    let mut with: Vec<OpportunityId> = family.iter().map(|member| &member.id).chain(unfinished).cloned().collect();
    with.sort();
    with.dedup();
    for old in family {
        let mut kept = old.clone();
        if is_do_not_contact {
            kept.keep_refusal(speaks_for_authors, salt);
        }
        let mut authors: Vec<_> = old.authors().iter().flat_map(|author| author.ids(salt)).collect();
        authors.extend(old.erased.iter().flat_map(|unfinished| unfinished.authors.clone()));
        let tombstone = Opportunity {
            url: None,
            contact: None,
            opened_by_action: false,
            merged_into: None,
            erased: Some(Erased { through: old.version, with: with.clone(), authors }),
            latest_outcome: None,
            refused_elsewhere: false,
            state: State::default(),
            ..kept
        };
        change.put_opportunity(Some(old), tombstone);
    }
    change.catalog.erasures += 1;
}
