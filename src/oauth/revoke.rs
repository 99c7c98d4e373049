//! `POST /revoke`: RFC 7009. Either of an app's tokens ends its whole connection.

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde_json::json;

use super::{client_auth, reply};
use crate::accounts::connections;
use crate::domain::access::oauth::Refusal;
use crate::domain::access::oauth::request::Parameters;
use crate::web::{Visit, body};

pub async fn revoke(visit: Visit, headers: HeaderMap, body: Body) -> Response {
    match end_connection(&visit, &headers, body).await {
        Ok(()) => reply::json(StatusCode::OK, json!({})),
        Err(refusal) => reply::refusal(&visit, refusal),
    }
}

async fn end_connection(visit: &Visit, headers: &HeaderMap, body: Body) -> Result<(), Refusal> {
    let form = Parameters::parse(&body::read(body).await?);
    let client_id = client_auth::client_id(headers, &form)?;
    connections::end(&visit.app, visit.base_url(), form.required("token")?, client_id.as_deref()).await
}
