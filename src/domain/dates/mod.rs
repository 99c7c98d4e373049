//! Reads a date, with or without a time, in the spellings that people, spreadsheets and feeds use.

mod clock;

use chrono::{Datelike, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Weekday};

use crate::domain::sheet::choices::DateOrder;

/// Anything outside these years is a slip of the hand, or a number that is no date.
pub const YEARS: std::ops::RangeInclusive<i32> = 1990..=2100;
/// Callers refuse a text of more bytes before they do any work on it.
pub const MAX_LENGTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BadDate {
    #[error("is not a date; write it like 2027-01-13 or 2027-01-13 14:30")]
    Unreadable,
    #[error("lacks its year or its day; write it like 2027-01-13")]
    Incomplete,
    #[error("may have its year first or last; write the year in full, like 2027-01-13")]
    ShortYear,
}

/// The time as it is written, and its zone if it names one.
pub fn read(text: &str, order: DateOrder, this_year: i32) -> Result<(NaiveDateTime, Option<FixedOffset>), BadDate> {
    let text = text.to_lowercase();
    let text = start_of_range(&text).replace("a.m.", "am").replace("p.m.", "pm");
    let (local, offset) = match excel_serial(&text) {
        Some(local) => (local, None),
        None => {
            let mut tokens = tokens(&text);
            let clock = clock::take(&mut tokens).ok_or(BadDate::Unreadable)?;
            let day = date(&tokens, order, this_year)?;
            (day.and_time(clock.time), clock.offset)
        }
    };
    if !YEARS.contains(&local.year()) {
        return Err(BadDate::Unreadable);
    }
    Ok((local, offset))
}

/// Notion writes a range as "start → end". A zone that stands only after the end is the start's as well.
fn start_of_range(text: &str) -> String {
    let Some((start, end)) = text.split_once('→') else { return text.to_owned() };
    match end.find('(') {
        Some(zone) if start.contains(':') && !start.contains('(') => format!("{start}{}", &end[zone..]),
        _ => start.to_owned(),
    }
}

/// Excel's count of days, which shows when a cell loses its format: 46389.5.
fn excel_serial(text: &str) -> Option<NaiveDateTime> {
    let whole_days = text.split(['.', ',']).next()?;
    if whole_days.len() != 5 || !is_number(whole_days) {
        return None;
    }
    let days: f64 = text.replace(',', ".").parse().ok()?;
    let epoch = NaiveDate::from_ymd_opt(1899, 12, 30)?.and_time(NaiveTime::MIN);
    epoch.checked_add_signed(TimeDelta::try_seconds((days * 86_400.0).round() as i64)?)
}

fn is_number(token: &str) -> bool {
    token.bytes().all(|byte| byte.is_ascii_digit())
}

/// Runs of digits, runs of Latin letters, and each other character, without spaces.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let run = |of: fn(&u8) -> bool| rest.bytes().take_while(of).count();
        let length = run(u8::is_ascii_digit).max(run(u8::is_ascii_alphabetic)).max(first.len_utf8());
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn date(tokens: &[&str], order: DateOrder, this_year: i32) -> Result<NaiveDate, BadDate> {
    let mut numbers = Vec::new();
    let mut named_month = None;
    for &token in tokens {
        match token.replace("sept", "sep").parse::<Month>().or_else(|_| token.parse()) {
            Ok(month) if named_month.is_none() => named_month = Some(month.number_from_month()),
            _ if is_number(token) => numbers.push(token),
            _ if is_decoration(token) => {}
            _ => return Err(BadDate::Unreadable),
        }
    }
    let number = |token: &str| token.parse::<u32>().map_err(|_| BadDate::Unreadable);
    let (year, month, day) = match (named_month, numbers.as_slice()) {
        (Some(month), [year, day]) if year.len() == 4 => (*year, month, *day),
        (Some(month), [day, year]) => (*year, month, *day),
        (None, [all]) if all.len() == 8 => (&all[..4], number(&all[4..6])?, &all[6..]),
        (None, [year, month, day]) if year.len() == 4 || tokens.contains(&"年") => (*year, number(month)?, *day),
        (None, [day, month, year]) if order == DateOrder::DayFirst => (*year, number(month)?, *day),
        (None, [month, day, year]) => (*year, number(month)?, *day),
        (Some(_), [_]) | (None, [_, _]) => return Err(BadDate::Incomplete),
        _ => return Err(BadDate::Unreadable),
    };
    let year = full_year(year).ok_or(BadDate::Unreadable)?;
    // In 2027, "27-01-02" is hardly a day of 2002.
    let is_all_short = named_month.is_none() && numbers.iter().all(|number| number.len() <= 2);
    let may_start_with_year = is_all_short && full_year(numbers[0]).is_some_and(|first| first.abs_diff(this_year) <= 1);
    if may_start_with_year && year.abs_diff(this_year) > 5 {
        return Err(BadDate::ShortYear);
    }
    NaiveDate::from_ymd_opt(year, month, number(day)?).ok_or(BadDate::Unreadable)
}

fn full_year(digits: &str) -> Option<i32> {
    let year: i32 = digits.parse().ok()?;
    Some(if digits.len() == 2 { 2000 + year } else { year })
}

/// Separators, ordinals' endings and the names of weekdays.
fn is_decoration(token: &str) -> bool {
    matches!(token, "st" | "nd" | "rd" | "th" | "of" | "the" | "at" | "t" | "tues" | "thur" | "thurs")
        || token.parse::<Weekday>().is_ok()
        || token.chars().all(|c| "-–/.,'@()年月日号號星期周週一二三四五六天".contains(c))
}
