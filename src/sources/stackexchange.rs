//! Stack Overflow questions, through the Stack Exchange API.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use reqwest::RequestBuilder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::http::{Answer, Http};
use super::item::{from_html, read_all, text_in, unescaped, unix_time};
use super::shared::{SharedState, Slot, end_of_wait, seconds_left};
use super::{Failure, Item, Reason, Search};
use crate::domain::watch::quota::Quota;

pub struct Stackexchange {
    pub origin: String,
    key: Option<String>,
    slot: Slot,
}

/// A pause that the API asks for binds every instance of the server.
#[derive(Default, Serialize, Deserialize)]
struct Pause {
    until: Option<DateTime<Utc>>,
}

impl Stackexchange {
    pub fn new(origin: Option<String>, key: Option<String>, state: Arc<dyn SharedState>) -> Self {
        let origin = origin.unwrap_or_else(|| "https://api.stackexchange.com".into());
        let slot = Slot::new(state, "stackexchange", &[&origin, key.as_deref().unwrap_or_default()]);
        Self { origin, key, slot }
    }

    /// Searches and all other requests share this one quota.
    pub fn quota(&self) -> Quota {
        Quota {
            name: "stackexchange",
            requests: if self.key.is_some() { 10_000 } else { 300 },
            per: TimeDelta::days(1),
        }
    }

    pub async fn search(&self, http: &Http, search: &Search) -> Result<Vec<Item>, Failure> {
        if let Some(seconds) = self.pause_left().await? {
            return Err(Failure::rate_limited(Some(seconds)));
        }
        let request = http
            .client()
            .get(format!("{}/2.3/search/advanced", self.origin))
            .query(&[("q", &search.query), ("pagesize", &search.page_size(100))])
            .query(&[("site", "stackoverflow"), ("sort", "creation"), ("order", "desc"), ("filter", "withbody")])
            .query(&[("fromdate", search.since.map(|since| since.timestamp()))])
            .query(&[("todate", search.until.map(|until| until.timestamp()))]);
        let page = self.read(Answer::to(self.signed(request)).await?).await?;
        read_all(&page["items"], item)
    }

    pub fn signed(&self, request: RequestBuilder) -> RequestBuilder {
        request.query(&[("key", &self.key)])
    }

    /// How many seconds are left of a pause that the API asked for. No request may be made before it is over.
    pub async fn pause_left(&self) -> Result<Option<u64>, Failure> {
        let (pause, _) = self.slot.load::<Pause>().await?;
        Ok(seconds_left(pause.until))
    }

    /// The body of a success. Any answer may ask for a pause, which is saved.
    pub async fn read(&self, answer: Answer) -> Result<Value, Failure> {
        let wait = answer.json["backoff"].as_u64().max(throttled_for(&answer.json)).max(answer.retry_after());
        if let Some(seconds) = wait {
            // Results that came are still good if the pause can't be saved.
            _ = self.pause_for(seconds).await;
        }
        if let Some(failure) = failure(&answer.json, wait) {
            return Err(failure);
        }
        answer.success()?;
        Ok(answer.json)
    }

    /// Never shortens a pause that another instance has saved.
    async fn pause_for(&self, seconds: u64) -> Result<(), Failure> {
        let wanted = Pause { until: Some(end_of_wait(seconds)) };
        loop {
            let (saved, version) = self.slot.load::<Pause>().await?;
            if saved.until >= wanted.until || self.slot.save(&wanted, version).await? {
                return Ok(());
            }
        }
    }
}

/// Every error comes as HTTP 400, and `error_id` says which it is.
fn failure(body: &Value, wait: Option<u64>) -> Option<Failure> {
    let bad_key = || Failure::bad_credential("GROWTHLOG_STACKEXCHANGE_KEY");
    Some(match body["error_id"].as_u64()? {
        // A wrong key is a bad parameter like any other, but for its name at the start of the message.
        400 if text_in(body, &["error_message"]).trim_start_matches('`').starts_with("key") => bad_key(),
        400 => Failure::bad_query(),
        401..=403 | 405 | 406 => bad_key(),
        404 => Failure::not_found(),
        502 => Failure::rate_limited(wait),
        id => Failure::new(Reason::UpstreamError, format!("The source answered with its error {id}.")),
    })
}

/// A throttle gives its wait only in prose: "… more requests available in 120 seconds".
fn throttled_for(body: &Value) -> Option<u64> {
    let (_, wait) = body["error_message"].as_str()?.split_once("more requests available in ")?;
    wait.split(' ').next()?.parse().ok()
}

fn item(question: &Value) -> Option<Item> {
    Item::new(
        question["link"].as_str()?,
        &unescaped(text_in(question, &["title"])),
        &from_html(text_in(question, &["body"])),
        unix_time(&question["creation_date"]),
    )
    // Display names are not unique there.
    .map(|item| item.by(&question["owner"]["link"]))
}
