//! An experiment as results show it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::correction::CorrectionView;
use super::stamp::Stamp;
use crate::domain::amount;
use crate::domain::experiment::pace::{Outlook, Pace};
use crate::domain::experiment::{Experiment, Scoreboard, Status};
use crate::domain::ids::{ExperimentId, RecordId};
use crate::domain::time::Time;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    pub id: ExperimentId,
    pub metric: String,
    pub current: Number,
    pub target: Number,
    pub deadline_at: Stamp,
}

impl Progress {
    pub fn of(experiment: &Experiment, scoreboard: &Scoreboard) -> Self {
        Self {
            id: experiment.id.clone(),
            metric: experiment.metric.name().to_owned(),
            current: amount::to_json(scoreboard.current(experiment)),
            target: amount::to_json(experiment.target),
            deadline_at: Stamp(experiment.deadline),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExperimentView {
    #[serde(flatten)]
    pub progress: Progress,
    pub name: String,
    pub unit: Option<String>,
    pub status: Status,
    pub created_at: Stamp,
    /// Per day from now, to meet the target. Null unless it is running.
    pub pace_needed: Option<f64>,
    /// Per day.
    pub pace_so_far: f64,
    /// Null unless it is running.
    pub outlook: Option<Outlook>,
    /// The latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<CorrectionView>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

impl ExperimentView {
    pub fn of(experiment: &Experiment, scoreboard: &Scoreboard, now: Time) -> Self {
        let status = scoreboard.status(experiment, now);
        let pace = Pace::of(experiment, scoreboard.current(experiment), status, now);
        Self {
            progress: Progress::of(experiment, scoreboard),
            name: experiment.name.clone(),
            unit: experiment.metric.unit().map(str::to_owned),
            status,
            created_at: Stamp(experiment.created_at),
            pace_needed: pace.needed,
            pace_so_far: pace.so_far,
            outlook: pace.outlook,
            corrections: CorrectionView::list(&RecordId::Experiment(experiment.id.clone()), &experiment.corrections),
            version: experiment.version,
        }
    }
}
