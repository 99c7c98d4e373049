//! `GET /l/{code}`: a short link.

use std::sync::Arc;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, LOCATION};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use maud::html;

use crate::app::App;
use crate::calls::clicks;
use crate::domain::link::{short_url, tag, visitor};
use crate::error::{Code, Error};
use crate::web::{Visit, headers, refusal, shell};

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/l/{*code}", get(follow))
}

async fn follow(visit: Visit, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let uncached = [(CACHE_CONTROL, "no-store")];
    let code = short_url::code_in(uri.path().strip_prefix("/l/").unwrap_or_default());
    let link = match clicks::find_link(&visit.app, code).await {
        Ok(link) => link,
        Err(error) if wants_a_page(&headers) => return dead_end(&error),
        Err(error) => return (uncached, visit.refusal(error)).into_response(),
    };
    let is_person = method == Method::GET && is_a_browser(&headers) && !is_prefetch(&headers);
    // The click is counted before the answer, because Lambda freezes the process afterwards.
    clicks::count(&visit.app, &visit.request, &link, is_person).await;

    let tagged = tag::tagged(&link.url, &link.code.0);
    let location = short_url::with_campaign(&tagged, uri.query().unwrap_or_default());
    (StatusCode::FOUND, uncached, [(LOCATION, location)]).into_response()
}

/// What a reader sees in place of the page that the link led to.
fn dead_end(error: &Error) -> Response {
    let (title, advice) = match error.code {
        Code::LinkNotFound => {
            ("This link does not exist, or has ended", "Check that you have all of it, or ask whoever shared it.")
        }
        _ => ("This link can't be opened just now", "Try again in a moment."),
    };
    let content = html! { main.alone { div.card.stack { h1 { (title) } p { (advice) } } } };
    refusal::respond(error, shell::document(title, content))
}

fn wants_a_page(headers: &HeaderMap) -> bool {
    let accept = header(headers, "accept");
    accept.contains("text/html") || (is_a_browser(headers) && !accept.contains("json"))
}

fn is_a_browser(headers: &HeaderMap) -> bool {
    visitor::is_a_browser(&header(headers, "user-agent"))
}

fn is_prefetch(headers: &HeaderMap) -> bool {
    let purposes = ["sec-purpose", "purpose", "x-purpose", "x-moz"].map(|name| header(headers, name));
    purposes.iter().any(|purpose| purpose.contains("prefetch") || purpose.contains("preview"))
}

/// In lower case, and empty if it was not sent.
fn header(headers: &HeaderMap, name: &str) -> String {
    headers::text(headers, name).unwrap_or_default().to_lowercase()
}
