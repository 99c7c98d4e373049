//! `POST /token`: a code or a refresh token in, new tokens out.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use futures_util::future::{try_join, try_join3};
use serde_json::json;

use super::reply;
use crate::accounts::NewKey;
use crate::domain::access::credential::{Scope, Token};
use crate::domain::access::oauth::code::{self, Claim};
use crate::domain::access::oauth::connection::{self, Age, Grant, RefreshToken, Tokens};
use crate::domain::access::oauth::request::Parameters;
use crate::domain::access::oauth::{Refusal, scopes_within};
use crate::domain::access::workspace::Workspace;
use crate::domain::digest;
use crate::http::{Visit, body};
use crate::random;

const CODE: &str = "authorization_code";
const REFRESH: &str = "refresh_token";
pub const GRANT_TYPES: [&str; 2] = [CODE, REFRESH];

pub async fn exchange(visit: Visit, body: Body) -> Response {
    answer(&visit, body).await.unwrap_or_else(|refusal| reply::refusal(&visit, refusal))
}

async fn answer(visit: &Visit, body: Body) -> Result<Response, Refusal> {
    let form = Parameters::parse(&body::read(body).await?);
    form.check_resource(visit.base_url())?;
    let tokens = match form.optional("grant_type")? {
        Some(CODE) => redeem(visit, &form).await?,
        Some(REFRESH) => refresh(visit, &form).await?,
        Some(_) => {
            return Err(Refusal::new("unsupported_grant_type", format!("`grant_type` must be {CODE} or {REFRESH}.")));
        }
        None => return Err(Refusal::invalid_request("`grant_type` is required, in a URL-encoded form.")),
    };
    let answer = json!({
        "access_token": tokens.access,
        "token_type": "Bearer",
        "expires_in": tokens.expires_in,
        "refresh_token": tokens.refresh,
        "scope": scopes_within(tokens.scope).map(Scope::name).collect::<Vec<_>>().join(" "),
    });
    Ok(reply::json(StatusCode::OK, answer))
}

/// The credential is made only now, so a consent that no client comes for takes none of the workspace's places.
async fn redeem(visit: &Visit, form: &Parameters) -> Result<Tokens, Refusal> {
    let (app, store) = (&visit.app, &visit.app.store);
    let claim = Claim {
        client_id: form.required("client_id")?,
        redirect_uri: form.required("redirect_uri")?,
        verifier: form.required("code_verifier")?,
    };
    let code =
        Token::parse(form.required("code")?, Some(&code::audience(visit.base_url()))).ok_or_else(code::unknown)?;
    let signer = store.credential(&code.workspace, &code.key);
    let (consent, signer, workspace) =
        try_join3(store.consent(&code), signer, store.find_workspace(&code.workspace)).await?;
    let consent = consent.ok_or_else(code::unknown)?;
    consent.check(&claim, app.now())?;
    if signer.is_none_or(|signer| signer.revoked_at.is_some()) {
        return Err(Refusal::invalid_grant("The key that allowed this has been revoked."));
    }
    let workspace = Workspace::in_service(workspace)?;
    if !store.spend_consent(&code).await? {
        return Err(code::unknown());
    }
    let new = NewKey { name: consent.client_name, scope: consent.scope, project: Some(code.project.0), confined: true };
    let salt = random::text(digest::FULL);
    let grant = Grant::begin(app.new_credential(&workspace, new)?, claim.client_id, salt, visit.base_url());
    store.add_credential(&workspace.id, grant.credential()).await?;
    Ok(grant.tokens(app.now()))
}

/// A `scope` in the form is ignored: it stays as the person set it, and the answer says so.
async fn refresh(visit: &Visit, form: &Parameters) -> Result<Tokens, Refusal> {
    let (store, client_id) = (&visit.app.store, form.required("client_id")?);
    let token = RefreshToken::parse(form.required(REFRESH)?, visit.base_url()).ok_or_else(connection::unknown)?;
    let (id, key) = (&token.root.workspace, &token.root.key);
    let mut backoff = store.backoff();
    loop {
        let (credential, workspace) = try_join(store.credential(id, key), store.find_workspace(id)).await?;
        let now = visit.app.now();
        let grant = credential.and_then(|credential| Grant::open(credential, &token, visit.base_url(), now));
        let grant = grant.ok_or_else(connection::unknown)?;
        if !grant.connection().is_with(client_id) {
            return Err(Refusal::invalid_grant("The refresh token was given to another client."));
        }
        Workspace::in_service(workspace)?;
        match grant.age(&token, now) {
            Age::Current => {
                let grant = grant.rotated(now);
                if store.save_rotation(id, &grant).await? {
                    return Ok(grant.tokens(now));
                }
                backoff.pause("a busy connection").await?;
            }
            Age::InGrace => return Ok(grant.tokens(now)),
            // There is no telling which of the two who used it is the thief.
            Age::Retired => {
                store.revoke_credential(id, key, now).await?;
                let reason = "The refresh token was used before, so the connection has been revoked. Connect again.";
                return Err(Refusal::invalid_grant(reason));
            }
        }
    }
}
