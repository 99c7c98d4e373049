//! Work that the server does with no call: what it is, and for whom.

use serde::{Deserialize, Serialize};

use crate::domain::ids::{ProjectId, TargetId, WatchId, WorkspaceId};
use crate::domain::time::Time;

const ERASE: &str = "erase";
const NOTIFY: &str = "notify#";

/// A job only says what to look at. Its state is kept with its subject, so a job whose subject has gone just ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub workspace: WorkspaceId,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    /// Erases deleted projects, or the deleted workspace.
    Erase,
    /// Carries on a rebuild that was too large for one call.
    Upgrade { project: ProjectId },
    /// Carries on the import of an uploaded sheet, and deletes the upload once it has expired.
    Upload { project: ProjectId },
    /// Charges what a priced workspace's meters have counted to its balance.
    Settle,
    /// Runs a watch.
    Watch { project: ProjectId, watch: WatchId },
    /// Deletes the inbox items that have expired or been dealt with.
    TidyInbox { project: ProjectId },
    /// Sends one target its notifications.
    Notify { project: ProjectId, target: TargetId },
}

/// A task's [name](Task::name). That is all that a tick knows of a job before it has leased it.
#[derive(Clone, Copy, Debug)]
pub struct TaskName<'a>(pub &'a str);

/// What a job asks for once it has run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NextRun {
    At(Time),
    Never,
}

impl Task {
    /// A workspace has at most one job of each name.
    pub fn name(&self) -> String {
        match self {
            Self::Erase => ERASE.into(),
            Self::Upgrade { project } => format!("upgrade#{project}"),
            Self::Upload { project } => format!("upload#{project}"),
            Self::Settle => "settle".into(),
            Self::Watch { project, watch } => format!("watch#{project}#{watch}"),
            Self::TidyInbox { project } => format!("inbox#{project}"),
            Self::Notify { target, .. } => format!("{NOTIFY}{target}"),
        }
    }
}

impl TaskName<'_> {
    /// A deleted workspace counts as suspended, and must still be erased.
    pub fn runs_while_suspended(self) -> bool {
        self.0 == ERASE
    }

    /// A forced tick notifies last, so that its messages tell of what its watches have found.
    pub fn runs_last_when_forced(self) -> bool {
        self.0.starts_with(NOTIFY)
    }
}
