//! Listing, inviting and removing a workspace's members. Who may do so is decided in [`super::admin`].

use futures_util::future::try_join;

use super::{keys, mailing, outlets, random_id};
use crate::app::App;
use crate::domain::access::credential::{Credential, Scope};
use crate::domain::access::email::Email;
use crate::domain::access::mail_quota;
use crate::domain::access::mailed_link::{MailedLink, Purpose};
use crate::domain::access::member::{self, Member};
use crate::domain::access::revocation::Revocation;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::{KeyId, WorkspaceId};
use crate::domain::notification::Outlet;
use crate::error::Result;
use crate::store::Attempt;

/// The oldest first, with those who are only invited.
pub async fn list(app: &App, workspace: &WorkspaceId) -> Result<Vec<Member>> {
    app.store.members(workspace).await
}

/// The addresses of the admins who have accepted, the oldest first.
pub async fn admin_addresses(app: &App, workspace: &WorkspaceId) -> Result<Vec<Email>> {
    Ok(list(app, workspace).await?.into_iter().filter(Member::is_admin).map(|admin| admin.address).collect())
}

/// False for someone who is only invited. `address` may be in any case, and need not be an address at all.
pub async fn is_member(app: &App, workspace: &WorkspaceId, address: &str) -> Result<bool> {
    let Ok(address) = address.parse() else { return Ok(false) };
    Ok(app.store.member(workspace, &address).await?.is_some_and(|member| member.has_accepted()))
}

/// The member is stored only once the mail has gone, so a mail server that is down leaves nothing behind.
pub(super) async fn invite(
    app: &App,
    base_url: &str,
    workspace: &Workspace,
    inviter: &Credential,
    (address, scope): (Email, Scope),
) -> Result<()> {
    mailing::mailer(app)?;
    let (id, now) = (&workspace.id, app.now());
    member::require_invitable(&list(app, id).await?, &address)?;
    let quotas = mail_quota::for_invitation(workspace, &address, now);
    mailing::take_quotas(app, &quotas).await?;
    let link = MailedLink::new(address.clone(), Purpose::Invitation { workspace: id.clone() }, "", now);
    mailing::send_link(app, base_url, &link, &quotas).await?;

    let invited_by = Some(inviter.id.clone());
    let invited =
        Member { id: KeyId(random_id("key")), address, scope, invited_by, invited_at: now, accepted_at: None };
    let attempt = |()| async {
        let (workspace, members) = read(app, id).await?;
        member::require_invitable(&members, &invited.address)?;
        Ok(outcome(app.store.invite_member(&workspace, &invited).await?))
    };
    app.store.retry((), attempt).await
}

/// The keys and apps that they made with more than the new scope end, or the member would keep it through them. So do
/// the notifications that they set up as an admin.
pub(super) async fn set_scope(
    app: &App,
    workspace: &WorkspaceId,
    asker: &Credential,
    id: &KeyId,
    scope: Scope,
) -> Result<()> {
    let attempt = |()| async {
        let (workspace, members) = read(app, workspace).await?;
        let member = member::find(&members, id)?;
        if scope != Scope::Admin {
            member::require_another_admin(&workspace, &members, member, asker)?;
        }
        Ok(outcome(app.store.save_member_scope(&workspace, &Member { scope, ..member.clone() }).await?))
    };
    app.store.retry((), attempt).await?;
    let in_use = std::slice::from_ref(&asker.id);
    if scope != Scope::Admin {
        outlets::end(app, workspace, &set_up_by(app, workspace, id, in_use).await?).await?;
    }
    let mut too_wide = made_by(app, workspace, id, in_use).await?;
    too_wide.retain(|made| made.scope > scope);
    keys::revoke_each(app, workspace, &too_wide).await.map(drop)
}

/// Also ends the keys, apps and notifications that they made, but for those in `keep`, and all mail to them.
pub(super) async fn remove(
    app: &App,
    workspace: &WorkspaceId,
    asker: &Credential,
    id: &KeyId,
    keep: &[KeyId],
) -> Result<()> {
    let attempt = |()| async {
        let (workspace, members) = read(app, workspace).await?;
        let member = member::find(&members, id)?;
        member::require_another_admin(&workspace, &members, member, asker)?;
        // What they made goes first, so that after an interruption the member is still listed, to be removed again.
        outlets::stop_mailing(app, &workspace.id, &member.address).await?;
        outlets::end(app, &workspace.id, &set_up_by(app, &workspace.id, id, keep).await?).await?;
        keys::revoke_each(app, &workspace.id, &made_by(app, &workspace.id, id, keep).await?).await?;
        let is_removed = app.store.remove_member(&workspace, member, app.now()).await?;
        Ok(Attempt::done_if(is_removed, member.clone(), "a busy workspace"))
    };
    let removed = app.store.retry((), attempt).await?;
    if removed.has_accepted() {
        // They may have made another key in the meantime, or been made a target.
        outlets::stop_mailing(app, workspace, &removed.address).await?;
        keys::revoke(app, workspace, id, keep).await?;
    }
    Ok(())
}

/// The live keys and apps that a member made, and what those made in turn, but for those in `keep`.
pub(super) async fn made_by(app: &App, workspace: &WorkspaceId, id: &KeyId, keep: &[KeyId]) -> Result<Vec<Credential>> {
    let all = app.store.credentials(workspace).await?;
    // Someone who has not accepted has no credential yet.
    Ok(Revocation::plan(&all, &[], id, keep, app.now()).map(|plan| plan.dependents).unwrap_or_default())
}

/// The targets and calendar addresses that a member set up, directly or through the keys in [`made_by`].
pub(super) async fn set_up_by(app: &App, workspace: &WorkspaceId, id: &KeyId, keep: &[KeyId]) -> Result<Vec<Outlet>> {
    let (all, outlets) = try_join(app.store.credentials(workspace), app.store.outlets(workspace)).await?;
    Ok(Revocation::plan(&all, &outlets, id, keep, app.now()).map(|plan| plan.outlets).unwrap_or_default())
}

/// The workspace is read first. A later change to a member raises its version, and so fails the commit.
async fn read(app: &App, id: &WorkspaceId) -> Result<(Workspace, Vec<Member>)> {
    let workspace = app.store.workspace(id).await?;
    Ok((workspace, list(app, id).await?))
}

fn outcome(is_saved: bool) -> Attempt<(), ()> {
    Attempt::done_if(is_saved, (), "a busy workspace")
}
