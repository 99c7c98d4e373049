//! A project's counters. Each is the sum of what every opportunity, action and link contributes to it.

pub mod catalog;
pub mod channels;
pub mod money;
pub mod outcomes;
pub mod spelling;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{AddAssign, SubAssign};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::amount::{self, Amount};
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId};
use crate::domain::opportunity::event::Outcome;
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::folded;

/// The row for what has no name, and for names that are too many to show.
pub const OTHER: &str = "other";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    /// Opportunities that stand at this stage now.
    Stage(Stage),
    /// Opportunities of this channel that ever reached this stage.
    Reached(String, Stage),
    /// Outcomes that are credited to this channel.
    ChannelOutcomes(String),
    OutcomeCount(OutcomeName, Attribution),
    OutcomeValue(OutcomeName, Attribution),
    /// How far an experiment on a stage or an outcome has come.
    Progress(ExperimentId),
    /// What some outcomes would add to an experiment if their link were in it. See [`Share`].
    Share(Share, ExperimentId),
}

/// The outcomes that came through one link, on one opportunity or on none.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub opportunity: Option<OpportunityId>,
    pub link: LinkCode,
}

/// An outcome's type and unit as they were written, but for case and spacing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutcomeName {
    pub kind: String,
    pub unit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attribution {
    Direct,
    Unknown,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Funnel {
    pub discovered: u64,
    pub contacted: u64,
    pub replied: u64,
    pub willing_to_talk: u64,
    pub converted: u64,
    pub dropped: u64,
}

impl Funnel {
    pub fn total(&self) -> u64 {
        self.discovered + self.contacted + self.replied + self.willing_to_talk + self.converted + self.dropped
    }
}

impl OutcomeName {
    /// A unit with no value measures nothing, so such an outcome counts with those that have neither.
    pub fn of(outcome: &Outcome) -> Self {
        let unit = outcome.unit.as_deref().filter(|_| outcome.value.is_some());
        Self { kind: folded(&outcome.kind), unit: unit.map(folded) }
    }

    /// Stands for outcomes whose names were too many to read. No outcome has an empty type.
    pub fn unnamed() -> Self {
        Self { kind: String::new(), unit: None }
    }
}

impl Counter {
    pub fn reached(channel: Option<&str>, stage: Stage) -> Self {
        Self::Reached(channel.unwrap_or(OTHER).to_owned(), stage)
    }

    pub fn channel_outcomes(channel: Option<&str>) -> Self {
        Self::ChannelOutcomes(channel.unwrap_or(OTHER).to_owned())
    }

    /// The same counter with its user-given name taken away.
    pub fn unnamed(&self) -> Self {
        match self {
            Self::Reached(_, stage) => Self::reached(None, *stage),
            Self::ChannelOutcomes(_) => Self::channel_outcomes(None),
            Self::OutcomeCount(_, attribution) => Self::OutcomeCount(OutcomeName::unnamed(), *attribution),
            Self::OutcomeValue(_, attribution) => Self::OutcomeValue(OutcomeName::unnamed(), *attribution),
            Self::Stage(_) | Self::Progress(_) | Self::Share(..) => self.clone(),
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcomes = |name: &OutcomeName, attribution: &Attribution| {
            let attribution = if *attribution == Attribution::Direct { "direct" } else { "unknown" };
            let unit = name.unit.as_ref().map(|unit| format!(" in {unit}")).unwrap_or_default();
            format!("{attribution} outcomes of type {}{unit}", name.kind)
        };
        match self {
            Self::Stage(stage) => write!(f, "opportunities at {stage}"),
            Self::Reached(channel, stage) => write!(f, "opportunities on {channel} that reached {stage}"),
            Self::ChannelOutcomes(channel) => write!(f, "outcomes on {channel}"),
            Self::OutcomeCount(name, attribution) => write!(f, "the number of {}", outcomes(name, attribution)),
            Self::OutcomeValue(name, attribution) => write!(f, "the value of {}", outcomes(name, attribution)),
            Self::Progress(experiment) => write!(f, "the progress of {experiment}"),
            Self::Share(share, experiment) => write!(f, "what the link {} holds for {experiment}", share.link),
        }
    }
}

/// Totals, or a difference between totals. A counter at zero is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures(BTreeMap<Counter, Amount>);

impl Figures {
    pub fn add(&mut self, counter: Counter, amount: impl Into<Amount>) {
        amount::add_to(&mut self.0, counter, amount.into());
    }

    pub fn get(&self, counter: &Counter) -> Amount {
        self.0.get(counter).copied().unwrap_or_default()
    }

    pub fn progress(&self, experiment: &ExperimentId) -> Amount {
        self.get(&Counter::Progress(experiment.clone()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Counter, Amount)> {
        self.0.iter().map(|(counter, amount)| (counter, *amount))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn funnel(&self) -> Funnel {
        let [discovered, contacted, replied, willing_to_talk, converted, dropped] =
            Stage::ALL.map(|stage| amount::to_count(self.get(&Counter::Stage(stage))));
        Funnel { discovered, contacted, replied, willing_to_talk, converted, dropped }
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(counter, amount)| self.add(counter, amount));
    }
}

impl SubAssign for Figures {
    fn sub_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(counter, amount)| self.add(counter, -amount));
    }
}
