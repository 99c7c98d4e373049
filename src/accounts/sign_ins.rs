//! Opening and closing the console's sessions, and making its one-time links.

use chrono::TimeDelta;

use super::identity::find_identity;
use super::keys::{NewKey, new_credential};
use crate::app::App;
use crate::domain::access::credential::{Credential, SECRET_WIDTH, Scope, Secret, Token};
use crate::domain::access::sign_in::{LINK, LINK_LIFE, LINKS_NAME, SESSION, SESSION_LIFE, is_for_links, surplus};
use crate::domain::access::workspace::Workspace;
use crate::error::{Error, Result};
use crate::random;

/// Opens a session with an API key, or with the code of a one-time link, which it uses up.
/// `None` if the key or the code is no good.
///
/// `earlier` is the session that the browser has now. It is closed, since the new cookie will replace it, and nobody
/// could then sign out of it.
pub async fn open(app: &App, key_or_code: &str, earlier: Option<&Token>) -> Result<Option<Token>> {
    let shown = Token::parse(key_or_code, None).or_else(|| Token::parse(key_or_code, Some(LINK)));
    let Some(shown) = shown else { return Ok(None) };
    let Some(identity) = find_identity(app, &shown).await? else { return Ok(None) };
    replace(app, earlier, token(&identity.workspace, &identity.credential, SESSION), Some(&shown)).await
}

/// Opens a session for someone who has proved who they are in another way. `None` if the credential is revoked.
pub(super) async fn open_for(
    app: &App,
    workspace: &Workspace,
    credential: &Credential,
    earlier: Option<&Token>,
) -> Result<Option<Token>> {
    replace(app, earlier, token(workspace, credential, SESSION), None).await
}

async fn replace(app: &App, earlier: Option<&Token>, session: Token, shown: Option<&Token>) -> Result<Option<Token>> {
    if let Some(earlier) = earlier {
        close(app, earlier).await?;
    }
    let is_stored = store_secret(app, &session, SESSION_LIFE, shown).await?;
    Ok(is_stored.then_some(session))
}

pub async fn close(app: &App, session: &Token) -> Result<()> {
    let proof = session.proof();
    let ended = std::slice::from_ref(&proof);
    app.store.change_secrets((&session.workspace, &session.key), Some(&proof), &[], ended).await.map(drop)
}

/// The code for an operator's one-time link. All of a workspace's links share one admin credential, which has no key.
pub async fn one_time_code(app: &App, workspace: &Workspace) -> Result<String> {
    let credential = match app.store.credentials(&workspace.id).await?.into_iter().find(is_for_links) {
        Some(credential) => credential,
        None => {
            let new = NewKey { name: LINKS_NAME.into(), scope: Scope::Admin, project: None, confined: false };
            let (credential, _) = new_credential(app, workspace, new)?;
            app.store.add_credential(&workspace.id, &credential).await?;
            credential
        }
    };
    let link = token(workspace, &credential, LINK);
    if !store_secret(app, &link, LINK_LIFE, None).await? {
        return Err(Error::unauthorized());
    }
    Ok(link.reveal())
}

fn token(workspace: &Workspace, credential: &Credential, audience: &str) -> Token {
    Token {
        workspace: workspace.id.clone(),
        project: workspace.default_for(Some(credential)).clone(),
        key: credential.id.clone(),
        secret: random::text(SECRET_WIDTH),
        audience: Some(audience.into()),
    }
}

/// Stores `new` on condition that the secret `shown` is still good, and then drops the secrets that there is no room
/// for.
/// False if the credential was revoked, or what was shown was used up, in the meantime.
async fn store_secret(app: &App, new: &Token, life: TimeDelta, shown: Option<&Token>) -> Result<bool> {
    let owner = (&new.workspace, &new.key);
    let proof = new.proof();
    let now = app.now();
    let added = [(proof.clone(), Secret { expires_at: Some(now + life) })];
    let used_up: Vec<_> = shown.filter(|shown| shown.audience.is_some()).map(Token::proof).into_iter().collect();
    let changed = app.store.change_secrets(owner, shown.map(Token::proof).as_deref(), &added, &used_up).await?;
    let Some(credential) = changed else { return Ok(false) };
    let surplus = surplus(&credential, &proof, now);
    if !surplus.is_empty() {
        app.store.change_secrets(owner, None, &[], &surplus).await?;
    }
    Ok(true)
}
