//! The life of a connected app: a person allows it, it redeems its code, refreshes its tokens, and ends.

use futures_util::future::{try_join, try_join3};
use url::Url;

use super::Identity;
use super::keys::{NewKey, add_dependent, new_credential};
use crate::app::App;
use crate::domain::access::credential::{SECRET_WIDTH, Scope, Token};
use crate::domain::access::oauth::Refusal;
use crate::domain::access::oauth::client::Client;
use crate::domain::access::oauth::code::{self, Consent, Redemption};
use crate::domain::access::oauth::connection::{self, Age, OpenConnection, RefreshToken, Tokens};
use crate::domain::access::oauth::document::{self, ClientCopy, FetchFailure};
use crate::domain::access::oauth::request::{AuthorizationRequest, Callback};
use crate::domain::access::workspace::Workspace;
use crate::domain::digest;
use crate::domain::ids::WorkspaceId;
use crate::error::{Error, Result};
use crate::random;
use crate::store::Attempt;

/// An app's valid request to connect, and the signed-in person who is to answer it.
pub struct ConsentRequest {
    pub signer: Identity,
    pub client: Client,
    pub callback: Callback,
    pub authorization: AuthorizationRequest,
}

impl ConsentRequest {
    /// The widest scope that the app asked for and the person has.
    pub fn widest_scope(&self) -> Scope {
        self.authorization.scope.min(self.signer.credential.scope)
    }
}

/// The client that the document at `url` describes. A good document is copied for the workspace, and while the
/// document's host can't be reached, that copy or a built-in one stands in.
pub async fn described_client(
    app: &App,
    workspace: &WorkspaceId,
    url: &Url,
    fetched: Result<Vec<u8>, FetchFailure>,
) -> Result<Client, Refusal> {
    let stored = app.store.client_copy(workspace, url.as_str()).await?;
    match fetched {
        Ok(body) => {
            let client = document::client(url, &body)?;
            let copy = ClientCopy::of(&client);
            if stored.as_ref() != Some(&copy) {
                app.store.save_client_copy(workspace, &copy).await?;
            }
            Ok(client)
        }
        Err(failure @ FetchFailure::Unreachable(_)) => {
            let copy = stored.or_else(|| ClientCopy::well_known(url.as_str()));
            copy.ok_or_else(|| failure.refusal())?.client()
        }
        Err(failure) => Err(failure.refusal()),
    }
}

/// Stores the person's consent, and returns the code for the app to redeem.
pub async fn allow(app: &App, base_url: &str, request: &ConsentRequest, project: &str, scope: Scope) -> Result<Token> {
    let Identity { workspace, credential } = &request.signer;
    let project = workspace.project(project, credential.only_project())?;
    let widest = request.widest_scope();
    if scope > widest {
        return Err(Error::forbidden(format!("You can give this app the scope {} at most.", widest.name())));
    }
    let now = app.now();
    // Redeeming checks for room again, but only here can the person be told.
    app.store.require_room(&workspace.id, now).await?;
    let code = Token {
        workspace: workspace.id.clone(),
        project: project.id.clone(),
        key: credential.id.clone(),
        secret: random::text(SECRET_WIDTH),
        audience: Some(code::audience(base_url)),
    };
    let consent = Consent {
        client_id: request.client.id.clone(),
        client_name: request.client.name.clone(),
        redirect_uri: request.callback.uri.as_str().to_owned(),
        challenge: request.authorization.challenge.clone(),
        scope,
        expires: now + code::LIFETIME,
    };
    app.store.add_consent(&code, &consent, now).await?;
    Ok(code)
}

/// The app's credential is made only now, so a consent that no app comes for takes none of the workspace's places.
pub async fn redeem(app: &App, base_url: &str, code: &str, redemption: &Redemption<'_>) -> Result<Tokens, Refusal> {
    let store = &app.store;
    let code = Token::parse(code, Some(&code::audience(base_url))).ok_or_else(code::unknown)?;
    let signer = store.credential(&code.workspace, &code.key);
    let (consent, signer, workspace) =
        try_join3(store.consent(&code), signer, store.find_workspace(&code.workspace)).await?;
    let consent = consent.ok_or_else(code::unknown)?;
    consent.check(redemption, app.now())?;
    if signer.is_none_or(|signer| signer.revoked_at.is_some()) {
        return Err(Refusal::invalid_grant("The key that allowed this has been revoked."));
    }
    let workspace = Workspace::in_service(workspace)?;
    if !store.spend_consent(&code).await? {
        return Err(code::unknown());
    }
    let new = NewKey { name: consent.client_name, scope: consent.scope, project: Some(code.project.0), confined: true };
    let salt = random::text(digest::FULL);
    let (mut credential, root) = new_credential(app, &workspace, new)?;
    credential.made_by = Some(code.key);
    let opened = OpenConnection::begin(credential, root, redemption.client_id, salt, base_url);
    add_dependent(app, &workspace.id, opened.credential()).await?;
    Ok(opened.tokens(app.now()))
}

/// Exchanges a refresh token for the connection's next tokens.
pub async fn refresh(app: &App, base_url: &str, refresh_token: &str, client_id: &str) -> Result<Tokens, Refusal> {
    let token = RefreshToken::parse(refresh_token, base_url).ok_or_else(connection::unknown)?;
    let attempt = |()| async {
        let answer = try_refresh(app, base_url, &token, client_id).await.transpose();
        Ok(answer.map_or(Attempt::again("a busy connection"), Attempt::Done))
    };
    app.store.retry((), attempt).await?
}

/// `None` if another refresh changed the connection meanwhile.
async fn try_refresh(
    app: &App,
    base_url: &str,
    token: &RefreshToken,
    client_id: &str,
) -> Result<Option<Tokens>, Refusal> {
    let store = &app.store;
    let (id, key) = (&token.root.workspace, &token.root.key);
    let (credential, workspace) = try_join(store.credential(id, key), store.find_workspace(id)).await?;
    let now = app.now();
    let opened = credential.and_then(|credential| OpenConnection::open(credential, token, base_url, now));
    let opened = opened.ok_or_else(connection::unknown)?;
    if !opened.connection().is_with(client_id) {
        return Err(Refusal::invalid_grant("The refresh token was given to another client."));
    }
    Workspace::in_service(workspace)?;
    match opened.age(token, now) {
        Age::Current => {
            let rotated = opened.rotated(now);
            let is_saved = store.save_rotation(id, &rotated).await?;
            Ok(is_saved.then(|| rotated.tokens(now)))
        }
        Age::InGrace if opened.is_fresh(now) => Ok(Some(opened.tokens(now))),
        // A rotation would retire the refresh token of the window that came first, which has not used it yet.
        Age::InGrace => {
            let renewed = opened.renewed(now);
            let is_saved = store.save_renewal(id, &renewed).await?;
            Ok(is_saved.then(|| renewed.tokens(now)))
        }
        // Two parties hold this token, and there is no telling which of them is the thief.
        Age::Retired => {
            store.revoke_credential(id, key, now).await?;
            let reason = "The refresh token was used before, so the connection has been revoked. Connect again.";
            Err(Refusal::invalid_grant(reason))
        }
    }
}

/// Ends the connection that an access or refresh token belongs to.
/// A token that is no good is not an error, since the caller already has what it wanted.
pub async fn end(app: &App, base_url: &str, token: &str, client_id: Option<&str>) -> Result<(), Refusal> {
    let root = RefreshToken::parse(token, base_url).map(|token| token.root);
    let Some(token) = root.or_else(|| Token::parse(token, Some(base_url))) else { return Ok(()) };
    let Some(credential) = app.store.credential(&token.workspace, &token.key).await? else { return Ok(()) };
    let Some(connection) = &credential.connection else { return Ok(()) };
    if !credential.secrets.contains_key(&token.proof()) {
        return Ok(());
    }
    if client_id.is_some_and(|client_id| !connection.is_with(client_id)) {
        return Err(Refusal::invalid_grant("The token was given to another client."));
    }
    app.store.revoke_credential(&token.workspace, &token.key, app.now()).await?;
    Ok(())
}
