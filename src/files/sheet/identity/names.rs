//! Joining and comparing people's names.

use crate::domain::text::{excerpt, folded};
use crate::files::sheet::{NAME_LIMIT, words};

/// How much of a nickname its brackets may take, in characters.
const LABEL_LIMIT: usize = 45;

/// Joins the parts of a name, given first name first. A Chinese, Japanese or Korean name starts with the family's.
pub fn join_name(parts: &[&str]) -> Option<String> {
    let (family, given) = parts.split_last()?;
    if parts.iter().all(|part| part.chars().all(is_east_asian)) {
        return Some(format!("{family}{}", given.concat()));
    }
    Some(parts.join(" "))
}

fn is_east_asian(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}')
}

/// Whether two names may be one person's, as "Mira", "M. Okafor" and "Okafor, Mira" may be Mira Okafor's.
pub fn are_alike(one: &str, other: &str) -> bool {
    let one = words::split(&folded(one));
    let other = words::split(&folded(other));
    one.concat() == other.concat() || is_within(&one, &other) || is_within(&other, &one)
}

fn is_within(shorter: &[String], longer: &[String]) -> bool {
    shorter.iter().all(|word| {
        let is_initial = word.len() == 1 && word.chars().all(char::is_alphabetic);
        longer.iter().any(|full| full == word || (is_initial && full.starts_with(word)))
    })
}

/// `Wei Zhang (Quillon)`.
pub fn nickname(name: &str, label: &str) -> String {
    let brackets = format!(" ({})", excerpt(label, LABEL_LIMIT));
    excerpt(name, NAME_LIMIT - brackets.chars().count()) + &brackets
}
