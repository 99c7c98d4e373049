//! Puts the HTTP edges together into one router, and runs it in Lambda or on a port of this machine.

mod failures;
pub mod lambda;
#[cfg(feature = "local")]
pub mod listener;
#[cfg(feature = "local")]
pub mod schedule;

use std::sync::{Arc, LazyLock};

use axum::extract::Request;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::{Router, middleware};
use tower::ServiceExt;

use crate::app::App;
use crate::error::{Code, Error};
use crate::web::{Visit, headers, shell};
use crate::{calendar, console, hooks, mcp, oauth, redirect, rest};

/// Whatever receives a request must add an [`Arrival`](crate::web::Arrival) to it before it gets here.
pub fn router(app: Arc<App>) -> Router {
    let calls_and_clicks = rest::routes().merge(mcp::http::routes()).merge(redirect::routes());
    // Building the other routes would be a fifth of a cold start's work, so that waits for a request that needs them.
    let others = Arc::new(LazyLock::new({
        let app = app.clone();
        move || finished(other_routes(&app).fallback(unknown_path), app)
    }));
    finished(calls_and_clicks, app).fallback(move |request: Request| Router::clone(&others).oneshot(request))
}

fn other_routes(app: &App) -> Router<Arc<App>> {
    console::routes()
        .merge(console::mail_routes(&app.settings))
        .merge(oauth::routes())
        .merge(hooks::routes())
        .merge(calendar::routes())
}

fn finished(routes: Router<Arc<App>>, app: Arc<App>) -> Router {
    routes.method_not_allowed_fallback(wrong_method).layer(middleware::from_fn(failures::log_failures)).with_state(app)
}

async fn unknown_path(visit: Visit, headers: HeaderMap) -> Response {
    if headers::wants_page(&headers) {
        return shell::refusal(&Error::new(404, Code::InvalidRequest, "There is no page at this address."));
    }
    let message = "There is nothing here. Tools are at POST /v1/tools/{name}, and listed at GET /v1/tools.";
    visit.refusal(Error::new(404, Code::InvalidRequest, message))
}

async fn wrong_method(visit: Visit, headers: HeaderMap) -> Response {
    if headers::wants_page(&headers) {
        return shell::refusal(&Error::new(
            405,
            Code::InvalidRequest,
            "This address is not a page to open in a browser.",
        ));
    }
    let message = "This path takes another method: see the `Allow` header.";
    visit.refusal(Error::new(405, Code::InvalidRequest, message))
}
