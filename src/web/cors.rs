//! Letting pages of other origins call a route. That is safe only for a route that reads no cookie.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS,
};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::MethodRouter;

use crate::app::App;

/// Answers the browser's preflight request, and lets any page read the route's responses.
pub fn open_to_pages(route: MethodRouter<Arc<App>>) -> MethodRouter<Arc<App>> {
    let preflight = [
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        // The star does not cover `authorization`.
        (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, mcp-protocol-version, *"),
    ];
    let readable = async |response: Response| {
        (
            [(ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (ACCESS_CONTROL_EXPOSE_HEADERS, "www-authenticate, retry-after")],
            response,
        )
    };
    route.options((StatusCode::NO_CONTENT, preflight)).layer(map_response(readable))
}
