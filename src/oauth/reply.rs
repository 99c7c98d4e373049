//! How the endpoints that programs call answer.

use std::sync::Arc;

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL,
};
use axum::response::{IntoResponse, Response};
use axum::routing::MethodRouter;
use serde_json::{Value, json};

use crate::app::App;
use crate::domain::access::oauth::Refusal;
use crate::web::Visit;

/// Any page may read it: none of these endpoints looks at a cookie.
pub fn json(status: StatusCode, body: Value) -> Response {
    (status, [(ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (CACHE_CONTROL, "no-store")], Json(body)).into_response()
}

pub fn refusal(visit: &Visit, refusal: Refusal) -> Response {
    json(status(visit, &refusal), json!({ "error": refusal.error, "error_description": refusal.description }))
}

/// Logs the refusal too, since a client seldom shows its user what it was told.
pub fn status(visit: &Visit, refusal: &Refusal) -> StatusCode {
    let cause = refusal.fault.as_ref().and_then(|fault| fault.cause.as_deref());
    tracing::info!(request_id = visit.request.id, error = refusal.error, cause, "oauth");
    let status = refusal.fault.as_ref().and_then(|fault| StatusCode::from_u16(fault.status).ok());
    status.unwrap_or(StatusCode::BAD_REQUEST)
}

/// Answers the question that a browser asks before it lets a page of another origin call.
pub fn open_to_pages(route: MethodRouter<Arc<App>>) -> MethodRouter<Arc<App>> {
    let allowed = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, mcp-protocol-version, *"),
    ];
    route.options((StatusCode::NO_CONTENT, allowed))
}
