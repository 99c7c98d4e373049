//! The dates of feeds, few of which keep to their format's rules.

use chrono::{DateTime, Datelike};

use crate::domain::dates::{self, MAX_LENGTH, YEARS};
use crate::domain::sheet::choices::DateOrder;
use crate::domain::time::Time;

/// In UTC if it names no zone that we know. The years 1 and 1970 are what programs write for "no date".
pub fn read(text: &str, this_year: i32) -> Option<Time> {
    let text = Some(text.trim()).filter(|text| text.len() <= MAX_LENGTH)?;
    let text = without_remarks(text).replace(" 24:", " 00:");
    let standard = DateTime::parse_from_rfc3339(&text).or_else(|_| DateTime::parse_from_rfc2822(&text));
    let without_zone = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let loose = || [text.as_str(), without_zone].into_iter().find_map(|text| in_any_spelling(text, this_year));
    standard.ok().map(|time| time.to_utc()).or_else(loose).filter(|time| YEARS.contains(&time.year()))
}

/// Takes off the weekday, which may be wrong or in another language, and a zone's name in brackets.
fn without_remarks(text: &str) -> &str {
    let after_weekday = text.split_once(',').filter(|(weekday, _)| weekday.chars().all(char::is_alphabetic));
    let text = after_weekday.map_or(text, |(_, rest)| rest);
    text.split_once(" (").map_or(text, |(date, _)| date).trim()
}

/// `None` for a date like 3/4/2027. A wrong guess could keep a new post out as an old one.
fn in_any_spelling(text: &str, this_year: i32) -> Option<Time> {
    let read = |order| dates::read(text, order, this_year).ok();
    let (local, offset) = match (read(DateOrder::DayFirst), read(DateOrder::MonthFirst)) {
        (Some(day_first), Some(month_first)) if day_first != month_first => return None,
        (day_first, month_first) => day_first.or(month_first)?,
    };
    Some(offset.map_or(local, |offset| local - offset).and_utc())
}
