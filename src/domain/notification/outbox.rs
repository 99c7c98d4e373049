//! The messages that a target has yet to take.
//!
//! A message waits as ids, times and counts. Its text is read from the records at each try, so there is nothing here
//! for `forget` to erase, and what it has erased can't be sent.

use chrono::{NaiveDate, TimeDelta};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use super::Topic;
use super::health::{Failure, FailureKind};
use crate::domain::access::workspace::Project;
use crate::domain::ids::{ActionId, OpportunityId, WatchId};
use crate::domain::time::Time;
use crate::domain::watch::inbox::Seen;

const RETRIED_FOR: TimeDelta = TimeDelta::days(1);
/// The pause before a message's second try. It doubles after each further failure.
const FIRST_PAUSE: TimeDelta = TimeDelta::seconds(30);
const LONGEST_PAUSE: TimeDelta = TimeDelta::hours(1);
/// With this many waiting, what happens next stays in the project's records until there is room.
const MAX_MESSAGES: usize = 20;
const MAX_MENTIONS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outbox {
    /// The oldest first.
    waiting: Vec<Waiting>,
    /// The target asked for no messages until then.
    paused_until: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Waiting {
    draft: Draft,
    since: Time,
    failures: u32,
    next_try: Time,
}

/// A message without its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub heading: Heading,
    pub lists: Vec<List<Mention>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    /// The same at every try.
    pub id: String,
    pub topic: Topic,
    pub made_at: Time,
    /// The day that a digest is for. Other messages have none.
    pub date: Option<NaiveDate>,
    pub zone: Tz,
    /// The project's slug.
    pub project: String,
    /// Where the console is, with no trailing slash.
    pub base_url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct List<Row> {
    pub name: ListName,
    pub rows: Vec<Row>,
    /// How many were left out.
    pub more: usize,
    /// Counting stopped, so there may be more still.
    pub is_uncounted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ListName {
    Unanswered,
    Due,
    New,
    Replies,
    Outcomes,
    Matches,
    TroubledWatches,
}

/// The records that one row of a message is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub opportunity: Option<OpportunityId>,
    pub action: Option<ActionId>,
    pub inbox_item: Option<Seen>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub watch: Option<WatchId>,
    /// When it happened, or when it is due.
    pub at: Option<Time>,
    /// A title or an author that the opportunity gains later is left out, so that every try has the same body.
    pub has_title: bool,
    pub has_author: bool,
}

impl Heading {
    pub fn new(id: String, topic: Topic, project: &Project, base_url: &str, made_at: Time) -> Self {
        let base_url = base_url.to_owned();
        Self { id, topic, made_at, date: None, zone: project.timezone, project: project.slug.clone(), base_url }
    }
}

impl Outbox {
    /// Adds the message, unless one with its id is waiting already.
    pub fn add(&mut self, draft: Draft, now: Time) {
        if self.waiting.iter().all(|waiting| waiting.draft.heading.id != draft.heading.id) {
            self.waiting.push(Waiting { draft, since: now, failures: 0, next_try: now });
        }
    }

    pub fn remove(&mut self, id: &str) {
        self.waiting.retain(|waiting| waiting.draft.heading.id != id);
    }

    pub fn count(&self) -> usize {
        self.waiting.len()
    }

    pub fn has_room(&self) -> bool {
        let mentions: usize = self.waiting.iter().flat_map(|it| &it.draft.lists).map(|list| list.rows.len()).sum();
        self.waiting.len() < MAX_MESSAGES && mentions < MAX_MENTIONS
    }

    /// Those to try now, the oldest first.
    pub fn due(&self, now: Time) -> Vec<Draft> {
        let due = self.waiting.iter().filter(|waiting| self.time_for(waiting) <= now);
        due.map(|waiting| waiting.draft.clone()).collect()
    }

    pub fn next_try(&self) -> Option<Time> {
        self.waiting.iter().map(|waiting| self.time_for(waiting)).min()
    }

    fn time_for(&self, waiting: &Waiting) -> Time {
        waiting.next_try.max(self.paused_until.unwrap_or_default())
    }

    /// Ends every pause.
    pub fn retry_all(&mut self, now: Time) {
        self.paused_until = None;
        for waiting in &mut self.waiting {
            waiting.next_try = waiting.next_try.min(now);
        }
    }

    /// Sets the message's next try, and returns how many messages are given up.
    pub(super) fn note_failure(&mut self, id: &str, failure: &Failure, now: Time) -> usize {
        let count_before = self.waiting.len();
        match failure.kind {
            FailureKind::Gone => self.waiting.clear(),
            FailureKind::Busy(wait) => self.paused_until = Some(now + wait.min(RETRIED_FOR)),
            FailureKind::Refused | FailureKind::NoAnswer => {}
        }
        if let Some(waiting) = self.waiting.iter_mut().find(|waiting| waiting.draft.heading.id == id) {
            waiting.next_try = now + LONGEST_PAUSE.min(FIRST_PAUSE * (1 << waiting.failures.min(10)));
            waiting.failures += 1;
            if now - waiting.since >= RETRIED_FOR {
                self.remove(id);
            }
        }
        count_before - self.waiting.len()
    }
}

impl<Row> List<Row> {
    /// The first `limit` of `rows`.
    pub fn cut(name: ListName, mut rows: Vec<Row>, limit: usize) -> Self {
        let more = rows.len().saturating_sub(limit);
        rows.truncate(limit);
        Self { name, rows, more, is_uncounted: false }
    }

    pub fn total(&self) -> usize {
        self.rows.len() + self.more
    }
}
