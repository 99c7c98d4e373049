//! Granting packs to a workspace, and switching them on and off.

use crate::app::App;
use crate::domain::access::pack::{Pack, PackGrant};
use crate::domain::access::workspace::Workspace;
use crate::domain::amount::Amount;
use crate::domain::ids::WorkspaceId;
use crate::error::{Error, Result};

const DEFAULT_MONTHLY_CAP_USD: Amount = Amount::TEN;

/// For the operator, who pays the upstream bill. With no cap given, an earlier one stays.
pub async fn grant_pack(app: &App, workspace: &WorkspaceId, pack: Pack, cap: Option<Amount>) -> Result<Workspace> {
    let edit = |workspace: &mut Workspace| {
        let earlier = workspace.packs.get(&pack.optional()?).map(|grant| grant.monthly_cap_usd);
        let monthly_cap_usd = cap.or(earlier).unwrap_or(DEFAULT_MONTHLY_CAP_USD);
        workspace.packs.insert(pack, PackGrant { enabled: true, monthly_cap_usd });
        Ok(())
    };
    app.store.update_workspace(workspace, edit).await
}

/// For the operator: the workspace can't switch it on again.
pub async fn withdraw_pack(app: &App, workspace: &WorkspaceId, pack: Pack) -> Result<Workspace> {
    let edit = |workspace: &mut Workspace| {
        workspace.packs.remove(&pack.optional()?);
        Ok(())
    };
    app.store.update_workspace(workspace, edit).await
}

/// For the workspace's admin, within what was granted.
pub async fn switch_pack(app: &App, workspace: &WorkspaceId, pack: Pack, enabled: bool) -> Result<Workspace> {
    let edit = |workspace: &mut Workspace| {
        let not_granted = || Error::forbidden("The operator has not granted this pack to the workspace.");
        workspace.packs.get_mut(&pack.optional()?).ok_or_else(not_granted)?.enabled = enabled;
        Ok(())
    };
    app.store.update_workspace(workspace, edit).await
}
