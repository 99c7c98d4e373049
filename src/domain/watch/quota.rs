//! How much of a source's quota watches may use. The other half is left to agents' own searches.

use chrono::TimeDelta;

use crate::domain::time::Time;

/// What a source allows one server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quota {
    /// It is part of an item key.
    pub name: &'static str,
    pub requests: u64,
    pub per: TimeDelta,
}

/// What watches have asked of one source in the current window.
#[derive(Debug, Default)]
pub struct Demand {
    /// The requests of the workspace that is asking, with this one and with those that were refused.
    pub own: u64,
    /// How many workspaces have asked in this window, or in the last one if more asked then.
    pub workspaces: u64,
}

impl Quota {
    pub fn for_watches(self) -> u64 {
        self.requests / 2
    }

    /// Windows follow the clock, so that every instance counts in the same one.
    pub fn window(self, now: Time) -> i64 {
        now.timestamp() / self.per.num_seconds()
    }

    pub fn end_of_window(self, now: Time) -> Time {
        Time::from_timestamp((self.window(now) + 1) * self.per.num_seconds(), 0).unwrap_or(now)
    }

    /// Workspaces share equally, however many watches each has.
    pub fn is_within_share(self, demand: &Demand) -> bool {
        demand.own <= (self.for_watches() / demand.workspaces.max(1)).max(1)
    }
}
