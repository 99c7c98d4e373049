//! What an idempotency key remembers: the first result, and enough to tell a retry from a different call.

use std::collections::BTreeMap;
use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chrono::TimeDelta;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::domain::digest::{self, digest};
use crate::domain::ids::{ActionId, RecordId};
use crate::domain::time::Time;
use crate::error::{Error, Result};

const MARK_WIDTH: usize = 6;
/// Far more than the receipts of any batch come to. An imported one may be anything.
const MAX_BATCH_BYTES: u64 = 1 << 20;

/// For this long a call with the same key and other words is a retry that a model has reworded. Later it is another
/// call that happens to reuse the key.
const REWORDING_TIME: TimeDelta = TimeDelta::hours(24);
/// The fields that hold a call's own words.
const WORDS: [&str; 6] = ["action.summary", "outcome.evidence", "summary", "note", "title", "name"];

/// A receipt outlives `forget`, so it holds no text of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub version: u32,
    /// When the first call was made. Receipts of format version 1 don't say.
    pub at: Option<Time>,
    /// Its action has been forgotten. Without this, the receipt would look like that of a call that was never written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub outlives_action: bool,
    pub marks: Marks,
    /// JSON, in a form that the tool chooses.
    result: String,
}

/// A digest of each field that a call gave, salted with its idempotency key, which is not stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Marks(BTreeMap<String, String>);

/// The result in the receipt of a batch.
#[derive(Serialize, Deserialize)]
struct BatchResult {
    /// The receipts of its items, as JSON that is deflated and then in base 64. They are much alike, and as plain
    /// text they would add a write unit for each item.
    parts: String,
}

impl Receipt {
    pub fn of_batch(id: String, parts: &[Receipt], now: Time) -> Result<Self> {
        let unwritten = || Error::internal("a batch's receipt does not encode");
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
        serde_json::to_writer(&mut encoder, parts).map_err(|_| unwritten())?;
        let parts = BASE64_STANDARD.encode(encoder.finish().map_err(|_| unwritten())?);
        Ok(Self::new(id, Marks::default(), &BatchResult { parts }, now))
    }

    /// The receipts of a batch's items. It fails for any other receipt.
    pub fn parts(&self) -> Result<Vec<Receipt>> {
        let unreadable = || Error::internal("a batch's receipt does not decode");
        let deflated = BASE64_STANDARD.decode(self.result::<BatchResult>()?.parts).map_err(|_| unreadable())?;
        let mut json = String::new();
        DeflateDecoder::new(&deflated[..]).take(MAX_BATCH_BYTES).read_to_string(&mut json).map_err(|_| unreadable())?;
        serde_json::from_str(&json).map_err(|_| unreadable())
    }

    pub fn new(id: String, marks: Marks, result: &impl Serialize, now: Time) -> Self {
        Self {
            id,
            version: 0,
            at: Some(now),
            outlives_action: false,
            marks,
            result: serde_json::json!(result).to_string(),
        }
    }

    /// Takes the place of an action's lost receipt. It has no marks, since those can't be made without the key.
    pub fn stand_in(id: String, action: &ActionId, at: Time) -> Self {
        Self::new(id, Marks::default(), &serde_json::json!({ "action_id": action }), at)
    }

    /// The action, if this is a [`Receipt::stand_in`].
    pub fn stands_in_for(&self) -> Option<ActionId> {
        if self.marks.0.is_empty() { self.made_event() } else { None }
    }

    /// The id of the action or edit that the call recorded.
    pub fn made_event(&self) -> Option<ActionId> {
        match RecordId::parse(&self.made()?) {
            RecordId::Action(id) if id.correction().is_none() => Some(id),
            _ => None,
        }
    }

    pub fn outliving_its_action(self) -> Self {
        Self { outlives_action: true, ..self }
    }

    pub fn result<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.result).map_err(|_| Error::internal("a receipt does not decode"))
    }

    /// The id of the action, correction, link or experiment that the call made, wherever its tool keeps that.
    pub fn made(&self) -> Option<String> {
        let result: serde_json::Value = self.result().ok()?;
        let places = ["/output/action_id", "/action_id", "/thing/link", "/thing/experiment"];
        places.iter().find_map(|place| result.pointer(place)?.as_str()).map(str::to_owned)
    }

    /// The refusal of a call that has this key, and differs from the first in `field`.
    pub fn reused(field: &str) -> Error {
        Error::invalid_request(format!(
            "This `idempotency_key` was used by a call with another {field}, so nothing was recorded. \
             Send a new key for a new call."
        ))
    }

    /// Each tool has idempotency keys of its own.
    pub fn id_for(tool: &str, key: &str) -> String {
        digest(&[tool, key], digest::FULL)
    }
}

/// The first of `differences` that is in a call's own words, if the first call is too long ago for a retry.
pub fn late_rewording<'a>(differences: &[&'a str], first_at: Option<Time>, now: Time) -> Option<&'a str> {
    let is_late = first_at.is_some_and(|first_at| now - first_at > REWORDING_TIME);
    differences.iter().copied().find(|field| is_late && WORDS.contains(field))
}

impl Marks {
    pub fn new<'a>(key: &str, fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Self {
        let mut marks = BTreeMap::new();
        for (field, value) in fields {
            if let Some(value) = value {
                marks.insert(field.to_owned(), digest(&[key, &value], MARK_WIDTH));
            }
        }
        Self(marks)
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    /// The fields that one call gave and the other did not, or gave otherwise.
    pub fn differences<'a>(&'a self, other: &'a Marks) -> Vec<&'a str> {
        let changed = self.0.keys().filter(|field| self.0.get(*field) != other.0.get(*field));
        let added = other.0.keys().filter(|field| !self.has(field));
        changed.chain(added).map(String::as_str).collect()
    }
}
