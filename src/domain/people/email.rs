//! Email addresses, which identify a person however the text around them is written.

use crate::domain::text::folded;

pub const CHANNEL: &str = "email";

/// Chinese, Japanese and Korean begin here. They put no space between a name and an address.
const FIRST_EAST_ASIAN: char = '\u{2e80}';

/// The addresses in text such as `Gina <Gina@shop.example>` or `mailto:gina@shop.example`, in lower case.
pub fn addresses_in(text: &str) -> Vec<String> {
    if !text.contains(['@', '＠']) {
        return Vec::new();
    }
    // A slash ends no word, so that a URL with an `@` stays whole and is not taken for an address.
    let is_in_word = |c: char| (c.is_alphanumeric() && c < FIRST_EAST_ASIAN) || "@._%+-'/".contains(c);
    let text = folded(&text.replace('＠', "@"));
    let words = text.split(|c| !is_in_word(c)).map(|word| word.trim_matches(['.', '\'', '-']));
    words.filter(|word| is_address(word)).map(str::to_owned).collect()
}

/// Whether the text is one address and nothing else.
pub fn is_only_an_address(text: &str) -> bool {
    addresses_in(text).first().is_some_and(|address| *address == folded(text))
}

/// `@anna@toot.example` is not one, but a handle on Mastodon.
fn is_address(word: &str) -> bool {
    let Some((user, host)) = word.split_once('@') else { return false };
    !user.is_empty() && host.contains('.') && !host.contains('@') && !word.contains('/')
}
