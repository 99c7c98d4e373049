//! Finding out who is behind a token, without counting a call.

use futures_util::future::try_join;

use crate::app::App;
use crate::domain::access::credential::{Credential, Token};
use crate::domain::access::workspace::Workspace;
use crate::error::{Error, Result};

/// Who is behind a token.
#[derive(Clone, Debug)]
pub struct Identity {
    pub workspace: Workspace,
    pub credential: Credential,
}

pub async fn identify(app: &App, token: &Token) -> Result<Identity> {
    find_identity(app, token).await?.ok_or_else(Error::unauthorized)
}

/// `None` if the token is no good. A good token of a suspended workspace is an error, which says so.
pub(super) async fn find_identity(app: &App, token: &Token) -> Result<Option<Identity>> {
    let credential = app.store.credential(&token.workspace, &token.key);
    let workspace = app.store.find_workspace(&token.workspace);
    let (Some(credential), Some(workspace)) = try_join(credential, workspace).await? else { return Ok(None) };
    if !credential.accepts(&token.proof(), app.now()) {
        return Ok(None);
    }
    Ok(Some(Identity { workspace: Workspace::in_service(Some(workspace))?, credential }))
}
