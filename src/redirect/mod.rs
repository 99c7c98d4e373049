//! `GET /l/{code}`: a short link.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::header::{CACHE_CONTROL, LOCATION, USER_AGENT};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use isbot::Bots;

use crate::app::App;
use crate::calls::clicks;
use crate::domain::link::target;
use crate::web::{Visit, headers};

static BOTS: LazyLock<Bots> = LazyLock::new(|| {
    // The fetchers of link previews that isbot's own list lets through.
    let mut bots = Bots::default();
    bots.append(&["^whatsapp/", "cardyb", "mastodon/", "^http.rb/", "iframely", "embedly", "skypeuripreview"]);
    bots
});

pub fn routes() -> Router<Arc<App>> {
    Router::new().route("/l/{code}", get(follow))
}

async fn follow(visit: Visit, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let uncached = [(CACHE_CONTROL, "no-store")];
    let code = uri.path().rsplit('/').next().unwrap_or_default();
    let link = match clicks::find_link(&visit.app, code).await {
        Ok(link) => link,
        Err(error) => return (uncached, visit.refusal(error)).into_response(),
    };
    let is_person = method == Method::GET && is_person(&headers);
    // The click is counted before the answer, because Lambda freezes the process afterwards.
    clicks::count(&visit.app, &visit.request, &link, is_person).await;
    (StatusCode::FOUND, uncached, [(LOCATION, target::tagged(&link.url, &link.code.0))]).into_response()
}

fn is_person(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers::text(headers, name).unwrap_or_default().to_lowercase();
    let purposes = ["sec-purpose", "purpose", "x-purpose", "x-moz"].map(text);
    let is_prefetch = purposes.iter().any(|purpose| purpose.contains("prefetch") || purpose.contains("preview"));
    let agent = text(USER_AGENT.as_str());
    !is_prefetch && !agent.is_empty() && !BOTS.is_bot(&agent)
}
