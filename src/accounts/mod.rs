//! Workspaces, projects, keys and packs: what operators and admins manage, from the command line or the console.

pub mod admin;

use chrono_tz::Tz;
use futures_util::future::try_join;

use crate::app::App;
use crate::domain::access::credential::{Credential, MAX_NAME, SECRET_WIDTH, Scope, Secret, Token};
use crate::domain::access::pack::{Grant, Pack};
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::amount::Amount;
use crate::domain::ids::{KeyId, ProjectId, RANDOM_WIDTH, WorkspaceId};
use crate::error::{Error, Result};
use crate::random;

const DEFAULT_MONTHLY_CAP_USD: Amount = Amount::TEN;

/// Who is behind a token.
#[derive(Clone, Debug)]
pub struct Identity {
    pub workspace: Workspace,
    pub credential: Credential,
}

#[derive(Clone, Debug)]
pub struct NewKey {
    pub name: String,
    pub scope: Scope,
    /// The slug or id of its default project.
    pub project: Option<String>,
    pub confined: bool,
}

fn random_id(prefix: &str) -> String {
    format!("{prefix}_{}", random::text(RANDOM_WIDTH))
}

impl App {
    /// Checks a token without counting a call.
    pub async fn identify(&self, token: &Token) -> Result<Identity> {
        let credential = self.store.credential(&token.workspace, &token.key);
        let (credential, workspace) = try_join(credential, self.store.find_workspace(&token.workspace)).await?;
        let credential =
            credential.filter(|it| it.accepts(&token.proof(), self.now())).ok_or_else(Error::unauthorized)?;
        Ok(Identity { workspace: Workspace::in_service(workspace)?, credential })
    }

    pub async fn create_workspace(&self, slug: &str, zone: Tz) -> Result<Workspace> {
        let workspace = self.new_workspace(slug, zone)?;
        self.store.create_workspace(&workspace).await?;
        Ok(workspace)
    }

    /// For an empty store. Of several processes that start together, one makes it and all get it.
    pub async fn first_workspace(&self, slug: &str, zone: Tz) -> Result<WorkspaceId> {
        self.store.create_first_workspace(&self.new_workspace(slug, zone)?).await
    }

    fn new_workspace(&self, slug: &str, zone: Tz) -> Result<Workspace> {
        let project = Project::new(ProjectId(random_id("prj")), slug, zone)?;
        Ok(Workspace::new(WorkspaceId(random_id("ws")), project, self.now()))
    }

    pub async fn create_project(&self, workspace: &WorkspaceId, slug: &str, zone: Tz) -> Result<Project> {
        let project = Project::new(ProjectId(random_id("prj")), slug, zone)?;
        self.store.update_workspace(workspace, |workspace| workspace.add_project(project.clone())).await?;
        Ok(project)
    }

    pub async fn update_project(
        &self,
        workspace: &WorkspaceId,
        name: &str,
        zone: Option<Tz>,
        make_default: bool,
    ) -> Result<Workspace> {
        let edit = |workspace: &mut Workspace| {
            let project = workspace.project_mut(name)?;
            project.timezone = zone.unwrap_or(project.timezone);
            if make_default {
                workspace.default_project = project.id.clone();
            }
            Ok(())
        };
        self.store.update_workspace(workspace, edit).await
    }

    /// The token is not stored, so this is the only time that it can be shown.
    pub async fn create_key(&self, workspace: &Workspace, new: NewKey) -> Result<Token> {
        let (mut credential, token) = self.new_credential(workspace, new)?;
        credential.secrets.insert(token.proof(), Secret::default());
        self.store.add_credential(&workspace.id, &credential).await?;
        Ok(token)
    }

    /// A credential with no secret yet, and a token that would address it.
    pub fn new_credential(&self, workspace: &Workspace, new: NewKey) -> Result<(Credential, Token)> {
        let name = new.name.trim().to_owned();
        if !(1..=MAX_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(Error::invalid_input("name", format!("must be one line of 1 to {MAX_NAME} characters")));
        }
        let project = new.project.map(|name| workspace.project(&name, None).map(|it| it.id.clone())).transpose()?;
        if new.confined && project.is_none() {
            return Err(Error::invalid_request("Name the project to confine the key to."));
        }
        let token = Token {
            workspace: workspace.id.clone(),
            project: project.clone().unwrap_or_else(|| workspace.default_project.clone()),
            key: KeyId(random_id("key")),
            secret: random::text(SECRET_WIDTH),
            audience: None,
        };
        let credential = Credential {
            id: token.key.clone(),
            name,
            scope: new.scope,
            project,
            confined: new.confined,
            created_at: self.now(),
            revoked_at: None,
            secrets: Default::default(),
            connection: None,
        };
        Ok((credential, token))
    }

    /// For the operator, who pays the upstream bill. With no cap given, an earlier one stays.
    pub async fn grant_pack(&self, workspace: &WorkspaceId, pack: Pack, cap: Option<Amount>) -> Result<Workspace> {
        let edit = |workspace: &mut Workspace| {
            let earlier = workspace.packs.get(&pack.optional()?).map(|grant| grant.monthly_cap_usd);
            let monthly_cap_usd = cap.or(earlier).unwrap_or(DEFAULT_MONTHLY_CAP_USD);
            workspace.packs.insert(pack, Grant { enabled: true, monthly_cap_usd });
            Ok(())
        };
        self.store.update_workspace(workspace, edit).await
    }

    /// For the operator: the workspace can't switch it on again.
    pub async fn withdraw_pack(&self, workspace: &WorkspaceId, pack: Pack) -> Result<Workspace> {
        let edit = |workspace: &mut Workspace| pack.optional().map(|pack| _ = workspace.packs.remove(&pack));
        self.store.update_workspace(workspace, edit).await
    }

    /// For the workspace's admin, within what was granted.
    pub async fn switch_pack(&self, workspace: &WorkspaceId, pack: Pack, enabled: bool) -> Result<Workspace> {
        let edit = |workspace: &mut Workspace| {
            let not_granted = || Error::forbidden("The operator has not granted this pack to the workspace.");
            workspace.packs.get_mut(&pack.optional()?).ok_or_else(not_granted)?.enabled = enabled;
            Ok(())
        };
        self.store.update_workspace(workspace, edit).await
    }
}
