//! `POST /mcp`: streamable HTTP, with no state between requests.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use axum::routing::any;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use super::Server;
use crate::accounts;
use crate::app::App;
use crate::calls::{Caller, arguments};
use crate::domain::place::host::names_loopback;
use crate::error::{Error, Result};
use crate::web::{Visit, body, headers};

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/mcp", any(serve))
}

async fn serve(visit: Visit, request: Request) -> Response {
    answer(&visit, request).await.unwrap_or_else(|error| visit.refusal(error))
}

async fn answer(visit: &Visit, request: Request) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let mut body = body::read(body).await?;
    let Caller::Token(token) = &visit.request.caller else { return Err(Error::unauthorized()) };
    check_origin(&parts.headers, visit.base_url())?;
    let mut server = Server::new(visit.app.clone(), visit.request.clone());
    match serde_json::from_slice::<Value>(&body) {
        // A tool call checks its credential alongside its first reads.
        Ok(message) if message["method"] == "tools/call" => body = with_object_arguments(message).unwrap_or(body),
        _ => server.workspace = Some(accounts::identify(&visit.app, token).await?.workspace),
    }
    let unauthorized = server.unauthorized.clone();

    // The answer is always JSON, but rmcp refuses the many clients that ask for nothing else.
    parts.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    // Any `Host` will do: a page that rebinds its name to this server has no key, and fails the check of its origin.
    let config = StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let service = StreamableHttpService::new(
        move || Ok(server.clone()),
        Arc::new(NeverSessionManager::default()),
        config.disable_allowed_hosts(),
    );
    let response = service.handle(Request::from_parts(parts, Body::from(body))).await;
    unauthorized.get().cloned().map_or_else(|| Ok(response.map(Body::new)), Err)
}

/// Some clients send `null` for no arguments, or the object as a string, and rmcp refuses both.
fn with_object_arguments(mut message: Value) -> Option<Vec<u8>> {
    let arguments = message.pointer_mut("/params/arguments")?;
    *arguments = match arguments {
        Value::Null => json!({}),
        Value::String(text) => arguments::from_bytes(text.as_bytes()).ok()?,
        _ => return None,
    };
    serde_json::to_vec(&message).ok()
}

/// A browser may call only from this server's own pages or, if it is on loopback, from this machine's.
fn check_origin(headers: &HeaderMap, base_url: &str) -> Result<()> {
    match headers::text(headers, "origin").as_deref() {
        Some(origin) if origin != base_url && !(names_loopback(origin) && names_loopback(base_url)) => {
            Err(Error::forbidden("Pages of another origin may not call this server."))
        }
        _ => Ok(()),
    }
}
