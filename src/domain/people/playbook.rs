//! What every agent should know: notes on topics, and the rules of communities.

use serde::{Deserialize, Serialize};

use super::community;
use crate::domain::figures::catalog::Catalog;
use crate::domain::text::folded;
use crate::domain::time::Time;
use crate::error::{Error, Result};

/// Every briefing carries all the topics, so they are kept short.
const MAX_TOPIC_BYTES: usize = 4096;
const MAX_COMMUNITIES: usize = 200;
const MAX_VERSIONS: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum About {
    Topic(String),
    /// As [`community::read`] gives it.
    Community(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    pub text: Option<String>,
    pub off_limits: bool,
    /// How many threads we may open there in 7 days.
    pub max_per_week: Option<u32>,
}

/// One version of a note. An empty one says that the note was removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub about: About,
    #[serde(flatten)]
    pub content: Content,
    /// The name of the credential that wrote it.
    pub by: String,
    pub at: Time,
}

/// The latest versions of one note, the oldest first. It is stored apart, so that briefings and advice don't read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteHistory {
    pub about: About,
    pub version: u32,
    pub versions: Vec<Note>,
}

impl About {
    /// The same for every spelling of its name.
    pub fn key(&self) -> String {
        match self {
            Self::Topic(name) => format!("t{}", community::key(&folded(name))),
            Self::Community(name) => format!("c{}", community::key(name)),
        }
    }

    pub fn name(&self) -> &str {
        let (Self::Topic(name) | Self::Community(name)) = self;
        name
    }

    pub fn topic(&self) -> Option<&str> {
        if let Self::Topic(name) = self { Some(name) } else { None }
    }

    pub fn community(&self) -> Option<&str> {
        if let Self::Community(name) = self { Some(name) } else { None }
    }
}

impl Content {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl NoteHistory {
    pub fn unwritten(about: About) -> Self {
        Self { about, version: 0, versions: Vec::new() }
    }

    /// `None` if it was removed, or never written.
    pub fn current(&self) -> Option<&Note> {
        self.versions.last().filter(|note| !note.content.is_empty())
    }

    pub fn write(&mut self, content: Content, by: &str, at: Time) {
        self.versions.push(Note { about: self.about.clone(), content, by: by.to_owned(), at });
        if self.versions.len() > MAX_VERSIONS {
            self.versions.remove(0);
        }
    }
}

/// What a call's `topic` or `community` names.
pub fn about(topic: Option<&str>, community: Option<&str>) -> Result<About> {
    match (topic, community) {
        (Some(topic), None) => Ok(About::Topic(topic.to_owned())),
        (None, Some(text)) => community::read(text).map(About::Community).ok_or_else(community::unknown_form),
        (None, None) => Err(Error::invalid_input("topic", "or `community` is required")),
        (Some(_), Some(_)) => Err(Error::invalid_request("Give only one of `topic` and `community`.")),
    }
}

/// Refuses `new` if the project has no room for it beside `notes`, which may hold its earlier version.
pub fn check_room(notes: &[Note], new: &Note) -> Result<()> {
    let key = new.about.key();
    let afterwards = || notes.iter().filter(|note| note.about.key() != key).chain([new]);
    let size = |note: &Note| Some(note.about.topic()?.len() + note.content.text.as_ref().map_or(0, String::len));
    let topic_bytes: usize = afterwards().filter_map(size).sum();
    if new.about.topic().is_some() && topic_bytes > MAX_TOPIC_BYTES {
        let problem = format!(
            "would bring the project's topics to {topic_bytes} bytes, and they may have {MAX_TOPIC_BYTES} in all. \
             Shorten it, or shorten or remove another topic"
        );
        return Err(Error::invalid_input("text", problem));
    }
    if new.about.community().is_some() && afterwards().filter_map(|it| it.about.community()).count() > MAX_COMMUNITIES {
        let problem = format!("would be one more than the {MAX_COMMUNITIES} that a project may have. Remove one first");
        return Err(Error::invalid_input("community", problem));
    }
    Ok(())
}

/// Copies to the catalog what other calls must know of a note without reading it.
pub fn copy_rules(about: &About, content: &Content, catalog: &mut Catalog) {
    let Some(key) = about.community().map(community::key) else { return };
    catalog.off_limits.remove(&key);
    catalog.paced.remove(&key);
    if content.off_limits {
        catalog.off_limits.insert(key.clone());
    }
    if content.max_per_week.is_some() {
        catalog.paced.insert(key);
    }
}
