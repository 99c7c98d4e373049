//! What an item key and a range of them are.

use crate::domain::ids::ProjectId;
use crate::store::schema::Index;

/// Counters are spread over this many items, so that calls made at once seldom pick the same one.
pub const SHARDS: u8 = 16;

/// Sorts after every character of a key.
pub(super) const LAST: char = '~';

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub pk: String,
    pub sk: String,
}

/// The items of one partition whose sort keys are from `low` to `high`, both included.
#[derive(Clone, Debug)]
pub struct Range {
    pub index: Option<Index>,
    pub partition: String,
    pub low: String,
    pub high: String,
    pub descending: bool,
}

/// The records whose ids are from `first` up to those that begin with `last`. The default is all of them.
#[derive(Debug, Default)]
pub struct IdRange {
    pub first: String,
    pub last: Option<String>,
}

pub(super) fn key(pk: impl ToString, sk: impl Into<String>) -> Key {
    Key { pk: pk.to_string(), sk: sk.into() }
}

pub(super) fn prefixed(partition: impl ToString, prefix: &str) -> Range {
    let (low, high) = (if prefix.is_empty() { " " } else { prefix }.to_owned(), format!("{prefix}{LAST}"));
    Range { index: None, partition: partition.to_string(), low, high, descending: false }
}

pub(super) fn between(project: &ProjectId, prefix: &str, ids: &IdRange) -> Range {
    let high = format!("{prefix}{}{LAST}", ids.last.as_deref().unwrap_or_default());
    Range { low: format!("{prefix}{}", ids.first), high, ..prefixed(project, prefix) }
}

impl Range {
    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    /// This range, `last`, and all that lies between them.
    pub fn through(&self, last: &Self) -> Self {
        Self { high: last.high.clone(), ..self.clone() }
    }

    pub fn before(mut self, sort_key: &str) -> Self {
        let mut bound = sort_key.to_owned();
        if let Some(last) = bound.pop() {
            bound.extend([char::from((last as u8).saturating_sub(1)), LAST]);
            self.high = self.high.min(bound);
        }
        self
    }

    pub fn after(mut self, sort_key: &str) -> Self {
        self.low = self.low.max(format!("{sort_key} "));
        self
    }

    pub(super) fn of(self, index: Index) -> Self {
        Self { index: Some(index), ..self }
    }
}

pub fn partition(owner: impl ToString) -> Range {
    prefixed(owner, "")
}
