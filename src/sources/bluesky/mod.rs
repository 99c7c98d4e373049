//! Bluesky posts, searched anonymously or with the operator's app password.

pub mod post;
mod session;

use std::sync::Arc;

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use reqwest::{RequestBuilder, StatusCode};
use serde_json::Value;

use self::post::{author_handle, author_has_label, did_and_key, post_url};
use self::session::Session;
use super::http::{Answer, Http};
use super::item::{read_all, text_in, time};
use super::{Failure, Item, Reason, Search, SharedState};
use crate::domain::replies::post::is_plain_name;
use crate::domain::watch::quota::Quota;

pub const QUOTA: Quota = Quota { name: "bluesky", requests: 3000, per: TimeDelta::minutes(5) };

const SETTINGS: &str = "GROWTHLOG_BLUESKY_HANDLE and GROWTHLOG_BLUESKY_APP_PASSWORD";

pub struct Bluesky {
    origin: String,
    /// The host for what anyone may read, such as a thread.
    pub public_origin: String,
    account: Account,
}

enum Account {
    None,
    /// Only one of the two settings is given.
    Incomplete,
    Given(Session),
}

impl Bluesky {
    pub fn new(
        origin: Option<String>,
        handle: Option<String>,
        password: Option<String>,
        state: Arc<dyn SharedState>,
    ) -> Self {
        let public_origin = origin.clone().unwrap_or_else(|| "https://public.api.bsky.app".into());
        // The public host takes no credentials. The account's host passes a search on to it.
        let default = if password.is_some() { "https://bsky.social" } else { "https://api.bsky.app" };
        let origin = origin.unwrap_or_else(|| default.into());
        let account = match (handle, password) {
            (None, None) => Account::None,
            (Some(handle), Some(password)) => Account::Given(Session::new(&origin, &handle, password, state)),
            _ => Account::Incomplete,
        };
        Self { origin, public_origin, account }
    }

    pub async fn search(&self, http: &Http, search: &Search) -> Result<Vec<Item>, Failure> {
        if names_own_account(&search.query) {
            let error = "On Bluesky, `from:me` and the like would mean this server's account. Name a handle.";
            return Err(Failure::new(Reason::InvalidInput, error));
        }
        let mut answer = match &self.account {
            Account::None => self.search_anonymously(http, search).await?,
            Account::Given(session) => self.search_signed_in(http, session, search).await?,
            Account::Incomplete => return Err(needs_account()),
        };
        check(&answer)?;
        if let Some(Value::Array(posts)) = answer.json.get_mut("posts") {
            posts.retain(is_public);
        }
        read_all(&answer.json["posts"], item)
    }

    async fn search_anonymously(&self, http: &Http, search: &Search) -> Result<Answer, Failure> {
        let answer = Answer::to(self.request(http, search)).await?;
        if answer.is_denied() { Err(needs_account()) } else { Ok(answer) }
    }

    async fn search_signed_in(&self, http: &Http, session: &Session, search: &Search) -> Result<Answer, Failure> {
        let token = session.token(http, None).await?;
        let mut answer = Answer::to(self.request(http, search).bearer_auth(&token)).await?;
        if is_expired(&answer) {
            let token = session.token(http, Some(&token)).await?;
            answer = Answer::to(self.request(http, search).bearer_auth(token)).await?;
        }
        if is_from_bluesky(&answer) && (is_expired(&answer) || answer.is_denied()) {
            return Err(Failure::bad_credential(SETTINGS));
        }
        Ok(answer)
    }

    fn request(&self, http: &Http, search: &Search) -> RequestBuilder {
        let written = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Secs, true);
        http.client()
            .get(format!("{}/xrpc/app.bsky.feed.searchPosts", self.origin))
            .query(&[("q", search.query.as_str()), ("limit", &search.page_size(100)), ("sort", "latest")])
            .query(&[("since", search.since.map(written))])
            // Its `until` is not included.
            .query(&[("until", search.until.map(|until| written(until + TimeDelta::seconds(1))))])
    }
}

fn needs_account() -> Failure {
    Failure::new(Reason::NotConfigured, format!("Searching Bluesky needs an account. The operator sets {SETTINGS}."))
}

fn names_own_account(query: &str) -> bool {
    query.to_lowercase().replace(['"', '@'], "").split_whitespace().any(|word| word.ends_with(":me"))
}

/// An account's host reports an expired token with a 400, and the search host with a 401.
fn is_expired(answer: &Answer) -> bool {
    answer.status == StatusCode::UNAUTHORIZED
        || matches!(answer.json["error"].as_str(), Some("ExpiredToken" | "InvalidToken"))
}

/// Bluesky names each of its errors in JSON. The firewall in front of it sends a page.
fn is_from_bluesky(answer: &Answer) -> bool {
    answer.json["error"].is_string()
}

pub fn check(answer: &Answer) -> Result<(), Failure> {
    if answer.status == StatusCode::TOO_MANY_REQUESTS {
        return Err(Failure::rate_limited(answer.retry_after().or_else(|| answer.seconds_until("ratelimit-reset"))));
    }
    if answer.is_denied() && !is_from_bluesky(answer) {
        let error = "Bluesky's firewall turned this server away. That often passes, and says nothing of the password.";
        return Err(Failure::new(Reason::UpstreamError, error));
    }
    answer.success().map(drop)
}

/// Authors may ask not to be shown to those who are not signed in, as our callers are not.
fn is_public(post: &Value) -> bool {
    !author_has_label(post, "!no-unauthenticated")
}

/// Links by handle, as the app does, so that the post matches a URL that was copied from a browser.
fn item(post: &Value) -> Option<Item> {
    let uri = post["uri"].as_str()?;
    let (did, key) = did_and_key(uri)?;
    let author = author_handle(post).unwrap_or(did);
    if !is_plain_name(author) || !is_plain_name(key) {
        return None;
    }
    Item::new(
        &post_url(author, key),
        &format!("Post by @{author}"),
        text_in(&post["record"], &["text"]),
        time(&post["record"]["createdAt"]).or_else(|| time(&post["indexedAt"])),
    )
    .map(|item| Item { own_id: Some(uri.into()), ..item.by(&author.into()) })
}
