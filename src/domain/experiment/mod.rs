//! A target with a deadline, and what counts towards it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::amount::{self, Amount};
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::event::Outcome;
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::{folded, same_word};
use crate::domain::time::{Time, days_between};

pub type Experiments = BTreeMap<ExperimentId, Experiment>;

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
    /// Its counters, which are stored beside it so that calls in one experiment don't race for one item.
    #[serde(skip)]
    pub figures: Figures,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cancelled {
    pub at: Time,
    /// Kept here because a click is counted without reading the experiment.
    pub clicks: Amount,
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

impl Metric {
    pub fn new(name: &str, unit: Option<&str>) -> Self {
        match name.parse() {
            Ok(stage) if stage >= Stage::Contacted => Self::Stage(stage),
            _ if same_word(name, "clicks") => Self::Clicks,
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
}

impl Experiment {
    pub fn current(&self) -> Amount {
        match self.metric {
            Metric::Clicks => self.clicks(),
            _ => self.figures.get(&Counter::progress(&self.id)),
        }
    }

    pub fn clicks(&self) -> Amount {
        let so_far = || self.figures.get(&Counter::experiment_clicks(&self.id));
        self.cancelled.as_ref().map_or_else(so_far, |cancelled| cancelled.clicks)
    }

    pub fn status(&self, now: Time) -> Status {
        match self.cancelled {
            Some(_) => Status::Cancelled,
            None if self.current() >= self.target => Status::Met,
            None if now > self.deadline => Status::Missed,
            None => Status::Running,
        }
    }

    pub fn ends_at(&self) -> Time {
        self.cancelled.as_ref().map_or(self.deadline, |cancelled| cancelled.at.min(self.deadline))
    }

    /// Whether something counts that occurred at one time and was recorded at another.
    pub fn covers(&self, occurred_at: Time, recorded_at: Time) -> bool {
        let cancelled = self.cancelled.as_ref().is_some_and(|cancelled| cancelled.at <= recorded_at);
        recorded_at >= self.created_at && occurred_at <= self.deadline && !cancelled
    }

    /// What an outcome adds, if the experiment covers it.
    pub fn worth(&self, outcome: &Outcome) -> Amount {
        let Metric::Outcome { kind, unit } = &self.metric else { return Amount::ZERO };
        let given_unit = outcome.unit.as_deref().map(folded);
        match unit {
            _ if *kind != folded(&outcome.kind) => Amount::ZERO,
            Some(_) if *unit == given_unit => outcome.value.unwrap_or_default(),
            Some(_) => Amount::ZERO,
            None if given_unit.as_deref() == Some("count") => outcome.value.unwrap_or(Amount::ONE),
            None => Amount::ONE,
        }
    }

    /// Per day. Less than a day counts as one, so that a first hour does not look like a rush.
    pub fn pace_so_far(&self, now: Time) -> f64 {
        amount::to_float(self.current()) / days_between(self.created_at, now.min(self.ends_at())).max(1.0)
    }

    /// Per day, while it runs.
    pub fn pace_needed(&self, now: Time) -> Option<f64> {
        let missing = amount::to_float(self.target - self.current());
        (self.status(now) == Status::Running).then(|| missing / days_between(now, self.deadline).max(1.0))
    }
}
