//! What a workspace's own admin may manage. One who is confined to a project sees and changes nothing outside it.

use std::time::Duration;

use chrono::TimeDelta;
use chrono_tz::Tz;
use futures_util::future::try_join;

use super::keys::{self, new_credential};
use super::notifications::Notifications;
use super::stripe::{self, StripeEdit, StripeStatus};
use super::{Identity, NewKey, create_project, deletion, identify, members, switch_pack, update_project};
use crate::app::App;
use crate::domain::access::credential::{Credential, Scope, Secret, Token, derived_secret};
use crate::domain::access::email::Email;
use crate::domain::access::member::{self, Member};
use crate::domain::access::pack::Pack;
use crate::domain::access::revocation::Revocation;
use crate::domain::access::workspace::{Project, Workspace, workspace_name};
use crate::domain::digest::digest;
use crate::domain::ids::{KeyId, ProjectId, RANDOM_WIDTH, WorkspaceId};
use crate::domain::notification::Outlet;
use crate::domain::text::folded;
use crate::error::{Code, Error, Result};

/// The second click of a double click gets the only answer that is seen, so it must show the key too.
const KEY_SHOWN_FOR: TimeDelta = TimeDelta::seconds(30);
/// How long a person waits for a deletion. A job does the rest.
const ERASING_TIME: Duration = Duration::from_secs(10);

pub struct Admin<'a> {
    app: &'a App,
    token: &'a Token,
    workspace: Workspace,
    credential: Credential,
}

impl<'a> Admin<'a> {
    pub async fn of(app: &'a App, token: &'a Token) -> Result<Self> {
        let Identity { workspace, credential } = identify(app, token).await?;
        if credential.scope < Scope::Admin {
            let has = credential.scope.name();
            return Err(Error::forbidden(format!("This needs the scope admin, and this credential has {has}.")));
        }
        Ok(Self { app, token, workspace, credential })
    }

    fn only(&self) -> Option<&ProjectId> {
        self.credential.only_project()
    }

    pub fn require_whole_workspace(&self) -> Result<()> {
        if self.only().is_some() {
            return Err(Error::forbidden("This concerns the whole workspace, and this credential has one project."));
        }
        Ok(())
    }

    pub fn project(&self, name: Option<&str>) -> Result<&Project> {
        self.workspace.project_for(Some(&self.credential), name)
    }

    /// It is no error if a project with this slug and zone exists already, as after a double click.
    pub async fn create_project(&self, slug: &str, zone: Tz) -> Result<()> {
        self.require_whole_workspace()?;
        let Err(error) = create_project(self.app, &self.workspace.id, slug, zone).await else { return Ok(()) };
        let workspace = self.app.store.workspace(&self.workspace.id).await?;
        let is_there_already = workspace.project(slug, None).is_ok_and(|project| project.timezone == zone);
        if is_there_already { Ok(()) } else { Err(error) }
    }

    pub async fn set_zone(&self, project: &Project, zone: Tz) -> Result<()> {
        update_project(self.app, &self.workspace.id, &project.id.0, Some(zone), false).await.map(drop)
    }

    pub async fn make_default(&self, project: &Project) -> Result<()> {
        self.require_whole_workspace()?;
        update_project(self.app, &self.workspace.id, &project.id.0, None, true).await.map(drop)
    }

    pub async fn rename_workspace(&self, name: &str) -> Result<()> {
        self.require_whole_workspace()?;
        let name = workspace_name(name)?;
        let rename = |workspace: &mut Workspace| {
            workspace.name = Some(name.clone());
            Ok(())
        };
        self.app.store.update_workspace(&self.workspace.id, rename).await.map(drop)
    }

    /// `typed` must be its slug. `successor` becomes the default project, if this one is. Returns the default.
    pub async fn delete_project(&self, project: &Project, typed: &str, successor: Option<&str>) -> Result<Project> {
        self.require_whole_workspace()?;
        require_typed(&project.slug, typed)?;
        let marked = deletion::mark_project(self.app, &self.workspace.id, &project.id.0, successor).await?;
        self.begin_erasing(&marked).await;
        marked.project(&marked.default_project.0, None).cloned()
    }

    /// `typed` must be its title. Two workspaces can share one, so `id` says which the person was asked about.
    pub async fn delete_workspace(&self, id: &WorkspaceId, typed: &str) -> Result<()> {
        self.require_whole_workspace()?;
        if *id != self.workspace.id {
            return Err(Error::invalid_request("You have signed in to another workspace since. Nothing was deleted."));
        }
        require_typed(self.workspace.title(), typed)?;
        self.begin_erasing(&deletion::mark_workspace(self.app, &self.workspace.id).await?).await;
        Ok(())
    }

    /// The deletion holds by now, and its job will finish it, so a failure here is not the person's concern.
    async fn begin_erasing(&self, marked: &Workspace) {
        if let Err(error) = deletion::erase(self.app, marked, ERASING_TIME).await {
            tracing::warn!(workspace = marked.id.0, cause = error.cause, "a deletion was left to its job");
        }
    }

    /// The oldest first, with those who are only invited.
    pub async fn members(&self) -> Result<Vec<Member>> {
        self.require_whole_workspace()?;
        members::list(self.app, &self.workspace.id).await
    }

    /// Returns a member, and the keys and apps that removing the member would revoke.
    pub async fn member(&self, id: &KeyId) -> Result<(Member, Vec<Credential>)> {
        let member = member::find(&self.members().await?, id)?.clone();
        let in_use = std::slice::from_ref(&self.credential.id);
        Ok((member, members::made_by(self.app, &self.workspace.id, id, in_use).await?))
    }

    /// The targets and calendar addresses that would end with a member, since they set them up.
    pub async fn outlets_of_member(&self, id: &KeyId) -> Result<Vec<Outlet>> {
        self.require_whole_workspace()?;
        members::set_up_by(self.app, &self.workspace.id, id, std::slice::from_ref(&self.credential.id)).await
    }

    pub async fn invite(&self, base_url: &str, address: Email, scope: Scope) -> Result<()> {
        self.require_whole_workspace()?;
        members::invite(self.app, base_url, &self.workspace, &self.credential, (address, scope)).await
    }

    pub async fn set_member_scope(&self, id: &KeyId, scope: Scope) -> Result<()> {
        self.require_whole_workspace()?;
        members::set_scope(self.app, &self.workspace.id, &self.credential, id, scope).await
    }

    /// `keep` are keys and apps of theirs that go on working. The admin's own credential is always among them.
    pub async fn remove_member(&self, id: &KeyId, mut keep: Vec<KeyId>) -> Result<()> {
        self.require_whole_workspace()?;
        keep.push(self.credential.id.clone());
        members::remove(self.app, &self.workspace.id, &self.credential, id, &keep).await
    }

    pub async fn switch_pack(&self, pack: Pack, enabled: bool) -> Result<()> {
        self.require_whole_workspace()?;
        switch_pack(self.app, &self.workspace.id, pack, enabled).await.map(drop)
    }

    /// The notifications of the project with this name, or of the admin's default project.
    pub fn notifications(&self, project: Option<&str>) -> Result<Notifications<'_>> {
        let project = self.project(project)?;
        Ok(Notifications { app: self.app, workspace: &self.workspace.id, project, admin: Some(&self.credential) })
    }

    pub async fn stripe(&self, project: &Project, base_url: &str) -> Result<StripeStatus> {
        stripe::status(self.app, &self.workspace.id, &project.id, base_url).await
    }

    pub async fn connect_stripe(&self, project: &Project, edit: StripeEdit) -> Result<()> {
        stripe::connect(self.app, &self.workspace.id, &project.id, edit).await
    }

    pub async fn disconnect_stripe(&self, project: &Project) -> Result<()> {
        stripe::disconnect(self.app, &self.workspace.id, &project.id).await
    }

    /// The oldest first, revoked ones too.
    pub async fn credentials(&self) -> Result<Vec<Credential>> {
        let mut credentials = self.app.store.credentials(&self.workspace.id).await?;
        credentials.retain(|other| self.only().is_none_or(|only| other.only_project() == Some(only)));
        Ok(credentials)
    }

    /// What [`Admin::revoke`] would do if nothing else were kept.
    pub async fn plan_revocation(&self, id: &KeyId) -> Result<Revocation> {
        let in_use = std::slice::from_ref(&self.credential.id);
        let (credentials, outlets) = try_join(self.credentials(), self.app.store.outlets(&self.workspace.id)).await?;
        Revocation::plan(&credentials, &outlets, id, in_use, self.app.now())
    }

    /// The admin's own credential is always kept, unless it is the very one to revoke.
    pub async fn revoke(&self, id: &KeyId, mut keep: Vec<KeyId>) -> Result<()> {
        // This refuses a credential outside the admin's project. What one inside it made is inside it too.
        self.plan_revocation(id).await?;
        keep.push(self.credential.id.clone());
        keys::revoke(self.app, &self.workspace.id, id, &keep).await.map(drop)
    }

    /// Calls with one `idempotency_key` make one key. `None` if it was made too long ago to be shown again.
    pub async fn create_key(&self, new: NewKey, idempotency_key: &str) -> Result<Option<Token>> {
        let project = new.project.as_deref().map(|name| self.project(Some(name))).transpose()?;
        if self.only().is_some() && !(new.confined && project.is_some()) {
            return Err(Error::forbidden("A confined credential can make only keys that are confined to its project."));
        }
        let (mut credential, mut token) = new_credential(self.app, &self.workspace, new)?;
        // The secret comes of the caller's own, which is stored nowhere, so no one else can work it out.
        token.secret = derived_secret(&self.token.secret, &[idempotency_key]);
        token.key = KeyId(format!("key_{}", digest(&[&self.credential.id.0, idempotency_key], RANDOM_WIDTH)));
        credential.id = token.key.clone();
        credential.made_by = Some(self.credential.id.clone());
        credential.secrets.insert(token.proof(), Secret::default());
        let Some(made) = self.app.store.credential(&self.workspace.id, &token.key).await? else {
            keys::add_dependent(self.app, &self.workspace.id, &credential).await?;
            return Ok(Some(token));
        };
        let now = self.app.now();
        Ok((made.accepts(&token.proof(), now) && now - made.created_at < KEY_SHOWN_FOR).then_some(token))
    }
}

fn require_typed(name: &str, typed: &str) -> Result<()> {
    // One keyboard curls the quotes that another types straight.
    let plain = |text: &str| folded(text).replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace(['–', '—'], "-");
    if plain(typed) == plain(name) {
        return Ok(());
    }
    let message = "That is not the name that is asked for, so nothing was deleted.";
    Err(Error::new(400, Code::InvalidInput, message).with("field", "confirm"))
}
