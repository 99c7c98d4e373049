//! Making sure that every 5xx leaves a line in the log, under an id that its caller is given.

use std::panic::AssertUnwindSafe;

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::FutureExt;

use crate::error::Error;
use crate::random;
use crate::web::{Arrival, refusal};

pub async fn log_failures(mut request: Request, next: Next) -> Response {
    let id = settle_id(&mut request);
    // A 5xx comes only from a route of ours, so this part of the path is never a user's text.
    let route = request.uri().path().split('/').nth(1).unwrap_or_default().to_owned();
    let mut response = match AssertUnwindSafe(next.run(request)).catch_unwind().await {
        Ok(response) => response,
        Err(_) => refusal::json(Error::internal("a panic"), ""),
    };
    let status = response.status();
    if !status.is_server_error() {
        return response;
    }
    let error = response.extensions().get::<Error>();
    // A tool call logs its own failure, and then puts the request's id in the error.
    if !error.is_some_and(|error| error.details.contains_key("request_id")) {
        let code = error.map(|error| serde_json::json!(error.code)).unwrap_or_default();
        let code = code.as_str().unwrap_or("internal");
        let cause = error.and_then(|error| error.cause.as_deref());
        tracing::error!(request_id = id, route, status = status.as_u16(), code, cause, "request");
    }
    if let Ok(id) = HeaderValue::try_from(id) {
        response.headers_mut().insert("x-request-id", id);
    }
    response
}

/// The request's id. It gets one here unless Lambda gave it one, so that every line about it has the same.
fn settle_id(request: &mut Request) -> String {
    match request.extensions_mut().get_mut::<Arrival>() {
        Some(arrival) => arrival.request_id.get_or_insert_with(|| random::text(16)).clone(),
        None => String::new(),
    }
}
