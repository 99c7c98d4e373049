//! Issues in public GitHub repositories.

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::RequestBuilder;
use serde_json::Value;

use super::http::{Answer, Http};
use super::item::{from_markdown, read_all, text_in, time};
use super::{Failure, Item, Reason, Search};
use crate::domain::watch::quota::Quota;

/// What GitHub advises for a limit that names no time.
const DEFAULT_WAIT_SECONDS: u64 = 60;

pub struct Github {
    pub origin: String,
    token: Option<String>,
}

impl Github {
    pub fn new(origin: Option<String>, token: Option<String>) -> Self {
        Self { origin: origin.unwrap_or_else(|| "https://api.github.com".into()), token }
    }

    pub fn search_quota(&self) -> Quota {
        Quota {
            name: "github_search",
            requests: if self.token.is_some() { 30 } else { 10 },
            per: TimeDelta::minutes(1),
        }
    }

    /// The quota of every request that is not a search.
    pub fn core_quota(&self) -> Quota {
        Quota { name: "github_core", requests: if self.has_token() { 5000 } else { 60 }, per: TimeDelta::hours(1) }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn signed(&self, request: RequestBuilder) -> RequestBuilder {
        let request = request.header("x-github-api-version", "2022-11-28");
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    /// Fails for a rate limit or a refused token.
    pub fn check(&self, answer: &Answer) -> Result<(), Failure> {
        if let Some(seconds) = rate_limit(answer) {
            return Err(Failure::rate_limited(Some(seconds)));
        }
        if answer.is_denied() && self.has_token() {
            return Err(Failure::bad_credential("GROWTHLOG_GITHUB_TOKEN"));
        }
        Ok(())
    }

    pub async fn search(&self, http: &Http, search: &Search) -> Result<Vec<Item>, Failure> {
        let request = http
            .client()
            .get(format!("{}/search/issues", self.origin))
            .header("accept", "application/vnd.github.text+json")
            .query(&[("q", query(search)?), ("per_page", search.page_size(100))])
            .query(&[("sort", "created"), ("order", "desc")]);
        let answer = Answer::to(self.signed(request)).await?;
        self.check(&answer)?;
        let page = answer.success()?;
        let items = read_all(&page["items"], item)?;
        // GitHub ran out of time before it found any, which does not say that there are none.
        if items.is_empty() && page["incomplete_results"] == true { Err(Failure::timeout()) } else { Ok(items) }
    }
}

fn query(search: &Search) -> Result<String, Failure> {
    let terms = terms(&search.query);
    if terms.is_empty() {
        return Err(Failure::new(Reason::InvalidInput, "`query` has no words to search GitHub for."));
    }
    let written = |time: DateTime<Utc>| time.format("%Y-%m-%dT%H:%M:%SZ").to_string();
    let created = match (search.since.map(written), search.until.map(written)) {
        (None, None) => String::new(),
        (Some(since), None) => format!(" created:>={since}"),
        (since, Some(until)) => format!(" created:{}..{until}", since.as_deref().unwrap_or("*")),
    };
    Ok(format!("is:issue is:public{created} {}", terms.join(" ")))
}

/// Words and quoted phrases, and nothing else. The token may see private repositories, and a qualifier or an `OR`
/// would get around `is:public`. So no colon, bracket or backslash is sent, and every quote is closed.
fn terms(query: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for (index, part) in query.split(['"', '“', '”']).enumerate() {
        if index % 2 == 1 {
            terms.extend(phrase(part));
            continue;
        }
        for word in part.split_whitespace() {
            let operator = ["AND", "OR", "NOT"].iter().any(|operator| word.eq_ignore_ascii_case(operator));
            terms.extend(if operator || word.contains(is_syntax) { phrase(word) } else { Some(word.to_owned()) });
        }
    }
    terms
}

fn phrase(text: &str) -> Option<String> {
    let words: Vec<_> = text.split(|c: char| c.is_whitespace() || is_syntax(c)).filter(|w| !w.is_empty()).collect();
    (!words.is_empty()).then(|| format!("\"{}\"", words.join(" ")))
}

fn is_syntax(c: char) -> bool {
    matches!(c, ':' | '(' | ')' | '\\') || c.is_control()
}

/// The wait, if this is a rate limit. A 403 may also be a refused token, and every answer has a reset time.
fn rate_limit(answer: &Answer) -> Option<u64> {
    let spent = answer.header("x-ratelimit-remaining") == Some("0");
    let limited = match answer.status.as_u16() {
        403 => spent || answer.retry_after().is_some() || text_in(&answer.json, &["message"]).contains("rate limit"),
        status => status == 429,
    };
    let reset = answer.seconds_until("x-ratelimit-reset").filter(|_| spent);
    limited.then(|| answer.retry_after().or(reset).unwrap_or(DEFAULT_WAIT_SECONDS))
}

/// Search results need not have `body_text`, which is plain. `body` is Markdown.
fn item(issue: &Value) -> Option<Item> {
    let body = match issue["body_text"].as_str() {
        Some(plain) => plain.to_owned(),
        None => from_markdown(text_in(issue, &["body"])),
    };
    Item::new(issue["html_url"].as_str()?, text_in(issue, &["title"]), &body, time(&issue["created_at"]))
        .map(|item| item.by(&issue["user"]["login"]))
}
