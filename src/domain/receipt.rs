//! What an idempotency key remembers: the first result, and enough to tell a retry from a different call.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::domain::digest::{self, digest};
use crate::error::{Error, Result};

const MARK_WIDTH: usize = 6;

/// It outlives `forget`, so it holds no text of the user's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub version: u32,
    pub marks: Marks,
    /// JSON, in a form that the tool chooses.
    result: String,
}

/// A digest of each field that a call gave, salted with its key, which is not stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Marks(BTreeMap<String, String>);

impl Receipt {
    pub fn new(id: String, marks: Marks, result: &impl Serialize) -> Self {
        Self { id, version: 0, marks, result: serde_json::json!(result).to_string() }
    }

    pub fn result<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.result).map_err(|_| Error::internal("a receipt does not decode"))
    }

    /// The refusal of a call that has this key, and differs from the first in `field`.
    pub fn reused(field: &str) -> Error {
        Error::invalid_request(format!(
            "This `idempotency_key` was used by a call with another {field}, so nothing was recorded. \
             Send a new key for a new call."
        ))
    }

    /// Each tool has keys of its own.
    pub fn id_for(tool: &str, key: &str) -> String {
        digest(&[tool, key], digest::FULL)
    }
}

impl Marks {
    pub fn new<'a>(key: &str, fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Self {
        let mark = |(field, value): (&str, Option<String>)| Some((field.into(), digest(&[key, &value?], MARK_WIDTH)));
        Self(fields.into_iter().filter_map(mark).collect())
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    /// The fields that one call gave and the other did not, or gave otherwise.
    pub fn differences<'a>(&'a self, other: &'a Marks) -> Vec<&'a str> {
        let changed = self.0.iter().filter(|(field, mark)| other.0.get(*field) != Some(mark)).map(|(field, _)| field);
        changed.chain(other.0.keys().filter(|field| !self.has(field))).map(String::as_str).collect()
    }
}
