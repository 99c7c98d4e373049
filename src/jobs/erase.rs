//! Erasing what is left of deleted projects, or of a deleted workspace.

use std::time::Duration;

use super::run::Run;
use crate::accounts::deletion;
use crate::domain::job::NextRun;
use crate::error::Result;

/// This much of a run is kept for the step that is under way, and for ending the lease.
const MARGIN: Duration = Duration::from_secs(4);

pub async fn run(run: &Run<'_>) -> Result<NextRun> {
    let is_done = deletion::finish(run.app, run.workspace, run.time_left().saturating_sub(MARGIN)).await?;
    Ok(if is_done { NextRun::Never } else { NextRun::At(run.app.now()) })
}
