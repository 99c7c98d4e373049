//! One exchange with a source: a request, and an answer of bounded size.

use std::sync::OnceLock;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;

use super::{Failure, Reason};
use crate::outbound::{NoAnswer, read_body};

/// Counted after decompression.
const MAX_BODY_BYTES: usize = 4 << 20;

pub struct Http {
    client: OnceLock<Client>,
    /// How long one search may take in all.
    pub timeout: Duration,
}

impl Http {
    pub fn new(timeout: Duration) -> Self {
        Self { client: OnceLock::new(), timeout }
    }

    pub fn client(&self) -> &Client {
        self.client.get_or_init(|| {
            // Connecting gives up before the deadline does, so a request that meets the deadline was sent.
            crate::net::client().connect_timeout(self.timeout * 3 / 4).build().expect("the TLS set-up is compiled in")
        })
    }
}

pub struct Answer {
    pub status: StatusCode,
    headers: HeaderMap,
    /// `Null` when the body is not JSON.
    pub json: Value,
    /// The body is markup, so it is not the API that answered, and a 404 does not mean that a post is gone.
    pub is_web_page: bool,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Result<Self, Failure> {
        let mut response = request.send().await.map_err(unanswered)?;
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        let body = match read_body(response, MAX_BODY_BYTES).await {
            Ok(body) => body,
            Err(cause) if status.is_success() => return Err(unread_body(cause).after_sending()),
            // A refusal stands without its body.
            Err(_) => Vec::new(),
        };
        let json = serde_json::from_slice(&body).unwrap_or_default();
        let is_web_page = body.trim_ascii_start().starts_with(b"<");
        Ok(Self { status, headers, json, is_web_page })
    }

    /// The body of a success, or what the status means at any source.
    pub fn success(&self) -> Result<&Value, Failure> {
        match self.status.as_u16() {
            200..300 => Ok(&self.json),
            400 | 413 | 414 | 422 => Err(Failure::bad_query()),
            404 | 410 => Err(Failure::not_found()),
            429 => Err(Failure::rate_limited(self.retry_after())),
            status => Err(Failure::new(Reason::UpstreamError, format!("The source answered with HTTP {status}."))),
        }
    }

    pub fn is_denied(&self) -> bool {
        matches!(self.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn retry_after(&self) -> Option<u64> {
        retry_after(&self.headers)
    }

    /// The wait until the Unix time in a header.
    pub fn seconds_until(&self, header: &str) -> Option<u64> {
        self.header(header)?.parse().ok().map(seconds_until)
    }
}

/// `Retry-After` holds either seconds or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<u64> {
    let value = headers.get("retry-after")?.to_str().ok()?;
    value.parse().ok().or_else(|| Some(seconds_until(DateTime::parse_from_rfc2822(value).ok()?.timestamp())))
}

fn seconds_until(unix_time: i64) -> u64 {
    unix_time.saturating_sub(Utc::now().timestamp()).max(1).unsigned_abs()
}

fn unread_body(cause: NoAnswer) -> Failure {
    match cause {
        NoAnswer::TooLarge { .. } => {
            Failure::new(Reason::UpstreamError, "The source's answer was too large. Ask for fewer items.")
        }
        _ => broken(),
    }
}

/// The error's own text is dropped: it holds the URL, with the query and perhaps a key.
fn unanswered(error: reqwest::Error) -> Failure {
    if error.is_builder() {
        Failure::new(Reason::NotConfigured, "This server's URL or key for the source is malformed.")
    } else if !error.is_connect() {
        broken().after_sending()
    } else if error.is_timeout() {
        Failure::timeout()
    } else {
        Failure::new(Reason::UpstreamError, "The source could not be reached.")
    }
}

fn broken() -> Failure {
    Failure::new(Reason::UpstreamError, "The source's answer broke off.")
}
