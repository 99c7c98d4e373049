//! Deleting a project or a whole workspace.
//!
//! One transaction marks it as deleted, which stops every caller, and schedules a job. Whoever asked then erases for
//! as long as they can wait. The job erases the rest, with whatever calls that were under way wrote afterwards, and
//! only then is the mark taken away.

use std::time::Duration;

use chrono::TimeDelta;
use tokio::time::timeout;

use super::credit;
use crate::app::App;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::WorkspaceId;
use crate::error::{Error, Result};
use crate::store::Attempt;

/// Longer than any call or job that had already been let in can take.
const JOB_DELAY: TimeDelta = TimeDelta::seconds(40);

/// `successor` becomes the default project, if this one was. Returns the workspace, for [`erase`].
pub async fn mark_project(app: &App, id: &WorkspaceId, project: &str, successor: Option<&str>) -> Result<Workspace> {
    mark(app, id, |workspace| workspace.delete_project(project, successor)).await
}

/// Safe to repeat. Returns the workspace, for [`erase`].
pub async fn mark_workspace(app: &App, id: &WorkspaceId) -> Result<Workspace> {
    let delete = |workspace: &mut Workspace| {
        workspace.delete();
        Ok(())
    };
    mark(app, id, delete).await
}

async fn mark(app: &App, id: &WorkspaceId, edit: impl Fn(&mut Workspace) -> Result<()>) -> Result<Workspace> {
    let attempt = |()| async {
        let mut workspace = app.store.find_even_deleted(id).await?.ok_or_else(|| Error::no_workspace(id))?;
        edit(&mut workspace)?;
        let is_saved = app.store.save_deletion(&workspace, app.now() + JOB_DELAY).await?;
        Ok(Attempt::done_if(is_saved, workspace, "a busy workspace"))
    };
    app.store.retry((), attempt).await
}

/// Erases what is marked as deleted in the workspace. False if the time ran out first.
pub async fn erase(app: &App, workspace: &Workspace, time: Duration) -> Result<bool> {
    let Ok(erased) = timeout(time, erase_items(app, workspace)).await else { return Ok(false) };
    erased?;
    app.store.scrub().await?;
    Ok(true)
}

/// Does [`erase`], and then removes the deletion's marks and its job. Anything that is written later stays behind.
pub async fn finish(app: &App, workspace: &Workspace, time: Duration) -> Result<bool> {
    let is_erased = erase(app, workspace, time).await?;
    if is_erased {
        app.store.finish_deletion(workspace).await?;
    }
    Ok(is_erased)
}

/// Deletes a workspace for the operator, and waits until it is all gone. Its usage is kept only if it was prepaid.
pub async fn delete_workspace(app: &App, id: &WorkspaceId) -> Result<()> {
    finish(app, &mark_workspace(app, id).await?, Duration::MAX).await?;
    credit::forget_unless_prepaid(app, id).await
}

async fn erase_items(app: &App, workspace: &Workspace) -> Result<()> {
    let (store, id) = (&app.store, &workspace.id);
    // A redirect reads nothing but its link, so the links go first, and at full speed.
    for project in &workspace.deleted_projects {
        store.erase_links(project).await?;
    }
    if workspace.is_deleted {
        credit::close(app, id).await?;
        store.erase_members(id).await?;
    } else {
        for project in &workspace.deleted_projects {
            store.erase_project_settings(id, project, app.now()).await?;
        }
    }
    for project in &workspace.deleted_projects {
        store.paced().empty_project(project).await?;
    }
    if workspace.is_deleted {
        // The credentials' meters and the months' usage are there until this step.
        store.empty_workspace(id).await?;
    }
    Ok(())
}
