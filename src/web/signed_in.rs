//! The cookie of a person who has signed in.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::CACHE_CONTROL;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use chrono::TimeDelta;

use super::{Visit, address, cookies};
use crate::app::App;
use crate::calls::Caller;
use crate::domain::access::credential::Token;
use crate::domain::access::sign_in::{SESSION, SESSION_LIFE};

const COOKIE: &str = "growthlog";

/// A request with a session's cookie. A request without one is sent to sign in.
///
/// The token has not been checked yet. A tool call or `accounts::identify` does that, and if either says
/// `unauthorized`, the route answers with [`to_sign_in`].
pub struct SignedIn {
    /// Its caller is the session.
    pub visit: Visit,
    pub token: Token,
}

impl FromRequestParts<Arc<App>> for SignedIn {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let mut visit = Visit::from_request_parts(parts, app).await.map_err(IntoResponse::into_response)?;
        let Some(token) = session(&parts.headers, visit.base_url()) else {
            // Forms post to their own page's address, so it is the page to come back to. Only signing out has no page.
            let page = parts.uri.path_and_query().filter(|page| page.path() != address::SIGN_OUT);
            return Err(to_sign_in(page.map_or(address::HOME, |page| page.as_str())));
        };
        visit.request.caller = Caller::Token(token.clone());
        Ok(Self { visit, token })
    }
}

/// The session that the request's cookie claims.
pub fn session(headers: &HeaderMap, base_url: &str) -> Option<Token> {
    let cookie = cookies::get(headers, COOKIE, base_url)?;
    Token::parse(&cookie, Some(SESSION))
}

/// The `Set-Cookie` value that gives a browser its session.
pub fn cookie(session: &Token, base_url: &str) -> String {
    cookies::set(COOKIE, &session.reveal(), SESSION_LIFE, base_url)
}

/// The `Set-Cookie` value that takes the session away.
pub fn ended_cookie(base_url: &str) -> String {
    cookies::set(COOKIE, "", TimeDelta::zero(), base_url)
}

/// A redirect to the sign-in page, which then leads to `next`: a path and query under `/console` or `/authorize`.
pub fn to_sign_in(next: &str) -> Response {
    ([(CACHE_CONTROL, "no-store")], Redirect::to(&address::sign_in("", next))).into_response()
}
