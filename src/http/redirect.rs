//! `GET /l/{code}`: a short link.

use std::sync::LazyLock;
use std::time::Duration;

use axum::http::header::{CACHE_CONTROL, LOCATION, USER_AGENT};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use isbot::Bots;

use super::Visit;
use crate::domain::ids::{LinkCode, RANDOM_WIDTH};
use crate::domain::link::Link;
use crate::domain::link::target;
use crate::error::{Code, Error, Result};

/// A reader waits no longer than this for a click to be counted.
const COUNTING_TIME: Duration = Duration::from_millis(800);

static BOTS: LazyLock<Bots> = LazyLock::new(|| {
    // The fetchers of link previews that isbot's own list lets through.
    let mut bots = Bots::default();
    bots.append(&["^whatsapp/", "cardyb", "mastodon/", "^http.rb/", "iframely", "embedly", "skypeuripreview"]);
    bots
});

pub async fn follow(visit: Visit, method: Method, uri: Uri, headers: HeaderMap) -> Response {
    let uncached = [(CACHE_CONTROL, "no-store")];
    let link = match find(&visit, uri.path().rsplit('/').next().unwrap_or_default()).await {
        Ok(link) => link,
        Err(error) => return (uncached, visit.refusal(error)).into_response(),
    };
    let (store, is_person) = (&visit.app.store, method == Method::GET && is_person(&headers));
    let count = async {
        if is_person { store.count_click(&link, visit.app.now()).await } else { store.count_bot_click(&link).await }
    };
    // Counted before answering, since Lambda freezes the process afterwards.
    if !matches!(tokio::time::timeout(COUNTING_TIME, count).await, Ok(Ok(()))) {
        tracing::warn!(request_id = visit.request.id, "a click may not have been counted");
    }
    (StatusCode::FOUND, uncached, [(LOCATION, target::tagged(&link.url, &link.code.0))]).into_response()
}

async fn find(visit: &Visit, code: &str) -> Result<Link> {
    let link = if code.len() == RANDOM_WIDTH { visit.app.store.link(&LinkCode(code.to_owned())).await? } else { None };
    let gone = || Error::new(404, Code::LinkNotFound, "This link does not exist, or has ended.");
    link.filter(|link| !link.closed && !link.suspended).ok_or_else(gone)
}

fn is_person(headers: &HeaderMap) -> bool {
    let text =
        |name: &str| String::from_utf8_lossy(headers.get(name).map_or(&[], |value| value.as_bytes())).to_lowercase();
    let purposes = ["sec-purpose", "purpose", "x-purpose", "x-moz"].map(text);
    let is_prefetch = purposes.iter().any(|purpose| purpose.contains("prefetch") || purpose.contains("preview"));
    let agent = text(USER_AGENT.as_str());
    !is_prefetch && !agent.is_empty() && !BOTS.is_bot(&agent)
}
