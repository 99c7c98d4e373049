//! What every instance of a server must know about a source, such as a session or a pause that it asked for.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Failure, Reason};
use crate::domain::digest::{FULL, digest};
use crate::error::Result;

/// No source's limits span more than a day, so no true wait is longer.
const MAX_WAIT_SECONDS: u64 = 24 * 60 * 60;

/// Named texts that all instances share. They may hold tokens, so they belong to no workspace.
pub trait SharedState: Send + Sync {
    /// The text and its version. A name that was never saved has no text, and version 0.
    fn load<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<(String, u32)>>;

    /// Saves the text as the version after `version`. False if another instance has done so first.
    fn save<'a>(&'a self, name: &'a str, text: String, version: u32) -> BoxFuture<'a, Result<bool>>;
}

/// One source's place in the shared state.
pub struct Slot {
    state: Arc<dyn SharedState>,
    name: String,
}

impl Slot {
    /// Other `settings` get another slot, so that a new password is not held back by the old one's refusal.
    pub fn new(state: Arc<dyn SharedState>, source: &str, settings: &[&str]) -> Self {
        Self { state, name: format!("{source}#{}", digest(settings, FULL)) }
    }

    pub async fn load<T: DeserializeOwned + Default>(&self) -> Result<(T, u32), Failure> {
        let (text, version) = self.state.load(&self.name).await.map_err(|_| out_of_reach())?;
        Ok((serde_json::from_str(&text).unwrap_or_default(), version))
    }

    pub async fn save(&self, value: &impl Serialize, version: u32) -> Result<bool, Failure> {
        let text = serde_json::json!(value).to_string();
        self.state.save(&self.name, text, version).await.map_err(|_| out_of_reach())
    }
}

fn out_of_reach() -> Failure {
    Failure::new(Reason::UpstreamError, "growthlog could not reach its own store to prepare the search.")
}

/// When a wait that starts now ends.
pub fn end_of_wait(seconds: u64) -> DateTime<Utc> {
    Utc::now() + TimeDelta::seconds(seconds.min(MAX_WAIT_SECONDS).cast_signed())
}

/// The whole seconds that are left of a wait, if it has not ended.
pub fn seconds_left(until: Option<DateTime<Utc>>) -> Option<u64> {
    let millis = (until? - Utc::now()).num_milliseconds();
    (millis > 0).then(|| millis.unsigned_abs().div_ceil(1000))
}
