//! The few fields of an item that a search needs, read straight from its packed text.
//!
//! A search goes through tens of thousands of items, and unpacking a whole record takes many times as long. The short
//! names here are the codes in `packing.rs`, which never change.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::codec::{self, PACKED};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::exchange::permalink_mark;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::{self, Item};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OpportunityTexts {
    /// Only on an opportunity that is stored under another id than its own.
    #[serde(rename = "i")]
    pub own_id: Option<OpportunityId>,
    #[serde(rename = "c", with = "chrono::serde::ts_microseconds")]
    pub created_at: Time,
    #[serde(rename = "t")]
    title: Option<String>,
    #[serde(rename = "n")]
    pub note: Option<String>,
    #[serde(rename = "ne")]
    pub note_edit: Option<u32>,
    #[serde(rename = "au")]
    author: Author,
    #[serde(rename = "mi")]
    pub merged_into: Option<IgnoredAny>,
    #[serde(rename = "mb")]
    pub members: BTreeMap<OpportunityId, IgnoredAny>,
    #[serde(rename = "er")]
    pub erased: Erased,
    #[serde(rename = "e")]
    exchange: Exchange,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Exchange {
    #[serde(rename = "nt")]
    noticed: Vec<NoticedReply>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NoticedReply {
    #[serde(rename = "mk")]
    mark: String,
    #[serde(rename = "ir")]
    is_replaced: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Author {
    #[serde(rename = "pf")]
    profile: Option<String>,
    #[serde(rename = "nd")]
    named: Named,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    #[serde(rename = "nm")]
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Erased {
    #[serde(rename = "th")]
    pub through: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EventTexts {
    #[serde(rename = "a", with = "chrono::serde::ts_microseconds")]
    pub at: Time,
    #[serde(rename = "un")]
    pub undone: bool,
    #[serde(rename = "y")]
    pub body: Body,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Body {
    #[serde(rename = "A")]
    pub action: Option<ActionTexts>,
    #[serde(rename = "E")]
    pub edit: Option<Edit>,
}

/// As they are now. What a correction has replaced is kept elsewhere in the item, and is not searched.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ActionTexts {
    #[serde(rename = "o", with = "chrono::serde::ts_microseconds")]
    pub occurred_at: Time,
    #[serde(rename = "m")]
    summary: Option<String>,
    #[serde(rename = "n")]
    note: Option<String>,
    #[serde(rename = "t")]
    title: Option<String>,
    #[serde(rename = "ur")]
    url: Option<String>,
    #[serde(rename = "oc")]
    outcome: Outcome,
    #[serde(rename = "in")]
    is_noticed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    #[serde(rename = "ev")]
    evidence: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Edit {
    #[serde(rename = "lc", with = "chrono::serde::ts_microseconds_option")]
    pub last_contact: Option<Time>,
    #[serde(rename = "n")]
    pub note: Option<String>,
}

pub fn read<Texts: DeserializeOwned>(item: &Item) -> Result<Texts> {
    item::refuse_newer(item)?;
    serde_json::from_str(&codec::packed_text(item).unwrap_or_default()).map_err(|_| item::unreadable::<Texts>())
}

impl OpportunityTexts {
    /// The marks of the noticed replies whose place an agent's action has taken.
    pub fn replaced_marks(&self) -> Vec<String> {
        self.exchange.noticed.iter().filter(|reply| reply.is_replaced).map(|reply| reply.mark.clone()).collect()
    }

    /// `item` is the one that these were read from, which has the other texts as attributes of their own.
    pub fn all<'a>(&'a self, item: &'a Item) -> [Option<&'a str>; 5] {
        let author = self.author.profile.as_deref().or(self.author.named.name.as_deref());
        [self.note.as_deref(), self.title.as_deref(), item::text(item, "contact"), author, item::text(item, "url")]
    }
}

impl ActionTexts {
    /// Whether it is the watch's action for a reply with one of these marks.
    pub fn is_replaced(&self, marks: &[String]) -> bool {
        self.is_noticed && self.url.as_deref().and_then(permalink_mark).is_some_and(|mark| marks.contains(&mark))
    }

    /// On an opportunity, the title that counts is the opportunity's, which may have been corrected since.
    pub fn all(&self, is_loose: bool) -> [Option<&str>; 5] {
        let title = self.title.as_deref().filter(|_| is_loose);
        [self.summary.as_deref(), self.note.as_deref(), self.outcome.evidence.as_deref(), title, self.url.as_deref()]
    }
}

pub fn is_forgotten(opportunity: &Item) -> bool {
    !opportunity.contains_key("url") && !opportunity.contains_key("contact")
}

/// The bytes of an item that are the record's own, as against its keys in the table and the indexes.
pub fn record_size(item: &Item) -> usize {
    [PACKED, "contact", "url"].into_iter().filter_map(|name| item.get(name)).map(item::scalar_size).sum()
}
