//! The events of an opportunity and of those merged into it, and the fold that gives their state.

use std::collections::{BTreeMap, BTreeSet};

use super::Opportunity;
use super::counts::Counts;
use super::event::Event;
use super::state::State;
use crate::domain::experiment::Experiments;
use crate::domain::ids::{ExperimentId, OpportunityId};

/// A history needs every event that shapes the state. Of each opportunity's outcome-only actions it needs only the
/// latest.
#[derive(Clone, Debug, Default)]
pub struct History {
    members: BTreeMap<OpportunityId, Member>,
}

#[derive(Clone, Debug)]
struct Member {
    stored: Opportunity,
    /// The counts of the actions that were recorded on this very opportunity, without those of merged ones.
    own_counts: Counts,
    /// By their numbers.
    events: BTreeMap<u32, Event>,
}

impl History {
    /// The counts are taken from the opportunities' stored states.
    pub fn new(opportunities: Vec<Opportunity>, events: impl IntoIterator<Item = Event>) -> Self {
        let mut history = Self::default();
        for opportunity in &opportunities {
            let mut own_counts = opportunity.state.counts.clone();
            for alias in opportunities.iter().filter(|other| other.merged_into.as_ref() == Some(&opportunity.id)) {
                own_counts.subtract(&alias.state.counts);
            }
            history.add_member(opportunity.clone(), own_counts, []);
        }
        events.into_iter().for_each(|event| history.insert(event));
        history
    }

    pub fn add_member(&mut self, stored: Opportunity, own_counts: Counts, events: impl IntoIterator<Item = Event>) {
        self.members.insert(stored.id.clone(), Member { stored, own_counts, events: BTreeMap::new() });
        events.into_iter().for_each(|event| self.insert(event));
    }

    /// Adds a stored event, which the counts include already. One that `forget` has written off is left out.
    pub fn insert(&mut self, event: Event) {
        let Some((owner, number)) = event.id.position() else { return };
        if let Some(member) = self.members.get_mut(&owner).filter(|member| member.stored.holds(number)) {
            member.events.insert(number, event);
        }
    }

    /// Changes or erases a stored event, and corrects the counts.
    pub fn replace(&mut self, old: &Event, new: Option<&Event>) {
        let Some((owner, number)) = old.id.position() else { return };
        let Some(member) = self.members.get_mut(&owner) else { return };
        member.own_counts.subtract(&Counts::of(old));
        member.events.remove(&number);
        if let Some(new) = new {
            member.own_counts.add(&Counts::of(new));
            member.events.insert(number, new.clone());
        }
    }

    pub fn stored(&self, id: &OpportunityId) -> Option<&Opportunity> {
        self.members.get(id).map(|member| &member.stored)
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.members.values().flat_map(|member| member.events.values())
    }

    /// Whether it holds the very events that `root`'s stored state was made from.
    pub fn is_whole_for(&self, root: &Opportunity) -> bool {
        let events = root.family().filter_map(|id| self.members.get(id)).flat_map(|member| member.events.values());
        events.map(Event::checksum).sum::<u32>() == root.state.checksum
    }

    /// The experiments that a fold needs.
    pub fn experiments(&self) -> BTreeSet<ExperimentId> {
        self.events().filter_map(|event| event.body.experiment().cloned()).collect()
    }

    /// Every opportunity in it, as its events leave it. One that no merge leads to stands alone.
    pub fn fold(&self, experiments: &Experiments) -> Vec<Opportunity> {
        let merged: BTreeSet<_> = self.events().filter_map(Event::standing_merge).collect();
        let mut folded = Vec::new();
        for root in self.members.values().filter(|member| !merged.contains(&member.stored.id)) {
            self.fold_member(root, None, experiments, &mut folded);
        }
        folded
    }

    /// Adds `member` and all that is merged into it to `folded`, and returns it as its events leave it.
    fn fold_member(
        &self,
        member: &Member,
        merged_into: Option<&OpportunityId>,
        experiments: &Experiments,
        folded: &mut Vec<Opportunity>,
    ) -> Opportunity {
        let mut opportunity = member.stored.clone();
        opportunity.merged_into = merged_into.cloned();
        opportunity.latest_outcome = None;
        opportunity.state = State { counts: member.own_counts.clone(), ..opportunity.initial_state() };
        let index = folded.len();
        folded.push(opportunity.clone());
        for event in member.events.values() {
            opportunity.state.shape(event);
            opportunity.restore_channel();
            opportunity.note_outcome(event);
            // A damaged history could merge one opportunity twice, or in a circle.
            let from = event.standing_merge().filter(|from| folded.iter().all(|done| done.id != **from));
            if let Some(alias) = from.and_then(|from| self.members.get(from)) {
                let alias = self.fold_member(alias, Some(&opportunity.id), experiments, folded);
                opportunity.absorb(&event.id, alias);
            }
        }
        opportunity.state.score(experiments);
        folded[index] = opportunity;
        folded[index].clone()
    }
}
