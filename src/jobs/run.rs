//! What a job is given for one run.

use std::time::Duration;

use tokio::time::Instant;

use crate::app::App;
use crate::calls::{Caller, Request};
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::ids::ProjectId;

/// The name that a job's actions are signed with.
const SIGNATURE: &str = "growthlog";

pub struct Run<'a> {
    pub app: &'a App,
    /// The workspace as it was when the tick began.
    pub workspace: &'a Workspace,
    /// Where short links and the console are, with no trailing slash.
    pub base_url: &'a str,
    /// The job should do now what it would otherwise wait for, as `growthlog tick --all` asks.
    pub is_forced: bool,
    /// The job is cut off if it is still running at this time.
    pub deadline: Instant,
}

impl Run<'_> {
    /// `None` if the project has been deleted.
    pub fn project(&self, id: &ProjectId) -> Option<&Project> {
        self.workspace.projects.iter().find(|project| project.id == *id)
    }

    /// For calling tools in one of the workspace's projects.
    pub fn request(&self, project: &Project) -> Request {
        let caller = Caller::Operator { workspace: self.workspace.id.clone(), name: SIGNATURE.into() };
        Request { project: Some(project.id.0.clone()), ..Request::new(caller, self.base_url) }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}
