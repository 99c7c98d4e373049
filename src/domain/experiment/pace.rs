//! Whether an experiment will reach its target in time.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Experiment, Status};
use crate::domain::amount::{self, Amount, rounded};
use crate::domain::time::{Time, days_between};

/// Within this share of its time, an experiment is too young to be called behind.
const EARLY: f64 = 0.1;
/// The smallest pace that is shown, so that a pace that is needed never reads as none.
const SMALLEST: f64 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outlook {
    OnPace,
    JustStarted,
    Behind,
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Per day.
    pub so_far: f64,
    /// Per day from now on, while it runs.
    pub needed: Option<f64>,
    /// While it runs.
    pub outlook: Option<Outlook>,
}

impl Pace {
    pub fn of(experiment: &Experiment, current: Amount, status: Status, now: Time) -> Self {
        let current = amount::to_float(current);
        let target = amount::to_float(experiment.target);
        let days_gone = days_between(experiment.created_at, now.min(experiment.ends_at()));
        let days_left = days_between(now, experiment.deadline);
        // Less than a day counts as one, so that neither the first hour nor the last looks like a rush.
        let so_far = rounded(current / days_gone.max(1.0));
        if status != Status::Running {
            return Self { so_far, needed: None, outlook: None };
        }
        let needed = rounded((target - current) / days_left.max(1.0)).max(SMALLEST);
        let time_gone = days_gone / (days_gone + days_left);
        let outlook = if current > 0.0 && current / target >= time_gone {
            Outlook::OnPace
        } else if time_gone < EARLY {
            Outlook::JustStarted
        } else {
            Outlook::Behind
        };
        Self { so_far, needed: Some(needed), outlook: Some(outlook) }
    }
}
