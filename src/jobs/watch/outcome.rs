//! What one run of a watch came to, whatever its kind.

use chrono::TimeDelta;

use crate::domain::time::Time;
use crate::domain::watch::health::{Cause, Problem};
use crate::domain::watch::{SavedPosition, Watch};
use crate::sources::{Failure, Item};

/// A source that asks for a longer wait is asked again after this.
const LONGEST_WAIT_SECONDS: u64 = 24 * 60 * 60;

pub struct Outcome {
    /// For the inbox. They may have come in before.
    pub posts: Vec<Item>,
    /// They become the watch's health.
    pub problems: Vec<Problem>,
    /// Where the next run starts.
    pub position: SavedPosition,
}

impl Outcome {
    /// Nothing was read, and the watch stays where it was.
    pub fn failed(watch: &Watch, problem: Problem) -> Self {
        Self { posts: Vec::new(), problems: vec![problem], position: watch.position.clone() }
    }
}

pub fn problem_of(failure: Failure, now: Time) -> Problem {
    let cause = Cause::Source(failure.reason);
    let wait = |seconds: u64| TimeDelta::seconds(seconds.min(LONGEST_WAIT_SECONDS).cast_signed());
    Problem { cause, message: failure.error, retry_at: failure.retry_after_seconds.map(|seconds| now + wait(seconds)) }
}
