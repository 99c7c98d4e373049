//! Whether a watch is doing its work, so that a failure never looks like silence.

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Watch;
use super::reason::Reason;
use crate::domain::time::Time;

/// A new watch runs at the next tick, and then at most an hour and a half apart.
const FIRST_RUN_WITHIN: TimeDelta = TimeDelta::minutes(10);
const NEXT_RUN_WITHIN: TimeDelta = TimeDelta::hours(2);
/// An outage that lasts this long is no longer expected to pass.
const LONGEST_OUTAGE: TimeDelta = TimeDelta::days(1);

/// The later a status stands here, the more it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It has not run yet.
    Pending,
    Ok,
    /// There were more results than one run takes.
    Cut,
    Late,
    Failing,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    TooManyResults,
    /// Watches have used their share of a source's quota.
    QuotaSpent,
    /// No tick has run it.
    NotRun,
    /// It is paused until its workspace has credit again.
    OutOfCredit,
    /// The source gave no data.
    #[serde(untagged)]
    Source(Reason),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub cause: Cause,
    /// Whole sentences in our own words, never a source's.
    pub message: String,
    /// When it is worth trying again, if that is known.
    pub retry_at: Option<Time>,
}

pub struct Health {
    pub status: Status,
    /// The one that matters most first.
    pub problems: Vec<Problem>,
}

impl Cause {
    pub fn status(self) -> Status {
        match self {
            Self::TooManyResults => Status::Cut,
            Self::QuotaSpent | Self::NotRun => Status::Late,
            Self::OutOfCredit | Self::Source(_) => Status::Failing,
        }
    }

    /// Whether it is likely to end with nobody's help.
    pub fn passes(self) -> bool {
        match self {
            Self::Source(reason) => reason.passes(),
            Self::QuotaSpent => true,
            Self::TooManyResults | Self::NotRun | Self::OutOfCredit => false,
        }
    }
}

impl Problem {
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), retry_at: None }
    }

    pub fn until(self, time: Time) -> Self {
        Self { retry_at: Some(time), ..self }
    }
}

impl Watch {
    pub fn note_run(&mut self, problems: Vec<Problem>, now: Time) {
        self.last_run_at = Some(now);
        self.problems = problems;
        let has_failed = self.failures().next().is_some();
        self.failing_since = self.failing_since.or(Some(now)).filter(|_| has_failed);
    }

    /// Whether it fails in a way that needs someone's help, as against an outage that is likely to pass.
    pub fn fails_for_good(&self) -> bool {
        let outage = self.last_run_at.zip(self.failing_since).map(|(last, first)| last - first);
        self.failures().any(|cause| !cause.passes()) || outage.is_some_and(|outage| outage >= LONGEST_OUTAGE)
    }

    fn failures(&self) -> impl Iterator<Item = Cause> {
        self.problems.iter().map(|problem| problem.cause).filter(|cause| cause.status() == Status::Failing)
    }

    pub fn is_paused(&self) -> bool {
        self.problems.iter().any(|problem| problem.cause == Cause::OutOfCredit)
    }

    /// Pauses the watch for lack of credit. Its position stays, so the next run finds what it has missed.
    pub fn pause(&mut self) {
        let message = "It is paused, because the workspace is out of credit. It goes on after a top-up.";
        self.problems = vec![Problem::new(Cause::OutOfCredit, message)];
    }

    pub fn health(&self, now: Time) -> Health {
        if self.closed {
            return Health { status: Status::Closed, problems: Vec::new() };
        }
        let mut problems = self.problems.clone();
        let (expected_by, untroubled) = match self.last_run_at {
            Some(last_run_at) => (last_run_at + NEXT_RUN_WITHIN, Status::Ok),
            None => (self.opened_at() + FIRST_RUN_WITHIN, Status::Pending),
        };
        if now > expected_by && !self.is_paused() {
            let message = "It should have run by now. Watches run while `growthlog serve` or the server's schedule \
                           does, or with `growthlog tick`.";
            problems.push(Problem::new(Cause::NotRun, message));
        }
        problems.sort_by_key(|problem| std::cmp::Reverse(problem.cause.status()));
        Health { status: problems.first().map_or(untroubled, |worst| worst.cause.status()), problems }
    }
}
