//! What every route needs to know about a request, and how it refuses one.

use std::sync::Arc;

use axum::Json;
use axum::extract::FromRequestParts;
use axum::http::header::{AUTHORIZATION, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};

use crate::app::App;
use crate::calls::{Caller, Request};
use crate::domain::access::credential::Token;
use crate::error::{Code, Error};

/// What the gateway or the listener says about a request. A caller can set none of it.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// Used unless a public URL is set.
    pub base_url: String,
    pub request_id: Option<String>,
}

#[derive(Clone)]
pub struct Visit {
    pub app: Arc<App>,
    /// With the caller that the `Authorization` header names, not yet checked.
    pub request: Request,
}

impl FromRequestParts<Arc<App>> for Visit {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, StatusCode> {
        let arrival: &Arrival = parts.extensions.get().ok_or(StatusCode::INTERNAL_SERVER_ERROR)?;
        let base_url = app.settings.public_url.as_ref().unwrap_or(&arrival.base_url);
        let mut request =
            Request::new(bearer(&parts.headers, base_url).map_or(Caller::Nobody, Caller::Token), base_url);
        request.id = arrival.request_id.clone().unwrap_or(request.id);
        request.project = header(&parts.headers, "x-growthlog-project");
        request.idempotency_key = header(&parts.headers, "idempotency-key");
        Ok(Self { app: app.clone(), request })
    }
}

impl Visit {
    pub fn base_url(&self) -> &str {
        &self.request.base_url
    }

    pub fn refusal(&self, error: Error) -> Response {
        let mut headers = HeaderMap::new();
        let challenge =
            format!("Bearer resource_metadata=\"{}/.well-known/oauth-protected-resource\"", self.base_url());
        if let (Code::Unauthorized, Ok(challenge)) = (error.code, challenge.try_into()) {
            headers.insert(WWW_AUTHENTICATE, challenge);
        }
        if let Some(seconds) = error.details.get("retry_after_seconds").and_then(|seconds| seconds.as_u64()) {
            headers.insert(RETRY_AFTER, HeaderValue::from(seconds));
        }
        let status = StatusCode::from_u16(error.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, headers, Json(error)).into_response()
    }
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = String::from_utf8_lossy(headers.get(name)?.as_bytes().trim_ascii());
    (!value.is_empty()).then(|| value.into_owned())
}

/// A key, or an access token that was issued for this server.
fn bearer(headers: &HeaderMap, base_url: &str) -> Option<Token> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.trim().split_once(' ')?;
    Token::parse(token, None)
        .or_else(|| Token::parse(token, Some(base_url)))
        .filter(|_| scheme.eq_ignore_ascii_case("bearer"))
}
