//! Who wrote last: whether a message of theirs waits for our answer, and when we first wrote.

use chrono::SubsecRound;
use serde::{Deserialize, Serialize};

use super::action::{Action, Direction};
use super::event::Event;
use crate::domain::digest::digest;
use crate::domain::ids::OpportunityId;
use crate::domain::place::Place;
use crate::domain::time::Time;

/// More than one is kept since an answer that is logged late may fall between two of their messages.
const MAX_UNANSWERED: usize = 8;
const MAX_NOTICED: usize = 8;
const MARK_WIDTH: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    /// Their messages since `answered_at`, the oldest first.
    heard_at: Vec<Time>,
    /// The last time that we wrote, closed the opportunity or set a follow-up.
    answered_at: Option<Time>,
    /// The first action of ours on this very opportunity.
    pub opened_at: Option<Time>,
    /// Whether an action of ours on this very opportunity was a mail, although it has another channel.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_mail: bool,
    /// Whether one that was merged into it has an action of ours.
    is_opened_elsewhere: bool,
    /// The oldest first. Of those that are not replaced, only the latest are kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    noticed: Vec<NoticedReply>,
    /// The latest replies that wait and have a permalink, with their writers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    waiting: Vec<WaitingReply>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct WaitingReply {
    waits_from: Time,
    writer: OpportunityId,
}

/// A reply that the watch has logged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct NoticedReply {
    /// A digest of its permalink.
    mark: String,
    /// Whether an agent has logged that reply too.
    #[serde(default)]
    is_replaced: bool,
}

impl Exchange {
    /// Notes an action of theirs, which then waits for our answer.
    pub fn receive(&mut self, action: &Action, sent_at: Time) {
        if action.is_noticed {
            self.remember(noticed_mark(action).map(|mark| NoticedReply { mark, is_replaced: false }));
            if let Some(waits_from) = action.waits_from {
                self.wait_for(action, waits_from);
            }
        } else if let Some(index) = self.index_of_repeated(action) {
            self.noticed[index].is_replaced = true;
        } else {
            self.wait_for(action, sent_at);
        }
    }

    fn wait_for(&mut self, action: &Action, from: Time) {
        self.hear(from);
        let waits_from = from.trunc_subsecs(3);
        self.note_writers(action.writer.clone().map(|writer| WaitingReply { waits_from, writer }));
    }

    /// Whether the action tells again of a reply that the watch has logged.
    pub fn is_repeated_by(&self, action: &Action) -> bool {
        self.index_of_repeated(action).is_some()
    }

    fn index_of_repeated(&self, action: &Action) -> Option<usize> {
        if action.direction != Some(Direction::In) || action.is_noticed || self.noticed.is_empty() {
            return None;
        }
        let mark = permalink_mark(action.url.as_deref()?)?;
        self.noticed.iter().position(|reply| reply.mark == mark)
    }

    /// The marks of the noticed replies that an agent has logged too. The agent's action takes the place of the
    /// watch's, which stays stored but is neither listed nor counted. So undoing the agent's brings the watch's back.
    pub fn replaced_marks(&self) -> impl Iterator<Item = &String> {
        self.noticed.iter().filter(|reply| reply.is_replaced).map(|reply| &reply.mark)
    }

    /// Whether the event is the watch's action for one of [`Exchange::replaced_marks`].
    pub fn has_replaced(&self, event: &Event) -> bool {
        let mark = event.action().and_then(noticed_mark);
        mark.is_some_and(|mark| self.replaced_marks().any(|replaced| *replaced == mark))
    }

    fn remember(&mut self, replies: impl IntoIterator<Item = NoticedReply>) {
        self.noticed.extend(replies);
        while self.noticed.len() - self.replaced_marks().count() > MAX_NOTICED
            && let Some(oldest) = self.noticed.iter().position(|reply| !reply.is_replaced)
        {
            self.noticed.remove(oldest);
        }
    }

    /// Adds `replies`, and lets go of those that no longer wait.
    fn note_writers(&mut self, replies: impl IntoIterator<Item = WaitingReply>) {
        self.waiting.extend(replies);
        self.waiting.retain(|reply| self.heard_at.contains(&reply.waits_from));
        self.waiting.drain(..self.waiting.len().saturating_sub(MAX_UNANSWERED));
    }

    /// The writer of each message that waits, or `None` for one with no permalink.
    pub fn waiting_writers(&self) -> impl Iterator<Item = Option<&OpportunityId>> {
        let unknown = self.heard_at.iter().filter(|at| self.waiting.iter().all(|reply| reply.waits_from != **at));
        self.waiting.iter().map(|reply| Some(&reply.writer)).chain(unknown.map(|_| None))
    }

    /// Whether some message waits, and each one that does is by one of these writers.
    pub fn waits_only_for(&self, is_among: impl Fn(&OpportunityId) -> bool) -> bool {
        !self.heard_at.is_empty() && self.waiting_writers().all(|writer| writer.is_some_and(&is_among))
    }

    /// Notes a message of theirs, unless we have answered since. If it has the same time as our answer, whichever is
    /// logged second counts as the later.
    fn hear(&mut self, at: Time) {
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
        self.note_writers([]);
        self.answered_at = self.answered_at.max(Some(at));
    }

    /// Notes an action of ours, which answers all that they wrote before it.
    pub fn write(&mut self, at: Time) {
        self.answer(at);
        self.opened_at = Some(self.opened_at.map_or(at, |first| first.min(at)));
    }

    pub fn absorb(&mut self, other: Exchange) {
        self.is_opened_elsewhere |= other.has_ours();
        self.answered_at = self.answered_at.max(other.answered_at);
        self.remember(other.noticed);
        for at in std::mem::take(&mut self.heard_at).into_iter().chain(other.heard_at) {
            self.hear(at);
        }
        self.note_writers(other.waiting);
    }

    pub fn unanswered_since(&self) -> Option<Time> {
        self.heard_at.first().copied()
    }

    /// Whether a message of theirs from this very time waits for our answer.
    pub fn was_heard_at(&self, at: Time) -> bool {
        self.heard_at.contains(&at.trunc_subsecs(3))
    }

    pub fn answered_at(&self) -> Option<Time> {
        self.answered_at
    }

    pub fn has_ours(&self) -> bool {
        self.opened_at.is_some() || self.is_opened_elsewhere
    }
}

/// The digest of its permalink, if the watch has logged the action.
pub fn noticed_mark(action: &Action) -> Option<String> {
    if action.is_noticed { permalink_mark(action.url.as_deref()?) } else { None }
}

/// The same for every spelling of an action's URL.
pub fn permalink_mark(url: &str) -> Option<String> {
    let place = Place::parse(url).ok()?;
    Some(digest(&[&place.identity()], MARK_WIDTH))
}
