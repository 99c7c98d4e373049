//! What the console says after a form: what happened, to which record, and the tool's hints.

use serde::{Deserialize, Serialize};

use crate::domain::ids::ActionId;
use crate::domain::text::excerpt;
use crate::web::explain;

// A notice travels in a cookie, which browsers drop past 4 KB.
const LONGEST_NAME: usize = 80;
const MAX_HINT_BYTES: usize = 1500;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notice {
    /// A word or two: "Logged", "Link made".
    pub headline: String,
    /// The name of what the form touched.
    pub name: String,
    /// The path of that record's page. Empty if it has none.
    pub path: String,
    /// How things stand now.
    pub detail: String,
    pub hints: Vec<String>,
    pub undo: Option<Undo>,
}

/// What the notice's Undo takes back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Undo {
    /// An action, a correction or a merge.
    Action(ActionId),
    /// Of the opportunity `id`, or else of `url`. The other is empty.
    Dismissal { id: String, url: String },
}

impl Undo {
    /// `None` if the URL would not fit in the cookie. A dismissal has no hints, so it can have their room.
    pub fn of_dismissal(id: &str, url: &str) -> Option<Self> {
        (url.len() <= MAX_HINT_BYTES).then(|| Self::Dismissal { id: id.into(), url: url.into() })
    }
}

impl Notice {
    pub fn new(headline: &str, name: &str) -> Self {
        Self { headline: headline.into(), name: excerpt(name, LONGEST_NAME), ..Self::default() }
    }

    pub fn linking(self, path: &str) -> Self {
        Self { path: path.into(), ..self }
    }

    pub fn saying(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// Takes the hints as a tool gave them.
    pub fn with_hints(mut self, hints: &[String]) -> Self {
        self.hints.extend(hints.iter().map(|hint| explain::for_people(hint)));
        while self.hints.iter().map(String::len).sum::<usize>() > MAX_HINT_BYTES {
            self.hints.pop();
        }
        self
    }

    pub fn undoable(self, action: Option<ActionId>) -> Self {
        Self { undo: action.map(Undo::Action), ..self }
    }
}
