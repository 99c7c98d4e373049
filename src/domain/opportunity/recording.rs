//! Deciding what one `log_action` writes.

use crate::domain::change::Change;
use crate::domain::experiment::{Experiment, Experiments};
use crate::domain::figures::Counter;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::ActionId;
use crate::domain::link::{Credit, Tracked};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Body, Event};
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::time::Time;
use crate::error::Result;

/// What the store held when the call read it.
#[derive(Debug)]
pub struct LogActionInput {
    pub catalog: Catalog,
    /// The opportunity that the call names, or else its link's.
    pub dossier: Option<LoadedOpportunity>,
    pub names_opportunity: bool,
    pub link: Option<Tracked>,
    /// At least those that the action could move.
    pub experiments: Experiments,
}

#[derive(Debug)]
pub struct Logged {
    pub change: Change,
    pub event: Event,
    pub opportunity: Option<Opportunity>,
    /// The experiment that the call names, or else one that it moved, as it stands afterwards.
    pub experiment: Option<Experiment>,
}

impl LogActionInput {
    /// `loose_id` is the action's id if it has no opportunity.
    pub fn log(&self, mut action: Action, by: &str, loose_id: ActionId, now: Time) -> Result<Logged> {
        let offer = self.named_credit(&action);
        self.settle_channel(&mut action);
        self.credit_experiments(&mut action, now);

        let mut change = Change::new(self.catalog.clone());
        let body = Body::Action(Box::new(action));
        let (event, opportunity) = match &self.dossier {
            Some(dossier) => {
                let (event, opportunity) = dossier.record(body, by, &self.experiments, now, &mut change)?;
                (event, Some(opportunity))
            }
            None => {
                let event = Event::new(loose_id, now, by, body);
                change.put_event(None, event.clone());
                (event, None)
            }
        };
        if let Some(Tracked { link: old, clicks }) = &self.link {
            let mut link = old.clone();
            link.credit_action(&event, offer);
            link.reroute(clicks, &mut change.catalog, now);
            change.put_link(Some(old), link);
        }
        let experiment = self.progress(&event, &change);
        Ok(Logged { change, event, opportunity, experiment })
    }

    fn opportunity(&self) -> Option<&Opportunity> {
        self.dossier.as_ref().map(|dossier| &dossier.opportunity)
    }

    fn link_credit(&self) -> Credit {
        self.link.as_ref().map(|tracked| tracked.link.credit()).unwrap_or_default()
    }

    /// What the call itself gives, as against what it takes from its link.
    fn named_credit(&self, action: &Action) -> Credit {
        let named = self.opportunity().filter(|_| self.names_opportunity);
        Credit {
            opportunity: named.map(|opportunity| opportunity.id.clone()),
            channel: action.channel.clone().or_else(|| named?.state.channel.clone()),
            experiment: action.experiment.clone(),
        }
    }

    /// The channel is the first of: the call's, the named opportunity's, the link's, the link's opportunity's.
    fn settle_channel(&self, action: &mut Action) {
        let inherited = self.opportunity().and_then(|opportunity| opportunity.state.channel.clone());
        if action.channel.is_none() && !(self.names_opportunity && inherited.is_some()) {
            action.channel = self.link_credit().channel;
        }
        if action.channel.is_none() && self.dossier.is_some() {
            (action.channel, action.inherits_channel) = (inherited, true);
        }
    }

    /// An outcome counts in its opportunity's experiments through that opportunity. Here it is credited to the others.
    fn credit_experiments(&self, action: &mut Action, now: Time) {
        let Some(outcome) = &mut action.outcome else { return };
        let named = action.experiment.clone().filter(|_| self.dossier.is_none());
        let of_link = self.link.as_ref().and_then(|_| self.link_credit().experiment);
        for experiment in named.iter().chain(&of_link).filter_map(|id| self.experiments.get(id)) {
            let worth = experiment.worth(outcome);
            if !worth.is_zero() && experiment.covers(action.occurred_at, now) {
                outcome.credited.insert(experiment.id.clone(), worth);
            }
        }
    }

    fn progress(&self, event: &Event, change: &Change) -> Option<Experiment> {
        let is_moved = |it: &&Experiment| !change.figures.get(&Counter::progress(&it.id)).is_zero();
        let mut experiment = match event.body.experiment() {
            Some(named) => self.experiments.get(named),
            None => self.experiments.values().find(is_moved),
        }?
        .clone();
        experiment.figures += change.figures.clone();
        Some(experiment)
    }
}
