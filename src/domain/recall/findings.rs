//! Whether an opportunity matches a query, and which of its texts shows that best.

use super::words::{WordSet, Words};
use crate::domain::ids::ActionId;
use crate::domain::time::Time;

/// The action that some texts are from.
#[derive(Clone, Debug)]
pub struct Source {
    pub action: ActionId,
    pub occurred_at: Time,
}

/// A text to show for a match.
#[derive(Clone, Debug)]
pub struct Passage {
    pub text: String,
    /// `None` for an opportunity's own text.
    pub source: Option<Source>,
    /// How many of the words its action or opportunity has.
    word_count: u32,
}

/// What has been found on one opportunity and its actions, or on one loose action.
#[derive(Debug, Default)]
pub struct Findings {
    found: WordSet,
    pub best: Option<Passage>,
    /// When the latest thing on it occurred.
    last_activity: Option<Time>,
}

impl Findings {
    /// Looks in the texts of one action, or in those of the opportunity itself. `source` is asked only if a word is there.
    pub fn look_in(&mut self, words: &Words, texts: &[Option<&str>], source: impl FnOnce() -> Option<Source>) {
        let mut found = 0;
        let mut best_text = "";
        let mut most_in_one = 0;
        for text in texts.iter().flatten() {
            let in_text = words.found_in(text);
            found |= in_text;
            if in_text.count_ones() > most_in_one {
                most_in_one = in_text.count_ones();
                best_text = text;
            }
        }
        if found != 0 {
            self.found |= found;
            self.offer(Passage { text: best_text.to_owned(), source: source(), word_count: found.count_ones() });
        }
    }

    pub fn note_activity(&mut self, time: Time) {
        self.last_activity = self.last_activity.max(Some(time));
    }

    /// Takes in what was found on an opportunity that was merged into this one.
    pub fn absorb(&mut self, other: Findings) {
        self.found |= other.found;
        self.last_activity = self.last_activity.max(other.last_activity);
        if let Some(passage) = other.best {
            self.offer(passage);
        }
    }

    pub fn has_all(&self, words: &Words) -> bool {
        self.found == words.all()
    }

    pub fn source(&self) -> Option<&Source> {
        self.best.as_ref()?.source.as_ref()
    }

    /// When the action that is shown occurred. An opportunity's own text is as recent as the latest thing on it.
    pub fn occurred_at(&self) -> Option<Time> {
        self.source().map(|source| source.occurred_at).or(self.last_activity)
    }

    /// The one with the most words is shown. Among those an action comes first, and then the latest.
    fn offer(&mut self, passage: Passage) {
        let rank = |passage: &Passage| (passage.word_count, passage.source.as_ref().map(|source| source.occurred_at));
        if self.best.as_ref().is_none_or(|best| rank(&passage) > rank(best)) {
            self.best = Some(passage);
        }
    }
}
