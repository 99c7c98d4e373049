//! Times as callers write them, and what they mean in a project's zone.

use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime, Offset, SubsecRound, TimeDelta, TimeZone, Utc};
use chrono_tz::Tz;

use crate::domain::digest::{base62, from_base62};

pub type Time = DateTime<Utc>;

/// How far ahead an action may be dated: enough for any zone or clock that is off.
pub const LEEWAY: TimeDelta = TimeDelta::days(1);

/// The length of a [`sortable`] time.
pub const SORTABLE_WIDTH: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Exact(Time),
    Local(NaiveDateTime),
    Day(NaiveDate),
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("is not a time; write a real date in ISO 8601, like 2027-03-04, 2027-03-04T15:30 or 2027-03-04T15:30:00Z")]
pub struct BadTime;

impl FromStr for When {
    type Err = BadTime;

    fn from_str(text: &str) -> Result<Self, BadTime> {
        let text = text.trim().to_ascii_uppercase().replace(',', ".");
        let (day, clock) = text.split_once(['T', ' ']).unwrap_or((&text, ""));
        let day = ["%Y-%m-%d", "%Y%m%d"].iter().find_map(|form| NaiveDate::parse_from_str(day, form).ok());
        // The range also refuses 03-04-27, which would otherwise be read as the year 3.
        let day = day.filter(|day| (1970..3000).contains(&day.year())).ok_or(BadTime)?;
        if clock.is_empty() {
            return Ok(Self::Day(day));
        }
        let written = format!("{day} {}", clock.trim().replace("UTC", "Z"));
        let read = |clock: &str| {
            let exact = DateTime::parse_from_str(&written, &format!("%F {clock} %#z"));
            let exact = exact.map(|time| Self::Exact(without_leap(time.naive_utc()).and_utc()));
            let local = || NaiveDateTime::parse_from_str(&written, &format!("%F {clock}")).map(without_leap);
            exact.or_else(|_| local().map(Self::Local)).ok()
        };
        ["%H:%M:%S%.f", "%H:%M", "%H%M%S%.f"].into_iter().find_map(read).ok_or(BadTime)
    }
}

/// Second 60 is the start of the next minute. chrono would keep it, and show a time that few clients can read.
fn without_leap(time: NaiveDateTime) -> NaiveDateTime {
    time.date().and_time(NaiveTime::MIN) + (time.time() - NaiveTime::MIN)
}

impl When {
    /// A bare date is its morning.
    pub fn resolve(self, zone: Tz) -> Time {
        match self {
            Self::Exact(time) => time.trunc_subsecs(3),
            Self::Local(local) => in_zone(local, zone).trunc_subsecs(3),
            Self::Day(day) => morning(day, zone),
        }
    }

    /// Today's date is now.
    pub fn as_occurrence(self, zone: Tz, now: Time) -> Time {
        if self == Self::Day(today(now, zone)) { now.trunc_subsecs(3) } else { self.resolve(zone) }
    }

    /// A bare date is its first moment.
    pub fn as_start(self, zone: Tz) -> Time {
        match self {
            Self::Day(day) => in_zone(day.and_time(NaiveTime::MIN), zone),
            _ => self.resolve(zone),
        }
    }

    /// A bare date is its last moment.
    pub fn as_deadline(self, zone: Tz) -> Time {
        match self {
            Self::Day(day) => end_of_day(day, zone),
            _ => self.resolve(zone),
        }
    }
}

/// A time that the clocks show twice is the first; one that they skip is read by the offset before the jump.
pub fn in_zone(local: NaiveDateTime, zone: Tz) -> Time {
    let before_jump = || (local - zone.offset_from_utc_datetime(&(local - TimeDelta::days(1))).fix()).and_utc();
    zone.from_local_datetime(&local).earliest().map_or_else(before_jump, |time| time.to_utc())
}

pub fn morning(day: NaiveDate, zone: Tz) -> Time {
    in_zone(day.and_time(NaiveTime::MIN) + TimeDelta::hours(9), zone)
}

fn end_of_day(day: NaiveDate, zone: Tz) -> Time {
    in_zone(day.and_time(NaiveTime::MIN) + TimeDelta::days(1), zone) - TimeDelta::milliseconds(1)
}

pub fn today(now: Time, zone: Tz) -> NaiveDate {
    now.with_timezone(&zone).date_naive()
}

/// The end of today.
pub fn tonight(now: Time, zone: Tz) -> Time {
    end_of_day(today(now, zone), zone)
}

pub fn days_after(time: Time, days: f64) -> Time {
    (time + TimeDelta::milliseconds((days * 86_400_000.0).round() as i64)).trunc_subsecs(3)
}

pub fn days_between(from: Time, to: Time) -> f64 {
    (to - from).as_seconds_f64() / 86_400.0
}

/// Text that sorts as the time does. Index keys are made of it, so it never changes.
pub fn sortable(time: Time) -> String {
    base62(time.timestamp_micros().max(0) as u128, SORTABLE_WIDTH)
}

/// The time that `text` begins with, in its [`sortable`] form.
pub fn from_sortable(text: &str) -> Time {
    let micros = text.get(..SORTABLE_WIDTH).and_then(from_base62).unwrap_or_default();
    Time::from_timestamp_micros(micros as i64).unwrap_or_default()
}

/// The UTC month that usage is billed in: `2027-01`.
pub fn month(time: Time) -> String {
    time.format("%Y-%m").to_string()
}
