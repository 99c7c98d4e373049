//! A reply that was found in a thread, and how it fits in with what has been logged.

use chrono::TimeDelta;

use super::post::OurPost;
use super::thread::Entry;
use crate::domain::opportunity::event::{Direction, Event};
use crate::domain::opportunity::state::State;
use crate::domain::people::author::Author;
use crate::domain::time::Time;

/// An agent may give only the day on which a message came.
const DATING_SLACK: TimeDelta = TimeDelta::days(1);

#[derive(Debug, PartialEq)]
pub struct Reply<'a> {
    pub entry: &'a Entry,
    /// The post whose opportunity it belongs on.
    pub to: &'a OurPost,
    /// The thread shows our answer to it, whether or not that was logged.
    pub is_answered: bool,
    /// No other reply in the thread waits on the same opportunity.
    pub is_alone: bool,
}

impl Reply<'_> {
    /// As an agent would give them, from the name in the action's summary.
    pub fn writer(&self) -> Option<Author> {
        Author::read(&self.entry.writer.name, Some(&self.entry.url)).ok()?
    }

    /// Since when the reply waits for our answer, or `None` if the thread shows one. An action that we logged after the
    /// reply did not answer it, or the thread would show that, so the wait is dated from that action. An action that
    /// closed the opportunity is the exception: it has dealt with the reply.
    pub fn waits_from(&self, written_at: Time, state: Option<&State>) -> Option<Time> {
        let last_answer = state.filter(|state| state.stage.is_open()).and_then(|state| state.exchange.answered_at());
        (!self.is_answered).then(|| written_at.max(self.to.sent_at).max(last_answer.unwrap_or_default()))
    }

    /// Whether the event is a message of theirs with no URL, logged since this was written.
    pub fn may_be_told_by(&self, event: &Event) -> bool {
        let Some(action) = event.action().filter(|_| !event.undone) else { return false };
        let written_at = self.entry.written_at;
        let is_since = event.at >= written_at && written_at - action.occurred_at < DATING_SLACK;
        action.direction == Some(Direction::In) && action.url.is_none() && is_since
    }
}
