//! The OAuth server, by which an MCP client that knows only our URL gets a credential.

mod authorize;
mod client_auth;
mod discovery;
pub mod fetch;
mod pages;
mod register;
mod reply;
mod revoke;
mod token;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

use crate::app::App;
use crate::web::cors::open_to_pages;

/// At the root, where clients that skip discovery look for them.
pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/.well-known/oauth-protected-resource", open_to_pages(get(discovery::resource)))
        .route("/.well-known/oauth-protected-resource/mcp", open_to_pages(get(discovery::resource)))
        .route("/.well-known/oauth-protected-resource/mcp/", open_to_pages(get(discovery::resource)))
        .route("/.well-known/oauth-authorization-server", open_to_pages(get(discovery::server)))
        .route("/register", open_to_pages(post(register::register)))
        .route("/authorize", get(authorize::ask).post(authorize::decide))
        .route("/token", open_to_pages(post(token::exchange)))
        .route("/revoke", open_to_pages(post(revoke::revoke)))
}
