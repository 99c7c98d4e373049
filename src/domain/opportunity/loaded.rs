//! An opportunity with all that it takes to record one more event on it.

use crate::domain::change::Change;
use crate::domain::experiment::{Experiments, Metric, Status};
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::history::History;
use crate::domain::opportunity::subject::Target;
use crate::domain::place::{self, Place};
use crate::domain::time::Time;
use crate::error::{Error, Result};

const MAX_RUNNING_EXPERIMENTS: usize = 5;

#[derive(Clone, Debug)]
pub struct LoadedOpportunity {
    pub opportunity: Opportunity,
    /// Not yet stored, or stored only as a tombstone.
    pub is_new: bool,
    /// Read only when [`LoadedOpportunity::needs_history`].
    pub history: Option<History>,
}

impl LoadedOpportunity {
    /// `stored` is what the target's id leads to. An unknown URL or contact is registered.
    pub fn open(target: &Target, salt: &str, stored: Option<Opportunity>, now: Time) -> Result<Self> {
        let id = target.id(salt);
        match (stored, target) {
            (Some(mut opportunity), _) if !opportunity.is_forgotten() => {
                if let Some(Place { url: seen, .. }) = target.place().filter(|_| opportunity.id == id)
                    && opportunity.url.as_ref().is_some_and(|stored| place::supersedes(seen, stored))
                {
                    opportunity.url = Some(seen.clone());
                }
                Ok(Self { opportunity, is_new: false, history: None })
            }
            (tombstone, Target::Subject(subject)) => {
                let opportunity = Opportunity::register(id, subject, tombstone, now);
                Ok(Self { opportunity, is_new: true, history: None })
            }
            (_, Target::Id(_)) => Err(Error::opportunity_not_found()),
        }
    }

    /// Joining an experiment that counts outcomes brings the earlier ones along, and only the events hold those.
    pub fn needs_history(&self, joining: &ExperimentId, experiments: &Experiments) -> bool {
        let state = &self.opportunity.state;
        let counts_outcomes = experiments.get(joining).is_some_and(|it| matches!(it.metric, Metric::Outcome { .. }));
        counts_outcomes && state.outcomes > 0 && !state.experiments.contains_key(joining)
    }

    /// Adds the event and the opportunity's new state to `change`, and returns both.
    pub fn record(
        &self,
        body: Body,
        by: &str,
        experiments: &Experiments,
        now: Time,
        change: &mut Change,
    ) -> Result<(Event, Opportunity)> {
        if let Some(joining) = body.experiment() {
            self.check_room_for(joining, experiments, now)?;
        }
        let old = &self.opportunity;
        let is_action = matches!(body, Body::Action(_));
        let id = if is_action { old.id.action(old.version + 1) } else { old.id.edit(old.version + 1) };
        let event = Event::new(id, old.next_time(now), by, body);

        let mut new = Opportunity { updated_at: event.at, ..old.clone() };
        if self.is_new {
            (new.created_at, new.opened_by_action) = (event.at, is_action && old.version == 0);
        }
        if let Some(mut history) = self.history.clone() {
            history.put(event.clone());
            new.state = history.fold(&new.id, experiments);
        } else {
            new.state.apply(&event);
            new.state.score(experiments, &[&event]);
        }
        change.put_opportunity((!self.is_new).then_some(old), new.clone());
        change.put_event(None, event.clone());
        Ok((event, new))
    }

    fn check_room_for(&self, joining: &ExperimentId, experiments: &Experiments, now: Time) -> Result<()> {
        let runs = |id: &ExperimentId| experiments.get(id).is_some_and(|it| it.status(now) == Status::Running);
        let joined = &self.opportunity.state.experiments;
        let is_full = joined.keys().filter(|id| runs(id)).count() >= MAX_RUNNING_EXPERIMENTS;
        if is_full && runs(joining) && !joined.contains_key(joining) {
            return Err(Error::invalid_request(format!(
                "The opportunity is in {MAX_RUNNING_EXPERIMENTS} running experiments already. \
                 Leave out `experiment_id`, or cancel one of them with `track`."
            )));
        }
        Ok(())
    }
}
