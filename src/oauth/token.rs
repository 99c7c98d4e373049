//! `POST /token`: a code or a refresh token in, new tokens out.

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde_json::json;

use super::{client_auth, reply};
use crate::accounts::connections;
use crate::domain::access::credential::Scope;
use crate::domain::access::oauth::code::Redemption;
use crate::domain::access::oauth::connection::Tokens;
use crate::domain::access::oauth::request::Parameters;
use crate::domain::access::oauth::{Refusal, scopes_within};
use crate::web::{Visit, body};

const CODE: &str = "authorization_code";
const REFRESH: &str = "refresh_token";
pub const GRANT_TYPES: [&str; 2] = [CODE, REFRESH];

pub async fn exchange(visit: Visit, headers: HeaderMap, body: Body) -> Response {
    answer(&visit, &headers, body).await.unwrap_or_else(|refusal| reply::refusal(&visit, refusal))
}

async fn answer(visit: &Visit, headers: &HeaderMap, body: Body) -> Result<Response, Refusal> {
    let form = Parameters::parse(&body::read(body).await?);
    form.check_resource(visit.base_url())?;
    let client_id = || {
        let id = client_auth::client_id(headers, &form)?;
        id.ok_or_else(|| Refusal::invalid_request("`client_id` is required."))
    };
    let tokens = match form.optional("grant_type")? {
        Some(CODE) => redeem(visit, &form, &client_id()?).await?,
        Some(REFRESH) => refresh(visit, &form, &client_id()?).await?,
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

async fn redeem(visit: &Visit, form: &Parameters, client_id: &str) -> Result<Tokens, Refusal> {
    let redemption = Redemption {
        client_id,
        redirect_uri: form.required("redirect_uri")?,
        verifier: form.required("code_verifier")?,
    };
    connections::redeem(&visit.app, visit.base_url(), form.required("code")?, &redemption).await
}

/// A `scope` in the form is ignored: it stays as the person set it, and the answer says so.
async fn refresh(visit: &Visit, form: &Parameters, client_id: &str) -> Result<Tokens, Refusal> {
    connections::refresh(&visit.app, visit.base_url(), form.required(REFRESH)?, client_id).await
}
