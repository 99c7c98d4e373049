//! The part of an opportunity's state that is a plain sum over its actions.

use serde::{Deserialize, Serialize};

use super::event::{ChannelSource, Event};
use crate::domain::amount;
use crate::domain::experiment::Worth;
use crate::domain::figures::money::{self, Revenue};

/// An action can be taken out of a sum without reading the others, so these are never folded again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub actions: u32,
    /// The outcomes that count for whichever channel the opportunity has.
    pub channel_outcomes: u32,
    /// The outcomes that came through a link, and that an experiment could count.
    pub shared_outcomes: u32,
    /// What all its outcomes are worth to each experiment.
    pub worth: Worth,
    /// The sum of its outcomes in each currency.
    #[serde(skip_serializing_if = "Revenue::is_empty")]
    pub revenue: Revenue,
}

impl Counts {
    pub fn of(event: &Event) -> Self {
        let Some(action) = event.action().filter(|_| !event.undone) else { return Self::default() };
        let Some(outcome) = &action.outcome else { return Self { actions: 1, ..Self::default() } };
        let mut revenue = Revenue::new();
        if let (Some(value), Some(currency)) = (outcome.value, outcome.unit.as_deref().and_then(money::currency)) {
            amount::add_to(&mut revenue, currency, value);
        }
        Self {
            actions: 1,
            channel_outcomes: (action.channel_source == ChannelSource::Opportunity && !outcome.takes_back()).into(),
            shared_outcomes: (action.link.is_some() && !outcome.worth.is_empty()).into(),
            worth: outcome.worth.clone(),
            revenue,
        }
    }

    pub fn add(&mut self, other: &Counts) {
        self.actions += other.actions;
        self.channel_outcomes += other.channel_outcomes;
        self.shared_outcomes += other.shared_outcomes;
        other.worth.iter().for_each(|(id, worth)| amount::add_to(&mut self.worth, id.clone(), *worth));
        other.revenue.iter().for_each(|(unit, value)| amount::add_to(&mut self.revenue, unit.clone(), *value));
    }

    pub fn subtract(&mut self, other: &Counts) {
        self.actions = self.actions.saturating_sub(other.actions);
        self.channel_outcomes = self.channel_outcomes.saturating_sub(other.channel_outcomes);
        self.shared_outcomes = self.shared_outcomes.saturating_sub(other.shared_outcomes);
        other.worth.iter().for_each(|(id, worth)| amount::add_to(&mut self.worth, id.clone(), -*worth));
        other.revenue.iter().for_each(|(unit, value)| amount::add_to(&mut self.revenue, unit.clone(), -*value));
    }
}
