//! A place in a list that is ordered by time, where an entry can appear late.
//!
//! An entry gets its time before it is written, and an index shows it later still. So the place stays a little behind
//! the present, and remembers which entries it has met in that last stretch.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::digest::digest;
use crate::domain::time::{Time, from_sortable, sortable};

/// An entry that appears later than this may be missed. An index usually lags by less than a second.
const LAG: TimeDelta = TimeDelta::minutes(2);
/// In a burst of more entries than this, the stretch is made shorter, which keeps the target's item small.
const USUALLY_REMEMBERED: usize = 1500;
/// No burst makes the stretch shorter than this. An entry can be written as late as a call can last, which is 28 s.
const SHORTEST_LAG: TimeDelta = TimeDelta::seconds(40);
/// The digest of an id only has to tell apart the entries of one microsecond.
const ID_WIDTH: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// All that is older has been dealt with.
    pub from: Time,
    /// The later entries that have been dealt with too, each as its time and a digest of its id.
    met: BTreeSet<String>,
}

impl Position {
    pub fn at(time: Time) -> Self {
        Self { from: time, met: BTreeSet::new() }
    }

    /// How many entries to list from [`Position::from`] on, so as to get `count` that are new.
    pub fn to_list(&self, count: usize) -> usize {
        self.met.len() + count
    }

    /// Notes an entry as dealt with. False if it was already.
    pub fn pass(&mut self, time: Time, id: &str) -> bool {
        time >= self.from && self.met.insert(mark(time, id))
    }

    /// Moves on, once every entry that was listed up to `listed_until` has been passed. It stays as it is if there is
    /// nothing to let go of, so that an idle target is not written.
    pub fn advance(&mut self, listed_until: Time, now: Time) {
        let oldest_with_room = self.met.iter().nth_back(USUALLY_REMEMBERED).map(|mark| from_sortable(mark));
        let stretch_start = oldest_with_room.unwrap_or_default().clamp(now - LAG, now - SHORTEST_LAG);
        let from = stretch_start.min(listed_until);
        if self.met.first().is_some_and(|oldest| from_sortable(oldest) < from) {
            self.met = self.met.split_off(&sortable(from));
            self.from = from;
        }
    }
}

fn mark(time: Time, id: &str) -> String {
    sortable(time) + &digest(&[id], ID_WIDTH)
}
