//! An error as the HTTP response that a program gets. People get [`shell::refusal`](super::shell::refusal).

use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

use crate::error::{Code, Error};

pub fn json(error: Error, base_url: &str) -> Response {
    let mut headers = HeaderMap::new();
    if error.code == Code::Unauthorized {
        // This header is how an MCP client finds our OAuth server.
        let challenge = format!("Bearer resource_metadata=\"{base_url}/.well-known/oauth-protected-resource\"");
        if let Ok(challenge) = challenge.try_into() {
            headers.insert(WWW_AUTHENTICATE, challenge);
        }
    }
    if let Some(seconds) = error.details.get("retry_after_seconds").and_then(|seconds| seconds.as_u64()) {
        headers.insert(RETRY_AFTER, HeaderValue::from(seconds));
    }
    respond(&error, (headers, Json(&error)))
}

/// `body` with the error's status. The error itself rides along unseen, for the server to log if it is a 5xx.
pub fn respond(error: &Error, body: impl IntoResponse) -> Response {
    let status = StatusCode::from_u16(error.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, Extension(error.clone()), body).into_response()
}
