//! Dates and times, in a project's zone.

use chrono_tz::Tz;

use super::numbers::counted;
use crate::domain::time::{Time, today};

#[derive(Clone, Copy)]
pub struct Calendar {
    pub zone: Tz,
    pub now: Time,
}

impl Calendar {
    /// Negative for a day in the past.
    pub fn days_until(&self, time: Time) -> i64 {
        (today(time, self.zone) - today(self.now, self.zone)).num_days()
    }

    /// "Tomorrow", "4 Mar", and more than 90 days away "4 Mar 2026".
    pub fn day(&self, time: Time) -> String {
        match self.days_until(time) {
            -1 => "Yesterday".into(),
            0 => "Today".into(),
            1 => "Tomorrow".into(),
            -90..=90 => self.format(time, "%-d %b"),
            _ => self.format(time, "%-d %b %Y"),
        }
    }

    /// "4 Mar, 15:30".
    pub fn moment(&self, time: Time) -> String {
        format!("{}, {}", self.day(time), self.clock(time))
    }

    /// "today, 15:30" or "4 Mar, 15:30", to follow other words.
    pub fn moment_in_sentence(&self, time: Time) -> String {
        let is_named_by_a_word = self.days_until(time).abs() <= 1;
        if is_named_by_a_word { self.moment(time).to_lowercase() } else { self.moment(time) }
    }

    /// "Thursday, 4 March 2027".
    pub fn today_in_full(&self) -> String {
        self.format(self.now, "%A, %-d %B %Y")
    }

    /// When a follow-up is due: "2 days overdue", "Due today, 15:30".
    pub fn due(&self, time: Time) -> String {
        match self.days_until(time) {
            days @ ..0 => format!("{} overdue", counted(days.unsigned_abs(), "day")),
            _ => format!("Due {}", self.moment_in_sentence(time)),
        }
    }

    /// How long a message of theirs has waited: "Waiting for 2 days", "Waiting since today, 15:30".
    pub fn waiting(&self, since: Time) -> String {
        match self.days_until(since) {
            days @ ..-1 => format!("Waiting for {}", counted(days.unsigned_abs(), "day")),
            _ => format!("Waiting since {}", self.moment_in_sentence(since)),
        }
    }

    /// "15:30 on 4 Mar", to follow "at" or "until" in a sentence.
    pub fn clock_and_date(&self, time: Time) -> String {
        let is_near = self.days_until(time).abs() <= 90;
        self.format(time, if is_near { "%R on %-d %b" } else { "%R on %-d %b %Y" })
    }

    /// "15:30", which is also what a time field holds.
    pub fn clock(&self, time: Time) -> String {
        self.format(time, "%R")
    }

    /// "2027-03-04", which is what a date field holds.
    pub fn iso_date(&self, time: Time) -> String {
        self.format(time, "%F")
    }

    fn format(&self, time: Time, pattern: &str) -> String {
        time.with_timezone(&self.zone).format(pattern).to_string()
    }
}
