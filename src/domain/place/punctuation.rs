//! The marks that a sentence leaves at the end of a URL.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use super::address::is_among;
use crate::domain::text::is_invisible;

/// `-`, `_`, `=` and `~` are not here, since ids end in them.
const ASCII_MARKS: &str = ".,;:!?'\"*`|<>()[]{}";

/// The marks that may end a title: `Yahoo!`, `为什么？`.
const TITLE_MARKS: &str = "!?'*！？…’";

const BRACKETS: [(char, char); 10] = [
    ('(', ')'),
    ('[', ']'),
    ('{', '}'),
    ('（', '）'),
    ('【', '】'),
    ('《', '》'),
    ('「', '」'),
    ('『', '』'),
    ('“', '”'),
    ('«', '»'),
];

const ABBREVIATIONS: &str = "Bros Co Corp Inc Jr Ltd Sr";

pub fn is_mark(c: char) -> bool {
    if c.is_ascii() {
        return ASCII_MARKS.contains(c);
    }
    GeneralCategoryGroup::Punctuation.contains(CodePointMapData::<GeneralCategory>::new().get(c))
}

/// Punctuation that is written with no space after it, as in Chinese and Japanese. The middle dot is part of names.
pub fn is_wide_mark(c: char) -> bool {
    c >= '\u{3000}' && c != '・' && is_mark(c)
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Takes every mark off the end, except a bracket that closes one in the text: `Rust_(language)` stays whole.
pub fn trim_marks(text: &str) -> &str {
    trim(text, |_| false)
}

/// The same for a text that may be a title. It keeps a final `!` or `?`, and the full stop of `Inc.` and `D.C.`.
pub fn trim_marks_after_title(text: &str) -> &str {
    let trimmed = trim(text, |c| TITLE_MARKS.contains(c));
    if text[trimmed.len()..].starts_with('.') && ends_in_abbreviation(trimmed) {
        return &text[..=trimmed.len()];
    }
    trimmed
}

fn trim(text: &str, stays: impl Fn(char) -> bool) -> &str {
    let words = text.trim_end_matches(|c| (is_mark(c) || is_blank(c)) && !stays(c));
    if words.len() == text.len() {
        return text;
    }

    // Of the marks that came off, put back those up to the last one that closes a bracket opened in the words.
    let mut still_open =
        BRACKETS.map(|(open, close)| words.matches(open).count().saturating_sub(words.matches(close).count()));
    let mut end = words.len();
    for (offset, c) in text[words.len()..].char_indices() {
        if let Some(kind) = BRACKETS.iter().position(|(_, close)| *close == c)
            && still_open[kind] > 0
        {
            still_open[kind] -= 1;
            end = words.len() + offset + c.len_utf8();
        }
    }
    &text[..end]
}

fn ends_in_abbreviation(text: &str) -> bool {
    let last_word = text.rsplit(['_', ' ', '/']).next().unwrap_or(text);
    let is_initials = last_word.contains('.') && last_word.split('.').all(|letter| letter.len() == 1);
    last_word.starts_with(|c: char| c.is_ascii_uppercase()) && (is_initials || is_among(last_word, ABBREVIATIONS))
}
