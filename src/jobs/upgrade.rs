//! Carrying on a rebuild that was too large for the call that began it.

use std::time::Duration;

use super::run::Run;
use crate::domain::ids::ProjectId;
use crate::domain::job::NextRun;
use crate::error::Result;
use crate::progress::Silent;
use crate::upgrade;

/// This much of a run is kept for the step that is under way when the time is up.
const MARGIN: Duration = Duration::from_secs(3);

pub async fn run(run: &Run<'_>, project: &ProjectId) -> Result<NextRun> {
    // An import that was interrupted is finished by running it again, since only the user has the file.
    let Some(project) = run.project(project).filter(|project| !project.is_half_restored()) else {
        return Ok(NextRun::Never);
    };
    let time = run.time_left().saturating_sub(MARGIN);
    match upgrade::advance(run.app, &run.workspace.id, project, Some(time), &mut Silent).await {
        Ok(_) => Ok(NextRun::Never),
        // It ran out of time. Only a failure of the store has a cause.
        Err(error) if error.cause.is_none() => Ok(NextRun::At(run.app.now())),
        Err(error) => Err(error),
    }
}
