//! The names and values of a query string or a form.

use std::collections::BTreeMap;

use axum::http::Uri;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::domain::digest::{self, digest};
use crate::random;

/// The hidden field that says what a form does.
pub const JOB: &str = "do";
/// The hidden field that tells one showing of a form from the next.
pub const NONCE: &str = "idempotency_key";
/// The hidden field with a fingerprint of the address at which the form was shown.
pub const SHOWN_AT: &str = "shown_at";
/// `seen.note` is the hidden field with a fingerprint of the note as the page showed it.
pub const SEEN: &str = "seen.";
/// A field that no page sends back.
pub const SECRET: &str = "secret";

const FINGERPRINT_WIDTH: usize = 8;

#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Fields(BTreeMap<String, String>);

/// Stands for a text. It is the same for the text and for what a browser sends back of it.
pub fn fingerprint(text: &str) -> String {
    digest(&[&with_plain_line_breaks(text.trim())], FINGERPRINT_WIDTH)
}

/// A browser sends each line break as two characters.
fn with_plain_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Fields {
    pub fn of_query(uri: &Uri) -> Self {
        Self(url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect())
    }

    /// Empty if it is missing.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", |value| value.trim())
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        Some(self.get(name)).filter(|value| !value.is_empty())
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.trim()))
    }

    /// Those of `names` that were given, as a tool's arguments.
    pub fn arguments(&self, names: &[&str]) -> Value {
        let mut arguments = Map::new();
        for &name in names {
            if let Some(value) = self.given(name) {
                arguments.insert(name.to_owned(), with_plain_line_breaks(value).into());
            }
        }
        arguments.into()
    }

    /// The fingerprint of a value that the page showed, if the form brought one.
    pub fn seen(&self, name: &str) -> Option<&str> {
        self.given(&format!("{SEEN}{name}"))
    }

    /// Whether the person changed a field from what the page showed in it.
    pub fn is_edited(&self, name: &str) -> bool {
        match self.seen(name) {
            Some(seen) => self.0.contains_key(name) && seen != fingerprint(self.get(name)),
            None => self.given(name).is_some(),
        }
    }

    /// The same for a form that is sent twice, and another if it is sent again with other values.
    pub fn idempotency_key(&self) -> String {
        if self.given(NONCE).is_none() {
            return random::text(digest::FULL);
        }
        self.digest_of(|name| name != SHOWN_AT)
    }

    /// The same for two showings of a form at one address, if they were filled in alike.
    pub fn content_digest(&self) -> String {
        self.digest_of(|name| name != NONCE && !name.starts_with(SEEN))
    }

    fn digest_of(&self, includes: impl Fn(&str) -> bool) -> String {
        let included = self.iter().filter(|(name, _)| includes(name));
        let parts: Vec<_> = included.flat_map(|(name, value)| [name, value]).collect();
        digest(&parts, digest::FULL)
    }
}
