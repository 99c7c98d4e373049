//! Being signed in. A session is one more expiring secret on the credential's own item: the cookie is not the key,
//! checking it costs no round trip of its own, and it ends when the key is revoked.

use std::cmp::Reverse;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use chrono::TimeDelta;

use super::{HOME, cookies, sign_in};
use crate::accounts::NewKey;
use crate::app::App;
use crate::calls::Caller;
use crate::domain::access::credential::{Credential, SECRET_WIDTH, Scope, Secret, Token};
use crate::domain::access::workspace::Workspace;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::http::Visit;
use crate::random;

const COOKIE: &str = "growthlog";
/// The audiences of the two kinds of token.
const SESSION: &str = "console";
const LINK: &str = "console link";
const SESSION_LIFE: TimeDelta = TimeDelta::days(14);
pub const LINK_LIFE: TimeDelta = TimeDelta::minutes(10);
/// Sessions and links together. More would take the credential's item past 1 KB, and double the cost of its meter.
const MAX_KEPT: usize = 5;
const OPERATOR_NAME: &str = "console";

/// A request with a session's cookie; one without is sent to sign in. The token is not yet checked: a tool call or
/// `App::identify` does that, and on `unauthorized` the answer is [`sign_in::redirect`].
pub struct SignedIn {
    /// With the session as its caller.
    pub visit: Visit,
    pub token: Token,
}

impl FromRequestParts<Arc<App>> for SignedIn {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let mut visit = Visit::from_request_parts(parts, app).await.map_err(IntoResponse::into_response)?;
        let page = parts.uri.path_and_query().filter(|_| parts.method == Method::GET);
        let to_sign_in = || sign_in::redirect(page.map_or(HOME, |page| page.as_str()));
        let cookie = cookies::get(&parts.headers, COOKIE, visit.base_url());
        let token = cookie.and_then(|cookie| Token::parse(&cookie, Some(SESSION))).ok_or_else(to_sign_in)?;
        visit.request.caller = Caller::Token(token.clone());
        Ok(Self { visit, token })
    }
}

/// The `Set-Cookie` that holds a session, or with none takes it away.
pub(super) fn cookie(session: Option<&Token>, base_url: &str) -> String {
    let life = session.map_or(TimeDelta::zero(), |_| SESSION_LIFE);
    cookies::set(COOKIE, &session.map(Token::reveal).unwrap_or_default(), life, base_url)
}

/// Opens a session with a key, or with the code of a one-time link, which it uses up.
pub(super) async fn open(app: &App, key_or_code: &str) -> Result<Token> {
    let shown = Token::parse(key_or_code, None).or_else(|| Token::parse(key_or_code, Some(LINK)));
    let shown = shown.ok_or_else(Error::unauthorized)?;
    let identity = app.identify(&shown).await?;
    let session = token(&identity.workspace, &identity.credential, SESSION);
    keep(app, &session, SESSION_LIFE, Some(&shown)).await?;
    Ok(session)
}

pub(super) async fn close(app: &App, session: &Token) -> Result<()> {
    let proof = session.proof();
    let ended = std::slice::from_ref(&proof);
    app.store.change_secrets((&session.workspace, &session.key), Some(&proof), &[], ended).await.map(drop)
}

/// The code for an operator's one-time link. All of a workspace's links share one admin credential, which has no key.
pub async fn one_time_code(app: &App, workspace: &Workspace) -> Result<String> {
    let credential = match app.store.credentials(&workspace.id).await?.into_iter().find(is_for_links) {
        Some(credential) => credential,
        None => {
            let new = NewKey { name: OPERATOR_NAME.into(), scope: Scope::Admin, project: None, confined: false };
            let (credential, _) = app.new_credential(workspace, new)?;
            app.store.add_credential(&workspace.id, &credential).await?;
            credential
        }
    };
    let link = token(workspace, &credential, LINK);
    keep(app, &link, LINK_LIFE, None).await?;
    Ok(link.reveal())
}

/// Anyone may name a key or an app "console", but a key has a lasting secret, and an app is never an admin.
pub(super) fn is_for_links(credential: &Credential) -> bool {
    let has_key = credential.secrets.values().any(|secret| secret.expires_at.is_none());
    credential.name == OPERATOR_NAME && credential.scope == Scope::Admin && credential.revoked_at.is_none() && !has_key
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

/// Stores `new`, on the strength of what was `shown`, and then lets go of what there is no room for.
async fn keep(app: &App, new: &Token, life: TimeDelta, shown: Option<&Token>) -> Result<()> {
    let (owner, proof, now) = ((&new.workspace, &new.key), new.proof(), app.now());
    let added = [(proof.clone(), Secret { expires_at: Some(now + life) })];
    let used_up: Vec<_> = shown.filter(|shown| shown.audience.is_some()).map(Token::proof).into_iter().collect();
    let changed = app.store.change_secrets(owner, shown.map(Token::proof).as_deref(), &added, &used_up).await?;
    let surplus = surplus(&changed.ok_or_else(Error::unauthorized)?, &proof, now);
    if !surplus.is_empty() {
        app.store.change_secrets(owner, None, &[], &surplus).await?;
    }
    Ok(())
}

/// The secrets that have expired, and past the bound those that will expire first.
fn surplus(credential: &Credential, newest: &str, now: Time) -> Vec<String> {
    let others = credential.secrets.iter().filter(|(proof, _)| *proof != newest);
    let mut others: Vec<_> = others.filter_map(|(proof, secret)| Some((secret.expires_at?, proof))).collect();
    others.sort_by_key(|&other| Reverse(other));
    let kept = others.iter().take(MAX_KEPT - 1).take_while(|(expiry, _)| now < *expiry).count();
    others[kept..].iter().map(|(_, proof)| (*proof).clone()).collect()
}
