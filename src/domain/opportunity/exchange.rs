//! Who wrote last: whether a message of theirs waits for our answer, and when we first wrote.

use chrono::SubsecRound;
use serde::{Deserialize, Serialize};

use crate::domain::time::Time;

/// More than one is kept since an answer that is logged late may fall between two of their messages.
const MAX_UNANSWERED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    /// Their messages since `answered_at`, the oldest first.
    heard_at: Vec<Time>,
    /// The last time that we wrote, closed the opportunity or set a follow-up.
    answered_at: Option<Time>,
    /// The first action of ours on this very opportunity.
    pub opened_at: Option<Time>,
    /// Whether one that was merged into it has an action of ours.
    is_opened_elsewhere: bool,
}

impl Exchange {
    /// Of two things at the same moment, the one that is logged second counts as the later.
    pub fn hear(&mut self, at: Time) {
        let at = at.trunc_subsecs(3);
        if self.answered_at.is_some_and(|answered_at| answered_at > at) || self.heard_at.contains(&at) {
            return;
        }
        self.heard_at.push(at);
        self.heard_at.sort();
        // The oldest gives the length of the wait, and the newest says whether it has ended.
        if self.heard_at.len() > MAX_UNANSWERED {
            self.heard_at.remove(1);
        }
    }

    pub fn answer(&mut self, at: Time) {
        let at = at.trunc_subsecs(3);
        self.heard_at.retain(|heard_at| *heard_at > at);
        self.answered_at = self.answered_at.max(Some(at));
    }

    /// An action of ours.
    pub fn write(&mut self, at: Time) {
        self.answer(at);
        self.opened_at = Some(self.opened_at.map_or(at, |first| first.min(at)));
    }

    pub fn absorb(&mut self, other: Exchange) {
        self.is_opened_elsewhere |= other.has_ours();
        self.answered_at = self.answered_at.max(other.answered_at);
        for at in std::mem::take(&mut self.heard_at).into_iter().chain(other.heard_at) {
            self.hear(at);
        }
    }

    pub fn unanswered_since(&self) -> Option<Time> {
        self.heard_at.first().copied()
    }

    pub fn has_ours(&self) -> bool {
        self.opened_at.is_some() || self.is_opened_elsewhere
    }
}
