//! Something that the server looks at each hour for a project: a search, a feed, or the replies to our posts.

pub mod alert_link;
pub mod feed_url;
pub mod health;
pub mod inbox;
pub mod quota;
pub mod reason;
pub mod schedule;
pub mod search_position;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use self::health::Problem;
use crate::domain::correction::{Amendment, Corrections, Patch};
use crate::domain::digest::digest;
use crate::domain::ids::{RANDOM_WIDTH, WatchId};
use crate::domain::recall::folding::fold;
use crate::domain::replies::rota::Rota;
use crate::domain::text::folded;
use crate::domain::time::Time;
use crate::error::{Error, Result};

pub const MAX_OPEN: usize = 20;

// A service on which conversations can be searched. A doc comment here would go into every agent's context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Hackernews,
    Github,
    Stackexchange,
    Bluesky,
}

impl Signal {
    pub const ALL: [Self; 4] = [Self::Hackernews, Self::Github, Self::Stackexchange, Self::Bluesky];

    pub fn title(self) -> &'static str {
        match self {
            Self::Hackernews => "Hacker News",
            Self::Github => "GitHub",
            Self::Stackexchange => "Stack Exchange",
            Self::Bluesky => "Bluesky",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub id: WatchId,
    pub version: u32,
    pub kind: WatchKind,
    pub created_at: Time,
    /// The name of the credential that made it.
    pub by: String,
    pub closed: bool,
    #[serde(default)]
    pub corrections: Corrections,
    pub last_run_at: Option<Time>,
    /// What went wrong in the last run.
    #[serde(default)]
    pub problems: Vec<Problem>,
    /// The first of the runs that have failed in a row, up to the last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_since: Option<Time>,
    #[serde(default)]
    pub position: SavedPosition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum WatchKind {
    Search { query: String, sources: BTreeSet<Signal>, exclude: BTreeSet<String> },
    Feed { url: String, exclude: BTreeSet<String> },
    Replies,
}

/// How far a watch has read. Each kind keeps a type of its own in here, as JSON. It must hold no stranger's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedPosition(String);

impl SavedPosition {
    pub fn of(position: &impl Serialize) -> Self {
        Self(serde_json::json!(position).to_string())
    }

    /// The default before the first run.
    pub fn read<T: DeserializeOwned + Default>(&self) -> T {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

impl WatchKind {
    /// A hash of what is watched, so that the same watch can't be made twice.
    pub fn id(&self, salt: &str) -> WatchId {
        let words = |words: &BTreeSet<String>| Vec::from_iter(words.iter().cloned()).join("\n");
        let hash = match self {
            Self::Search { query, sources, exclude } => {
                let sources = serde_json::json!(sources).to_string();
                digest(&[salt, "search", &folded(query), &sources, &words(exclude)], RANDOM_WIDTH)
            }
            Self::Feed { url, exclude } => digest(&[salt, "feed", url, &words(exclude)], RANDOM_WIDTH),
            Self::Replies => digest(&[salt, "replies"], RANDOM_WIDTH),
        };
        WatchId(format!("wat_{hash}"))
    }

    /// Whether a post with this text is left out.
    pub fn excludes(&self, text: &str) -> bool {
        let (Self::Search { exclude, .. } | Self::Feed { exclude, .. }) = self else { return false };
        let text = fold(text);
        exclude.iter().any(|word| has_word(&text, &fold(word)))
    }

    /// As it may be shown and exported.
    pub fn without_secrets(&self) -> Self {
        match self {
            Self::Feed { url, exclude } => Self::Feed { url: feed_url::redacted(url), exclude: exclude.clone() },
            other => other.clone(),
        }
    }
}

/// `job` is in "a job" and in "找job", and not in "jobless". Scripts that have no spaces have no edges of words either.
fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: Option<char>| c.is_some_and(|c| c.is_numeric() || c.is_lowercase());
    text.match_indices(word).any(|(at, _)| {
        let starts_inside = is_letter(word.chars().next()) && is_letter(text[..at].chars().next_back());
        let ends_inside = is_letter(word.chars().next_back()) && is_letter(text[at + word.len()..].chars().next());
        !starts_inside && !ends_inside
    })
}

impl Watch {
    pub fn new(kind: WatchKind, salt: &str, by: &str, now: Time) -> Self {
        Self {
            id: kind.id(salt),
            version: 0,
            kind,
            created_at: now,
            by: by.to_owned(),
            closed: false,
            corrections: Corrections::default(),
            last_run_at: None,
            problems: Vec::new(),
            failing_since: None,
            position: SavedPosition::default(),
        }
    }

    /// Only whether it is closed can be corrected: what it watches is its identity.
    pub fn amended(&self, amendment: &Amendment) -> Self {
        let mut watch = self.clone();
        let values = watch.corrections.amend(amendment, Patch { closed: Some(self.closed), ..Patch::default() });
        watch.closed = values.closed.unwrap_or(self.closed);
        if self.closed && !watch.closed {
            watch.last_run_at = None;
            watch.problems.clear();
            watch.failing_since = None;
        }
        watch
    }

    /// Which of our posts the watch on replies covered in its last run, in sentences.
    pub fn coverage(&self) -> Option<String> {
        let has_looked = self.kind == WatchKind::Replies && self.last_run_at.is_some() && !self.closed;
        has_looked.then(|| self.position.read::<Rota>().coverage())
    }

    /// When it was made, or last opened again.
    pub fn opened_at(&self) -> Time {
        self.corrections.kept.last().map_or(self.created_at, |correction| correction.at)
    }
}

/// Refuses one more open watch where `open` are open already.
pub fn require_room(open: usize) -> Result<()> {
    if open < MAX_OPEN {
        return Ok(());
    }
    Err(Error::invalid_request(format!(
        "A project has at most {MAX_OPEN} watches. `list_inbox` lists them: end one with its `id` and `closed: true`."
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_excluded_whole_in_any_case_and_script() {
        let exclude = ["job", "c++", "招聘", "cafe"].map(String::from).into();
        let kind = WatchKind::Feed { url: String::new(), exclude };
        for text in ["A JOB!", "找job", "modern C++20", "我们招聘了", "Café"] {
            assert!(kind.excludes(text), "{text}");
        }
        for text in ["jobless", "cronjob", "abc++", ""] {
            assert!(!kind.excludes(text), "{text}");
        }
    }
}
