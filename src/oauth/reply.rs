//! How the endpoints that programs call answer.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, WWW_AUTHENTICATE};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::domain::access::oauth::{INVALID_CLIENT, Refusal};
use crate::web::{self, Visit};

pub fn json(status: StatusCode, body: Value) -> Response {
    (status, [(CACHE_CONTROL, "no-store")], Json(body)).into_response()
}

pub fn refusal(visit: &Visit, refusal: Refusal) -> Response {
    log(visit, &refusal);
    let body = json!({ "error": refusal.error, "error_description": refusal.description });
    if refusal.error == INVALID_CLIENT {
        let challenge = [(WWW_AUTHENTICATE, "Basic realm=\"growthlog\"")];
        return (challenge, json(StatusCode::UNAUTHORIZED, body)).into_response();
    }
    with_status(&refusal, json(StatusCode::BAD_REQUEST, body))
}

/// `response` with the status 400, or with that of the fault on our side.
pub fn with_status(refusal: &Refusal, response: Response) -> Response {
    match &refusal.fault {
        Some(fault) => web::refusal::respond(fault, response),
        None => (StatusCode::BAD_REQUEST, response).into_response(),
    }
}

/// A client seldom shows its user why it was refused, so the operator can look it up.
pub fn log(visit: &Visit, refusal: &Refusal) {
    tracing::info!(request_id = visit.request.id, error = refusal.error, "oauth");
}
