//! Every event of an opportunity and of those merged into it, and the fold that gives their state.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::experiment::Experiments;
use crate::domain::ids::{ExperimentId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::state::{Standing, State};

#[derive(Clone, Debug, Default)]
pub struct History {
    pub opportunities: BTreeMap<OpportunityId, Opportunity>,
    events: BTreeMap<OpportunityId, BTreeMap<u32, Event>>,
}

impl History {
    pub fn new(opportunities: impl IntoIterator<Item = Opportunity>, events: impl IntoIterator<Item = Event>) -> Self {
        let opportunities = opportunities.into_iter().map(|opportunity| (opportunity.id.clone(), opportunity));
        let mut history = Self { opportunities: opportunities.collect(), events: BTreeMap::new() };
        events.into_iter().for_each(|event| history.put(event));
        history
    }

    /// Adds or replaces an event, unless `forget` has already written it off.
    pub fn put(&mut self, event: Event) {
        let Some((owner, number)) = event.id.position() else { return };
        if self.opportunities.get(&owner).is_some_and(|owner| number > owner.erased_through()) {
            self.events.entry(owner).or_default().insert(number, event);
        }
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.events.values().flat_map(BTreeMap::values)
    }

    /// The experiments that a fold may need.
    pub fn experiments(&self) -> BTreeSet<ExperimentId> {
        self.events().filter_map(|event| event.body.experiment().cloned()).collect()
    }

    pub fn fold(&self, id: &OpportunityId, experiments: &Experiments) -> State {
        let mut applied = Vec::new();
        let mut state = self.replay(id, &mut applied);
        state.experiments.values_mut().for_each(|standing| *standing = Standing::default());
        state.score(experiments, &applied);
        state
    }

    fn replay<'a>(&'a self, id: &OpportunityId, applied: &mut Vec<&'a Event>) -> State {
        let mut state = self.opportunities.get(id).map(Opportunity::initial_state).unwrap_or_default();
        for event in self.events.get(id).into_iter().flat_map(BTreeMap::values).filter(|event| !event.undone) {
            match &event.body {
                // Items are not read at one instant, so a race can show a merge twice, in a circle.
                Body::Merge { .. } if applied.iter().any(|earlier| earlier.id == event.id) => {}
                Body::Merge { from } => {
                    applied.push(event);
                    let other = self.replay(from, applied);
                    state.absorb(from, &event.id, other);
                }
                _ => {
                    applied.push(event);
                    state.apply(event);
                }
            }
        }
        state
    }
}
