//! A target with a deadline, and what counts towards it.

pub mod links;
pub mod pace;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::amount::{self, Amount};
use crate::domain::correction::{Amendment, Corrections, Patch};
use crate::domain::figures::spelling::{type_key, unit_key};
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::event::Outcome;
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::folded;
use crate::domain::time::Time;
use crate::error::{Error, Result};

/// What people write for a stage when they count it. These are no outcome types, since nobody logs one so.
const STAGE_NOUNS: [(&str, Stage); 4] = [
    ("contacts", Stage::Contacted),
    ("replies", Stage::Replied),
    ("responses", Stage::Replied),
    ("conversions", Stage::Converted),
];
/// Every pause is kept in the experiment's item, so their number is limited.
const MAX_PAUSES: usize = 100;

pub type Experiments = BTreeMap<ExperimentId, Experiment>;

/// What something adds to each experiment that could count it, whether or not it is attached to that one.
pub type Worth = BTreeMap<ExperimentId, Amount>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub id: ExperimentId,
    pub version: u32,
    pub name: String,
    pub metric: Metric,
    pub target: Amount,
    pub created_at: Time,
    pub deadline: Time,
    pub cancelled: Option<Cancelled>,
    /// From each earlier cancellation until it was reopened. What was recorded then does not count.
    #[serde(default)]
    pub pauses: Vec<(Time, Time)>,
    #[serde(default)]
    pub corrections: Corrections,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cancelled {
    pub at: Time,
    /// The final figure of an experiment on clicks that format version 1 cancelled, which did not date its clicks.
    pub clicks: Option<Amount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Stage(Stage),
    Clicks,
    Outcome { kind: String, unit: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Met,
    Missed,
    Cancelled,
}

/// Some experiments, and how far each has come.
#[derive(Clone, Debug, Default)]
pub struct Scoreboard {
    pub experiments: Experiments,
    pub progress: Figures,
}

impl Scoreboard {
    pub fn current(&self, experiment: &Experiment) -> Amount {
        match (&experiment.metric, &experiment.cancelled) {
            (Metric::Clicks, Some(Cancelled { clicks: Some(clicks), .. })) => *clicks,
            _ => self.progress.progress(&experiment.id),
        }
    }

    pub fn status(&self, experiment: &Experiment, now: Time) -> Status {
        if experiment.cancelled.is_some() {
            Status::Cancelled
        } else if self.current(experiment) >= experiment.target {
            Status::Met
        } else if now > experiment.deadline {
            Status::Missed
        } else {
            Status::Running
        }
    }

    /// Adds the experiments of `other` that this one lacks.
    pub fn extend(&mut self, other: Scoreboard) {
        for (id, experiment) in other.experiments {
            if self.experiments.insert(id.clone(), experiment).is_none() {
                let progress = other.progress.progress(&id);
                self.progress.add(Counter::Progress(id), progress);
            }
        }
    }
}

impl Metric {
    pub fn new(name: &str, unit: Option<&str>) -> Self {
        let noun = STAGE_NOUNS.iter().find(|(noun, _)| *noun == folded(name)).map(|(_, stage)| *stage);
        match name.parse().ok().or(noun.filter(|_| unit.is_none_or(is_count))) {
            Some(stage) if stage >= Stage::Contacted => Self::Stage(stage),
            _ if type_key(name) == "click" => Self::Clicks,
            _ => Self::Outcome { kind: folded(name), unit: unit.map(folded) },
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Stage(stage) => stage.name(),
            Self::Clicks => "clicks",
            Self::Outcome { kind, .. } => kind,
        }
    }

    pub fn unit(&self) -> Option<&str> {
        match self {
            Self::Outcome { unit, .. } => unit.as_deref(),
            _ => None,
        }
    }

    /// What an outcome adds to an experiment with this metric.
    fn worth(&self, outcome: &Outcome) -> Amount {
        let Self::Outcome { kind, unit } = self else { return Amount::ZERO };
        if type_key(kind) != type_key(&outcome.kind) {
            return Amount::ZERO;
        }
        match (unit, &outcome.unit) {
            (Some(wanted), Some(given)) if unit_key(wanted) == unit_key(given) => outcome.value.unwrap_or_default(),
            (Some(_), _) => Amount::ZERO,
            (None, Some(given)) if is_count(given) => outcome.value.unwrap_or(Amount::ONE),
            (None, _) if outcome.takes_back() => Amount::ZERO,
            (None, _) => Amount::ONE,
        }
    }
}

/// Whether a unit only says that the value is a number of things.
pub fn is_count(unit: &str) -> bool {
    unit_key(unit) == "count"
}

/// What an outcome is worth to each of `experiments`. It is worked out once, and kept on the action.
pub fn worth_in(experiments: &Experiments, outcome: &Outcome, occurred_at: Time, recorded_at: Time) -> Worth {
    let mut worth = Worth::new();
    for experiment in experiments.values().filter(|experiment| experiment.covers(occurred_at, recorded_at)) {
        amount::add_to(&mut worth, experiment.id.clone(), experiment.metric.worth(outcome));
    }
    worth
}

impl Experiment {
    pub fn ends_at(&self) -> Time {
        self.cancelled.as_ref().map_or(self.deadline, |cancelled| cancelled.at.min(self.deadline))
    }

    /// The one rule of time, for stages, outcomes and clicks: it was recorded while the experiment was on, and it
    /// occurred by the deadline.
    pub fn covers(&self, occurred_at: Time, recorded_at: Time) -> bool {
        let was_cancelled = self.cancelled.as_ref().is_some_and(|cancelled| cancelled.at <= recorded_at);
        let was_paused = self.pauses.iter().any(|(from, until)| (*from..*until).contains(&recorded_at));
        recorded_at >= self.created_at && occurred_at <= self.deadline && !was_cancelled && !was_paused
    }

    /// The experiment after a correction is made, undone or erased. `current` is how far it has come.
    pub fn amended(&self, amendment: &Amendment, current: Amount, now: Time) -> Result<Self> {
        let mut new = self.clone();
        let values = Patch {
            name: Some(self.name.clone()),
            target: Some(self.target),
            closed: Some(self.cancelled.is_some()),
            ..Patch::default()
        };
        let values = new.corrections.amend(amendment, values);
        new.name = values.name.unwrap_or(new.name);
        new.target = values.target.unwrap_or(new.target);
        match (values.closed == Some(true), &self.cancelled) {
            (true, None) if current >= new.target => {
                return Err(Error::invalid_request("The experiment has met its target, so it can't be cancelled."));
            }
            (true, None) => new.cancelled = Some(Cancelled { at: now, clicks: None }),
            (false, Some(_)) if self.pauses.len() >= MAX_PAUSES => {
                return Err(Error::invalid_request(format!(
                    "An experiment can be reopened {MAX_PAUSES} times. Start a new one."
                )));
            }
            (false, Some(cancelled)) => {
                new.pauses.push((cancelled.at, now));
                new.cancelled = None;
            }
            _ => {}
        }
        Ok(new)
    }
}
