//! Finding out who is behind a token, without counting a call.

use futures_util::future::try_join;

use super::seen_tokens;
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
    if seen_tokens::was_refused(app, token) {
        return Ok(None);
    }
    let credential = app.store.credential(&token.workspace, &token.key);
    let workspace = app.store.find_workspace(&token.workspace);
    let (credential, workspace) = try_join(credential, workspace).await?;
    let Some(credential) = credential.filter(|credential| credential.accepts(&token.proof(), app.now())) else {
        seen_tokens::note_refused(app, token);
        return Ok(None);
    };
    let workspace = Workspace::in_service(workspace)?;
    seen_tokens::note_good(app, token);
    Ok(Some(Identity { workspace, credential }))
}
