//! Comparing and shortening what people type.

use unicode_normalization::UnicodeNormalization;

/// Whether two words differ only in case, spaces, hyphens and underscores.
pub fn same_word(a: &str, b: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = char> {
        word.chars().filter(|c| !c.is_whitespace() && !matches!(c, '-' | '_')).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

/// Lower case, with single spaces and composed accents: the form in which names are compared and counted.
pub fn folded(text: &str) -> String {
    single_spaced(text).to_lowercase().nfc().collect()
}

/// The words of the text with one space between them, and so with no line break.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A stranger's text as one line of at most `limit` visible characters. A line break would let it pass for a line of
/// our own.
pub fn one_line(text: &str, limit: usize) -> String {
    excerpt(&single_spaced(&text.replace(is_invisible, "")), limit)
}

/// At most `limit` characters, the last of them an ellipsis if any were left out.
pub fn excerpt(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect()
}

/// Characters that take no room on a screen: terminal controls, zero-width spaces, direction marks and Unicode tags.
///
/// They come along when text is copied, and can show a person one text and a model another. Spaces and line breaks
/// are not among them, nor are the two joiners, which Persian, Indic scripts and emoji need.
pub fn is_invisible(c: char) -> bool {
    let is_control = c.is_control() && !c.is_whitespace();
    let is_zero_width = matches!(c, '\u{200b}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    let is_direction_mark =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_tag = matches!(c, '\u{e0000}'..='\u{e007f}');
    is_control || is_zero_width || is_direction_mark || is_tag
}
