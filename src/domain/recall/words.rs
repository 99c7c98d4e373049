//! A query's words, and which of them a text has.

use percent_encoding::percent_decode_str;

use super::folding::fold;
use crate::domain::place::Place;
use crate::domain::text::{excerpt, single_spaced};

/// Each word is one bit of a [`WordSet`].
const MAX_WORDS: usize = 64;
const SNIPPET_LENGTH: usize = 200;
/// How many characters a snippet shows before the word that was found.
const SNIPPET_LEAD: usize = 50;

/// These part words as spaces do. Full-width forms have been folded to ASCII by then.
const SEPARATORS: &[char] = &['"', '“', '”', '„', '«', '»', '「', '」', '【', '】', '《', '》', '。', '、'];
/// A sentence's punctuation at either end of a word is not part of it. `c++` and `c#` stay as they are.
const PUNCTUATION: &[char] = &['.', ',', ';', ':', '!', '?', '¿', '¡', '(', ')', '\''];

/// Some of a query's words, a bit for each.
pub type WordSet = u64;

#[derive(Debug)]
pub struct Words {
    words: Vec<Word>,
    /// The URL in the query, if it has one.
    pub place: Option<Place>,
}

#[derive(Debug)]
struct Word {
    folded: String,
    /// A URL must end where it ends in the query: `…/status/1` is not in `…/status/12`.
    is_url: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadQuery {
    #[error("has no words. Give a name, a URL or a few words to look for")]
    NoWords,
    #[error("has more than {MAX_WORDS} words, and each must occur. Give a few telling ones")]
    TooManyWords,
}

impl Words {
    pub fn parse(query: &str) -> Result<Self, BadQuery> {
        let folded = fold(query);
        let mut words = Vec::new();
        for piece in folded.split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c)) {
            match piece.split_once("://") {
                Some((_, address)) => words.push(Word::url(address)),
                None => words.extend(split_at_chinese(piece).into_iter().map(Word::plain)),
            }
        }
        words.retain(|word| !word.folded.is_empty());
        match words.len() {
            0 => Err(BadQuery::NoWords),
            1..=MAX_WORDS => Ok(Self { words, place: Place::parse(query).ok() }),
            _ => Err(BadQuery::TooManyWords),
        }
    }

    pub(super) fn all(&self) -> WordSet {
        WordSet::MAX >> (MAX_WORDS - self.words.len())
    }

    pub(super) fn found_in(&self, text: &str) -> WordSet {
        let mut found = self.found_in_folded(&fold(text));
        // URLs are stored with their other letters percent-encoded.
        if text.contains('%') {
            found |= self.found_in_folded(&fold(&percent_decode_str(text).decode_utf8_lossy()));
        }
        found
    }

    fn found_in_folded(&self, folded: &str) -> WordSet {
        let mut found = 0;
        for (index, word) in self.words.iter().enumerate() {
            // `contains` is several times as fast as a search for the position, and nearly always says no.
            if folded.contains(&word.folded) && word.position_in(folded).is_some() {
                found |= 1 << index;
            }
        }
        found
    }

    /// The part of `text` around the first of the words, as it was written.
    pub fn snippet(&self, text: &str) -> String {
        let text = single_spaced(text);
        let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
        if starts.len() <= SNIPPET_LENGTH {
            return text;
        }
        let folded = fold(&text);
        let position = self.words.iter().filter_map(|word| word.position_in(&folded)).min().unwrap_or(0);
        // Folding changes lengths, so this looks for the character at which the folded text gets that far.
        let first_found = starts.partition_point(|&start| fold(&text[..start]).len() < position);
        let first_shown = first_found.saturating_sub(SNIPPET_LEAD).min(starts.len() - SNIPPET_LENGTH + 1);
        if first_shown == 0 {
            return excerpt(&text, SNIPPET_LENGTH);
        }
        format!("…{}", excerpt(&text[starts[first_shown]..], SNIPPET_LENGTH - 1))
    }
}

impl Word {
    fn plain(text: &str) -> Self {
        let word = text.trim_matches(PUNCTUATION);
        // An author is kept as their profile's URL, which has the handle without its sign.
        let handle = word.trim_start_matches('/').strip_prefix("u/").or(word.strip_prefix('@'));
        Self { folded: handle.unwrap_or(word).to_owned(), is_url: false }
    }

    fn url(address: &str) -> Self {
        let address = address.trim_start_matches("www.").trim_end_matches(PUNCTUATION).trim_end_matches('/');
        Self { folded: address.to_owned(), is_url: true }
    }

    fn position_in(&self, folded: &str) -> Option<usize> {
        let goes_on =
            |start: usize| folded[start + self.folded.len()..].starts_with(|c: char| c.is_ascii_alphanumeric());
        folded.match_indices(&self.folded).map(|(start, _)| start).find(|&start| !(self.is_url && goes_on(start)))
    }
}

/// Chinese is written with or without spaces around other words, so `找crm` is the two words `找` and `crm`.
fn split_at_chinese(piece: &str) -> Vec<&str> {
    let is_chinese = |c: char| matches!(c, '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}');
    let mut parts = Vec::new();
    let mut rest = piece;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| is_chinese(c) != is_chinese(first)).unwrap_or(rest.len());
        parts.push(&rest[..end]);
        rest = &rest[end..];
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        let words = Words::parse(query).unwrap();
        words.found_in(text) == words.all()
    }

    #[test]
    fn spelling_does_not_matter() {
        for (one, other) in [
            ("BERLIN designer", "Designer, Berlin?"),
            ("José", "Jose\u{301}"),
            ("jose", "JOSÉ"),
            ("ＣＲＭ１", "crm1"),
            ("don't", "Don’t"),
            ("don´t", "donʼt"),
            ("Straße", "STRASSE"),
            ("Łódź Søren", "lodz soren"),
            ("İstanbul", "istanbul"),
            ("ΟΔΟΣ", "οδός"),
            ("ｶﾞｲﾄﾞ", "ガイド"),
            ("한국", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{116e}\u{11a8}"),
            ("找CRM", "找 crm"),
            ("\"price list\"", "price list"),
        ] {
            assert!(finds(one, other) && finds(other, one), "{one} and {other}");
        }
        assert!(finds("设计师，柏林", "柏林的设计师想要折扣"));
        assert!(finds("客户", "https://example.com/%E5%AE%A2%E6%88%B7"));
    }

    #[test]
    fn other_words_are_not_found() {
        for (query, text) in [
            ("berlin paris", "Berlin"),
            ("c++", "c#"),
            ("하", "한"),
            ("カ", "ガ"),
            ("किम", "कम"),
            ("https://x.com/pat/status/1", "https://x.com/pat/status/12"),
        ] {
            assert!(!finds(query, text), "{query} in {text}");
        }
    }

    #[test]
    fn a_query_needs_from_one_to_64_words() {
        assert_eq!(Words::parse("\"\" ?").unwrap_err(), BadQuery::NoWords);
        assert!(finds(&"a ".repeat(64), "a"));
        assert_eq!(Words::parse(&"a ".repeat(65)).unwrap_err(), BadQuery::TooManyWords);
    }

    #[test]
    fn a_snippet_shows_the_word_as_it_was_written() {
        let words = Words::parse("zoe").unwrap();
        for (before, after) in [(0, 900), (51, 900), (900, 900), (900, 0), (3, 3)] {
            let snippet = words.snippet(&format!("{}Zoë{}", "ｅ".repeat(before), "é".repeat(after)));
            assert!(snippet.contains("Zoë") && snippet.chars().count() <= SNIPPET_LENGTH, "{snippet}");
        }
    }
}
