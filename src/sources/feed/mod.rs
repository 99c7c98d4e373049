//! Fetching an RSS, Atom or JSON feed, from an address that a user gave.

mod charset;
mod dates;
mod entry;
mod json;
mod markup;
mod parser_bounds;
mod posts;
mod unreadable;
mod xml;

use chrono::Datelike;
use reqwest::header::{ACCEPT, CONTENT_TYPE, ETAG, HeaderName, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use reqwest::{Response, StatusCode};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use url::Url;

use super::{Failure, Item, Reason, http};
use crate::domain::access::address_guard::Barred;
use crate::domain::time::Time;
use crate::outbound::{NoAnswer, Outbound, read_body};

/// Counted after decompression.
const MAX_BYTES: usize = 4 << 20;
/// Every job may hold this much of a feed. Only a few at a time may hold more, which bounds a tick's memory.
const SMALL_BYTES: usize = 256 << 10;
static LARGE_FEEDS: Semaphore = Semaphore::const_new(6);

const FORMATS: &str = "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.5";
const MAX_HEADER_BYTES: usize = 200;

/// The headers by which a server can tell that we already have its feed's latest version.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Validators {
    etag: Option<String>,
    last_modified: Option<String>,
}

pub struct Feed {
    /// The newest first.
    pub posts: Vec<Item>,
    pub validators: Validators,
}

/// `None` if the feed has not changed.
pub async fn fetch(outbound: &Outbound, url: &Url, known: &Validators, now: Time) -> Result<Option<Feed>, Failure> {
    let mut request = outbound.get(url)?.header(ACCEPT, FORMATS);
    for (name, value) in [(IF_NONE_MATCH, &known.etag), (IF_MODIFIED_SINCE, &known.last_modified)] {
        if let Some(value) = value {
            request = request.header(name, value);
        }
    }
    let mut response = request.send().await.map_err(NoAnswer::from)?;
    if response.status() == StatusCode::NOT_MODIFIED {
        return Ok(None);
    }
    if !response.status().is_success() {
        return Err(refusal(&response));
    }
    let validators = Validators { etag: header(&response, ETAG), last_modified: header(&response, LAST_MODIFIED) };
    let content_type = header(&response, CONTENT_TYPE).unwrap_or_default();
    let address = response.url().clone();

    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(NoAnswer::from)? {
        body.extend_from_slice(&chunk);
        if body.len() > SMALL_BYTES {
            break;
        }
    }
    let is_large = body.len() > SMALL_BYTES;
    let _turn = if is_large { LARGE_FEEDS.acquire().await.ok() } else { None };
    if is_large {
        body.extend(read_body(response, MAX_BYTES.saturating_sub(body.len())).await?);
    }
    let text = charset::decode(&body, &content_type);
    Ok(Some(Feed { posts: posts::read(&text, url, &address, now.year())?, validators }))
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    let value = response.headers().get(name)?.to_str().ok()?;
    (value.len() <= MAX_HEADER_BYTES).then(|| value.to_owned())
}

fn refusal(response: &Response) -> Failure {
    let status = response.status().as_u16();
    let reason = match status {
        401 | 403 => Reason::UpstreamAccount,
        404 | 410 => Reason::NotFound,
        429 => Reason::RateLimited,
        _ => Reason::UpstreamError,
    };
    let failure = Failure::new(reason, format!("The feed answered with HTTP {status}."));
    Failure { retry_after_seconds: http::retry_after(response.headers()), ..failure }
}

fn too_large() -> Failure {
    let error = format!("The feed is too large: the limit is {} MiB. Use one with fewer entries.", MAX_BYTES >> 20);
    Failure::new(Reason::InvalidInput, error)
}

impl From<NoAnswer> for Failure {
    fn from(no_answer: NoAnswer) -> Self {
        let reason = match no_answer {
            NoAnswer::TooLarge { .. } => return too_large(),
            NoAnswer::TimedOut => Reason::Timeout,
            NoAnswer::Unreachable => Reason::UpstreamError,
            NoAnswer::Barred(Barred::NotHttps) => {
                return Self::new(
                    Reason::InvalidInput,
                    "The feed is at, or redirects to, an address that is not https.",
                );
            }
            NoAnswer::Barred(_) => Reason::InvalidInput,
        };
        Self::new(reason, format!("The feed {no_answer}."))
    }
}
