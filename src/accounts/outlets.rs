//! What follows for targets and calendar addresses when their maker, their member or their project changes.

use crate::app::App;
use crate::domain::access::email::Email;
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::notification::Outlet;
use crate::error::Result;

pub(super) async fn end(app: &App, workspace: &WorkspaceId, outlets: &[Outlet]) -> Result<()> {
    for outlet in outlets {
        app.store.remove_outlet(workspace, outlet).await?;
    }
    Ok(())
}

/// Removes the targets that mail this address, whoever set them up.
pub(super) async fn stop_mailing(app: &App, workspace: &WorkspaceId, address: &Email) -> Result<()> {
    let mut outlets = app.store.outlets(workspace).await?;
    outlets.retain(|outlet| outlet.email.as_ref() == Some(address));
    end(app, workspace, &outlets).await
}

/// After a change of zone, each target works out anew when its next digest is due.
pub(super) async fn follow_zone(app: &App, workspace: &WorkspaceId, project: &ProjectId) -> Result<()> {
    for target in app.store.targets(workspace, project).await? {
        app.store.wake_target(workspace, &target, app.now()).await?;
    }
    Ok(())
}

/// Makes a project's targets skip all that has been recorded so far. An import's actions must not be announced as new.
pub async fn skip_to_now(app: &App, workspace: &WorkspaceId, project: &ProjectId) -> Result<()> {
    for target in app.store.targets(workspace, project).await? {
        app.store.update_target(workspace, &target, |target| target.skip_to(app.now())).await?;
    }
    Ok(())
}
