//! `POST /revoke`: RFC 7009. Either of an app's tokens ends its whole connection.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::json;

use super::reply;
use crate::domain::access::credential::Token;
use crate::domain::access::oauth::Refusal;
use crate::domain::access::oauth::connection::RefreshToken;
use crate::domain::access::oauth::request::Parameters;
use crate::http::{Visit, body};

pub async fn revoke(visit: Visit, body: Body) -> Response {
    match end_connection(&visit, body).await {
        Ok(()) => reply::json(StatusCode::OK, json!({})),
        Err(refusal) => reply::refusal(&visit, refusal),
    }
}

/// A token that is no good is no error: the caller has what it wanted.
async fn end_connection(visit: &Visit, body: Body) -> Result<(), Refusal> {
    let (store, form) = (&visit.app.store, Parameters::parse(&body::read(body).await?));
    let (text, client_id) = (form.required("token")?, form.optional("client_id")?);
    let root = RefreshToken::parse(text, visit.base_url()).map(|token| token.root);
    let Some(token) = root.or_else(|| Token::parse(text, Some(visit.base_url()))) else { return Ok(()) };
    let credential = store.credential(&token.workspace, &token.key).await?;
    let credential = credential.filter(|credential| credential.secrets.contains_key(&token.proof()));
    let Some(connection) = credential.and_then(|credential| credential.connection) else { return Ok(()) };
    if client_id.is_some_and(|client_id| !connection.is_with(client_id)) {
        return Err(Refusal::invalid_grant("The token was given to another client."));
    }
    store.revoke_credential(&token.workspace, &token.key, visit.app.now()).await?;
    Ok(())
}
