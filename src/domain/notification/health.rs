//! Whether a target takes its messages.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::time::Time;

/// Why a message was not delivered.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// A sentence for the user. It quotes neither the address nor the answer.
    pub reason: String,
    pub kind: FailureKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FailureKind {
    /// The target answered with an error, which may concern only this message.
    Refused,
    NoAnswer,
    /// It asked to be left alone for this long.
    Busy(TimeDelta),
    /// It said that it will never take a message again.
    Gone,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub last_delivered_at: Option<Time>,
    /// The tries that have failed since then.
    pub failures: u32,
    pub failing_since: Option<Time>,
    /// Why the last try failed.
    pub reason: Option<String>,
    /// Nothing is sent to it, until a test gets through.
    pub is_gone: bool,
    /// How many messages it never took.
    pub given_up: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Failing,
    Gone,
}

impl Health {
    pub fn status(&self) -> Status {
        match self {
            Self { is_gone: true, .. } => Status::Gone,
            Self { failures: 1.., .. } => Status::Failing,
            _ => Status::Ok,
        }
    }

    pub(super) fn note_delivery(&mut self, now: Time) {
        *self = Self { last_delivered_at: Some(now), given_up: self.given_up, ..Self::default() };
    }

    pub(super) fn note_failure(&mut self, failure: &Failure, now: Time) {
        self.failures += 1;
        self.failing_since.get_or_insert(now);
        self.reason = Some(failure.reason.clone());
        self.is_gone |= failure.kind == FailureKind::Gone;
    }
}
