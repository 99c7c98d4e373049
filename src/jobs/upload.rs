//! Carrying on the import of an uploaded sheet, and deleting an upload that has expired.

use std::time::Duration;

use super::run::Run;
use crate::domain::ids::ProjectId;
use crate::domain::job::NextRun;
use crate::domain::upload::Status;
use crate::error::Result;
use crate::files::upload::ProjectUpload;

/// This much of a run is kept for the transaction that is under way, and for noting how far the import came.
const MARGIN: Duration = Duration::from_secs(4);

pub async fn run(run: &Run<'_>, project: &ProjectId) -> Result<NextRun> {
    let now = run.app.now();
    let uploads = run.app.store.uploads(&run.workspace.id, project);
    let upload = uploads.find().await?;
    let (Some(project), Some(upload)) = (run.project(project), upload.filter(|it| !it.has_expired(now))) else {
        uploads.delete().await?;
        return Ok(NextRun::Never);
    };
    if upload.status == Status::Importing {
        let project_upload = ProjectUpload::new(run.app, &run.workspace.id, project);
        match project_upload.step(run.deadline - MARGIN).await {
            // The project is being rebuilt, or the upload has just ended. Only a failure of the store has a cause.
            Err(error) if error.cause.is_none() => {}
            result => result?,
        }
    }
    Ok(NextRun::At(upload.due_at(now)))
}
