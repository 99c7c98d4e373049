//! Making, listing and revoking credentials.

use super::random_id;
use crate::app::App;
use crate::domain::access::credential::{Credential, MAX_NAME, SECRET_WIDTH, Scope, Secret, Token};
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::{KeyId, WorkspaceId};
use crate::error::{Error, Result};
use crate::random;

#[derive(Clone, Debug)]
pub struct NewKey {
    pub name: String,
    pub scope: Scope,
    /// The slug or id of its default project.
    pub project: Option<String>,
    pub confined: bool,
}

/// The token is not stored, so this is the only time that it can be shown.
pub async fn create_key(app: &App, workspace: &Workspace, new: NewKey) -> Result<Token> {
    let (mut credential, token) = new_credential(app, workspace, new)?;
    credential.secrets.insert(token.proof(), Secret::default());
    app.store.add_credential(&workspace.id, &credential).await?;
    Ok(token)
}

/// A credential with no secret yet, and a token that would address it.
pub(super) fn new_credential(app: &App, workspace: &Workspace, new: NewKey) -> Result<(Credential, Token)> {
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
        created_at: app.now(),
        revoked_at: None,
        secrets: Default::default(),
        connection: None,
    };
    Ok((credential, token))
}

/// The oldest first, revoked ones too.
pub async fn credentials(app: &App, workspace: &WorkspaceId) -> Result<Vec<Credential>> {
    app.store.credentials(workspace).await
}

pub async fn revoke(app: &App, workspace: &WorkspaceId, id: &KeyId) -> Result<Credential> {
    app.store.revoke_credential(workspace, id, app.now()).await
}
