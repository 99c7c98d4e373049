//! The two documents that lead a client from `/mcp` to the other endpoints.

use axum::http::StatusCode;
use axum::response::Response;
use serde_json::json;

use super::reply;
use super::token::GRANT_TYPES;
use crate::domain::access::oauth::client::AuthMethod;
use crate::domain::access::oauth::{SCOPES, request};
use crate::web::Visit;

/// RFC 9728.
pub async fn resource(visit: Visit) -> Response {
    let document = json!({
        "resource": request::resource(visit.base_url()),
        "resource_name": "growthlog",
        "authorization_servers": [visit.base_url()],
        "scopes_supported": SCOPES,
        "bearer_methods_supported": ["header"],
    });
    reply::json(StatusCode::OK, document)
}

/// RFC 8414.
pub async fn server(visit: Visit) -> Response {
    let issuer = visit.base_url();
    let document = json!({
        "issuer": issuer,
        "authorization_endpoint": format!("{issuer}/authorize"),
        "token_endpoint": format!("{issuer}/token"),
        "registration_endpoint": format!("{issuer}/register"),
        "revocation_endpoint": format!("{issuer}/revoke"),
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AuthMethod::ALL,
        "revocation_endpoint_auth_methods_supported": AuthMethod::ALL,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    });
    reply::json(StatusCode::OK, document)
}
