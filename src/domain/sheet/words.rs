//! Looking words up however they are typed, and the words for "nothing here".

use std::collections::HashMap;

/// Each word's meaning and its place in its list, by the word's [`key`].
pub type Vocabulary<T> = HashMap<String, (T, usize)>;

/// Makes a vocabulary from lists whose words are separated by commas.
pub fn vocabulary<T: Copy>(lists: &[(T, &str)]) -> Vocabulary<T> {
    let mut words = HashMap::new();
    for (meaning, list) in lists {
        for (rank, word) in list.split(',').enumerate() {
            words.insert(key(word), (*meaning, rank));
        }
    }
    words
}

/// Only the letters, in lower case, so that "2. Follow-Up:" and "followup" are one word.
pub fn key(text: &str) -> String {
    text.chars().map(narrow).filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
}

/// The runs of letters and digits in a text, in lower case.
pub fn split(text: &str) -> Vec<String> {
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.filter(|run| !run.is_empty()).map(str::to_lowercase).collect()
}

/// The ASCII form of the full-width letters, digits and signs that Chinese keyboards type.
pub fn narrow(c: char) -> char {
    if ('！'..='～').contains(&c) { char::from_u32(c as u32 - 0xFEE0).unwrap_or(c) } else { c }
}

pub fn without_full_stop(text: &str) -> &str {
    text.strip_suffix(['.', '。']).filter(|rest| !rest.is_empty()).unwrap_or(text)
}

/// Whether a cell says nothing, in any column.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '-' | '–' | '—' | '－' | '/' | '?' | '？' | '`'))
        || ["n/a", "#n/a", "n.a."].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether a cell says that it has no value, in a word that could be meant as a name or a note.
pub fn is_none(text: &str) -> bool {
    const WORDS: [&str; 15] = [
        "na",
        "nan",
        "nat",
        "null",
        "none",
        "tbd",
        "tba",
        "unknown",
        "never",
        "not yet",
        "(no value)",
        "无",
        "無",
        "暂无",
        "待定",
    ];
    WORDS.iter().any(|word| text.eq_ignore_ascii_case(word))
}

pub fn is_total(text: &str) -> bool {
    ["total", "totals", "subtotal", "grandtotal", "合计", "总计", "合計", "總計"].contains(&key(text).as_str())
}

/// Whether a text reads like "Head of Sales".
pub fn is_job(text: &str) -> bool {
    const JOBS: &str = "ceo cto coo cfo cmo cpo vp founder cofounder owner president partner chief head director \
        manager lead engineer developer designer consultant analyst recruiter";
    let words = split(text);
    words.len() <= 5 && JOBS.split(' ').any(|job| words.iter().any(|word| word == job))
}
