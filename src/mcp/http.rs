//! `POST /mcp`: streamable HTTP, with no state between requests.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::{Server, message};
use crate::accounts;
use crate::app::App;
use crate::calls::Caller;
use crate::domain::place::host::names_loopback;
use crate::error::{Error, Result};
use crate::web::cors::open_to_pages;
use crate::web::{Visit, body, headers};

pub fn routes() -> Router<Arc<App>> {
    // Some clients first try a GET, and need its 401 to find the OAuth server.
    let route = open_to_pages(post(serve).get(serve).delete(serve));
    Router::new().route("/mcp", route.clone()).route("/mcp/", route)
}

async fn serve(visit: Visit, request: Request) -> Response {
    answer(&visit, request).await.unwrap_or_else(|error| visit.refusal(error))
}

async fn answer(visit: &Visit, request: Request) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let body = body::read(body).await?;
    check_origin(&parts.headers, visit.base_url())?;
    let Caller::Token(token) = &visit.request.caller else { return Err(Error::unauthorized()) };
    let message = message::read(&body);
    let mut server = Server::new(visit.app.clone(), visit.request.clone());
    // A tool call checks its credential itself, alongside its first reads.
    if !message.as_ref().is_ok_and(|message| message["method"] == "tools/call") {
        server.identity = Some(accounts::identify(&visit.app, token).await?);
    }
    let body = match message {
        Ok(message) => Body::from(message.to_string()),
        Err(reply) if parts.method == Method::POST => return Ok((StatusCode::BAD_REQUEST, Json(reply)).into_response()),
        Err(_) => Body::empty(),
    };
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
    let response = service.handle(Request::from_parts(parts, body)).await;
    unauthorized.get().cloned().map_or_else(|| Ok(response.map(Body::new)), Err)
}

/// Any page may call a public server: this route reads no cookie, so a page can do only what its own token allows.
/// A server on loopback takes calls only from this machine's pages, so that no site can probe it through the browser.
fn check_origin(headers: &HeaderMap, base_url: &str) -> Result<()> {
    let Some(origin) = headers::text(headers, "origin") else { return Ok(()) };
    if names_loopback(base_url) && !names_loopback(&origin) {
        return Err(Error::forbidden("This server is local, so only pages on this machine may call it."));
    }
    Ok(())
}
