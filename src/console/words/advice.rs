//! Advice, and the rules of a community.

use super::{Calendar, counted};
use crate::domain::people::advice::Verdict;
use crate::domain::time::Time;
use crate::web::explain;

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Go => "Go ahead",
        Verdict::DoNotContact => "Do not contact",
        Verdict::Claimed => "Claimed",
        Verdict::OffLimits => "Off limits",
        Verdict::Dismissed => "Dismissed",
        Verdict::Answered => "Answered already",
        Verdict::TooOften => "Too often",
    }
}

/// A verdict's reason, with its times in the project's zone and without what only a program can follow.
pub fn reason(verdict: Verdict, reason: &str, calendar: &Calendar) -> String {
    // A dismissal's reason is someone's own text.
    if verdict == Verdict::Dismissed {
        return reason.to_owned();
    }
    let localized = |word: &str| {
        let bare = word.trim_end_matches(['.', ',']);
        match bare.parse::<Time>() {
            Ok(time) => calendar.clock_and_date(time) + &word[bare.len()..],
            Err(_) => word.to_owned(),
        }
    };
    explain::for_people(reason).split(' ').map(localized).collect::<Vec<_>>().join(" ")
}

pub fn weekly_limit(most: u32) -> String {
    format!("At most {} a week", counted(most.into(), "thread"))
}
