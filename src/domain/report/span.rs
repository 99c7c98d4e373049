//! The days that a report is about.

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use chrono_tz::Tz;

use crate::domain::time::{self, LEEWAY, Time, When};
use crate::error::Error;

const DEFAULT_DAYS: i64 = 7;
const DAY: TimeDelta = TimeDelta::days(1);

/// Whole days in a project's zone, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub since: NaiveDate,
    pub until: NaiveDate,
    pub zone: Tz,
}

/// The moments from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    pub start: Time,
    pub end: Time,
}

impl Period {
    pub fn holds(self, time: Time) -> bool {
        self.start <= time && time < self.end
    }
}

impl Span {
    fn week_until(until: NaiveDate, zone: Tz) -> Self {
        Self::of_days(DEFAULT_DAYS, until, zone)
    }

    pub fn of_days(days: i64, until: NaiveDate, zone: Tz) -> Self {
        Self { since: until - TimeDelta::days(days - 1), until, zone }
    }

    /// The span that a caller wrote. An end that is left out is that of `implied`, such as an experiment's.
    pub fn read(
        since: Option<&str>,
        until: Option<&str>,
        implied: Option<Span>,
        zone: Tz,
        now: Time,
    ) -> Result<Self, Error> {
        let today = time::today(now, zone);
        let default = implied.unwrap_or(Self::week_until(today, zone));
        let day = |field: &str, text: Option<&str>| match text.map(str::parse::<When>) {
            None => Ok(None),
            Some(Ok(when)) => Ok(Some(time::today(when.resolve(zone), zone))),
            Some(Err(_)) => Err(default.offered_for(field, "is not a date in ISO 8601")),
        };
        let given_since = day("since", since)?;
        let given_until = day("until", until)?;
        let until = given_until.unwrap_or(default.until);
        let since = match (given_since, implied) {
            (Some(since), _) => since,
            (None, Some(implied)) => implied.since,
            (None, None) => Self::week_until(until, zone).since,
        };
        if since <= until {
            return Ok(Self { since, until, zone });
        }
        let were_swapped = given_since.is_some() && given_until.is_some();
        let working = if were_swapped { Self { since: until, until: since, zone } } else { default };
        Err(working.offered_for("since", &format!("is after the span's last day, {until}")))
    }

    /// As many days, ending the day before.
    pub fn previous(self) -> Self {
        let until = self.since - DAY;
        Self { since: until - (self.until - self.since), until, ..self }
    }

    pub fn period(self) -> Period {
        let midnight = |day: NaiveDate| time::in_zone(day.and_time(NaiveTime::MIN), self.zone);
        Period { start: midnight(self.since), end: midnight(self.until + DAY) }
    }

    /// Nothing that was recorded before this time can have occurred in the span, or in the previous one.
    pub fn first_recording(self) -> Time {
        self.previous().period().start - LEEWAY
    }

    /// The refusal of a span that has too many records since its [`Span::first_recording`]. `first_left_out` is when
    /// the newest of those that don't fit was recorded.
    pub fn too_large(self, limit: usize, first_left_out: Time, now: Time) -> Error {
        let today = time::today(now, self.zone);
        let problem = format!(
            "is too early: a report reads at most {limit} records, which are all since the start of the span before"
        );
        // If no span fits that ends as this one does, a later one may.
        let fitting = [self.until, today].into_iter().find_map(|until| {
            let mut since = until.min(today);
            let fits = |since| Self { since, until, ..self }.first_recording() > first_left_out;
            while fits(since - DAY) {
                since -= DAY;
            }
            fits(since).then_some(Self { since, until, ..self })
        });
        match fitting {
            Some(span) => span.offered_for("since", &problem),
            None => Error::invalid_request(format!(
                "More than {limit} records came in since the day before yesterday, which is more than a report \
                 reads. `get_briefing` has the totals, and a report on later days will work."
            )),
        }
    }

    /// A refusal that names this span as one that works.
    fn offered_for(self, field: &str, problem: &str) -> Error {
        let Self { since, until, .. } = self;
        Error::invalid_input(field, format!("{problem}. This span works: since {since}, until {until}"))
            .with("since", since.to_string())
            .with("until", until.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_span_offered_for_one_that_is_too_large_is_the_longest_that_fits() {
        let zone = chrono_tz::America::New_York;
        let now: Time = "2027-03-20T15:00:00Z".parse().unwrap();
        for until in ["2027-03-20", "2027-03-10", "2026-01-01", "2031-01-01"] {
            let span = Span { since: "2020-01-01".parse().unwrap(), until: until.parse().unwrap(), zone };
            for hours in (100..2000).step_by(37) {
                let left_out = now - TimeDelta::hours(hours);
                let error = span.too_large(10, left_out, now);
                let day = |name: &str| error.details[name].as_str().unwrap().parse().unwrap();
                let offered = Span { since: day("since"), until: day("until"), zone };
                assert!(offered.since <= offered.until && offered.first_recording() > left_out);
                assert!(Span { since: offered.since - DAY, ..offered }.first_recording() <= left_out);
            }
        }
    }
}
