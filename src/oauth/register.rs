//! `POST /register`: RFC 7591. It is open to anyone, and so never touches the store.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};

use super::reply;
use super::token::GRANT_TYPES;
use crate::domain::access::credential::SECRET_WIDTH;
use crate::domain::access::oauth::Refusal;
use crate::domain::access::oauth::client::{AuthMethod, Client};
use crate::domain::ids::RANDOM_WIDTH;
use crate::random;
use crate::web::{Visit, body};

pub async fn register(visit: Visit, body: Body) -> Response {
    answer(&visit, body).await.unwrap_or_else(|refusal| reply::refusal(&visit, refusal))
}

async fn answer(visit: &Visit, body: Body) -> Result<Response, Refusal> {
    let metadata = serde_json::from_slice(&body::read(body).await?).ok().filter(Value::is_object);
    let metadata =
        metadata.ok_or_else(|| Refusal::new("invalid_client_metadata", "The body must be a JSON object."))?;
    let method = AuthMethod::asked_in(&metadata);
    let secret = random::text(SECRET_WIDTH);
    let client = Client::register(&metadata, &random::text(RANDOM_WIDTH), &secret)?;
    let mut registration = json!({
        "client_id": client.id,
        "client_id_issued_at": visit.app.now().timestamp(),
        "client_name": client.name,
        "redirect_uris": client.redirect_texts(),
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": method,
    });
    if method != AuthMethod::None {
        registration["client_secret"] = secret.into();
        // Zero means never.
        registration["client_secret_expires_at"] = 0.into();
    }
    Ok(reply::json(StatusCode::CREATED, registration))
}
