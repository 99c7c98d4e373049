//! When a target's digest is due.

use std::collections::BTreeSet;

use chrono::{Days, NaiveDate};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::domain::ids::WatchId;
use crate::domain::time::{Time, morning, today};

/// Which digest a target had last. This goes by dates and not by hours, so neither a change of clocks nor one of zone
/// can give a date two digests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DigestLog {
    last: Option<DigestDay>,
    /// The watches that failed for good when the last digest was made.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    broken_watches: BTreeSet<WatchId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DigestDay {
    /// In the project's zone.
    pub date: NaiveDate,
    /// When this date's digest was first made.
    pub made_at: Time,
    /// Threads that came in since then are new. `None` in a target's first digest, to which all are.
    pub new_since: Option<Time>,
}

impl DigestLog {
    /// Today's digest: the same one again, if it has been made.
    pub fn today(&self, zone: Tz, now: Time) -> DigestDay {
        let date = today(now, zone);
        match self.last {
            Some(last) if last.date == date => last,
            last => DigestDay { date, made_at: now, new_since: last.map(|last| last.made_at) },
        }
    }

    /// 09:00 on the first date that has had no digest. That is in the past while today's is still to be made.
    pub fn next_at(&self, zone: Tz, now: Time) -> Time {
        let after_last = self.last.map_or(NaiveDate::MIN, |last| last.date + Days::new(1));
        morning(today(now, zone).max(after_last), zone)
    }

    /// Notes the watches that now fail for good. True if one of them did not before, which is news.
    pub fn note_broken_watches(&mut self, broken: BTreeSet<WatchId>) -> bool {
        let is_news = !broken.is_subset(&self.broken_watches);
        self.broken_watches = broken;
        is_news
    }

    /// A move to a zone further west can bring back a date. The later one is kept.
    pub fn note(&mut self, day: DigestDay) {
        if self.last.is_none_or(|last| last.date < day.date) {
            self.last = Some(day);
        }
    }
}
