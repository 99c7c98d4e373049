//! A URL's tail: punctuation or words that were pasted onto its end, as in `https://redd.it/1a (great thread)`.
//!
//! A tail cannot be told by its spaces being unescaped. A URL is stored escaped, and must name the same thing as the
//! text that it came from, so these rules read `a b` and `a%20b` alike. For the same reason they treat every
//! parameter as if it were the last: the order of parameters does not matter.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::Url;

use super::address::{self, is_among, is_code, is_number};
use super::general;
use super::punctuation::{is_blank, is_mark, is_wide_mark, trim_marks, trim_marks_after_title};
use super::reading::Reading;
use crate::domain::text::is_invisible;

/// Which letters a platform's names and ids can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Names {
    /// Chinese, Japanese or an emoji straight after an id is a tail.
    Ascii,
    AnyScript,
}

/// Under these folders a path is a title, a search or a file's name, and its spaces are its own.
const FOLDERS_OF_TITLES: &str = "blob categories category download downloads file files folder q s search tag tags \
    title topic topics tree uploads wiki";

const PAGE_EXTENSIONS: &str = "asp aspx htm html md pdf php shtml";

/// Besides those that end in `id`, the parameters that hold the id of a page.
const ID_PARAMS: &str = "item p page post t thread topic";

/// The parameters that hold what someone typed.
const TEXT_PARAMS: &str = "k keyword keywords kw name q query s search tag term text title wd";

/// Whether a tail was taken for a part of a name or an id.
pub fn is_in(reading: &Reading, names: Names) -> bool {
    let mut words = reading.thread.split('/').chain(reading.part.as_deref());
    words.any(|word| cut_word(word, names).len() < word.len())
}

/// Cuts wherever a name or id must have ended. The caller checks that what is left has a form that a platform knows.
pub fn cut_from_known_form(url: &Url, names: Names) -> Option<Url> {
    cut_at_break(url, names, |value| cut_word(value, names).len())
}

/// Cuts after a title or an access token. These may be in any script, and a token may have a `+` of its own.
pub fn cut_after_title(url: &Url) -> Option<Url> {
    cut_at_break(url, Names::AnyScript, |value| cut_word(&value.replace(' ', "+"), Names::AnyScript).len())
}

pub fn cut_from_fragment(url: &Url) -> Option<Url> {
    rebuilt(url, url.path(), url.query(), Some(cut_word(url.fragment()?, Names::Ascii)))
}

fn cut_at_break(url: &Url, names: Names, value_length: impl Fn(&str) -> usize) -> Option<Url> {
    let path = path_before_break(url.path(), names);
    let path_had_words = path.len() < url.path().len();
    if path_had_words && holds_second_url(&url.path()[path.len()..]) {
        return None;
    }

    let path = trim_path(path, trim_marks);
    if path_had_words {
        // A `?` or `#` after the break belongs to the words.
        return rebuilt(url, path, None, None);
    }
    let kept_length = |name: &str, value: &str| if name.is_empty() { value.len() } else { value_length(value) };
    let query = url.query().map(|query| cut_params(query, kept_length));
    let fragment = url.fragment().map(|fragment| cut_word(fragment, names));
    rebuilt(url, path, query.as_deref(), fragment)
}

fn cut_word(escaped: &str, names: Names) -> &str {
    shortened(escaped, |word| trim_marks(before_break(word, names)))
}

/// Cuts only what is very unlikely to be the URL's own. `/wiki/Rust (game)` and `?q=free crm` stay whole.
pub fn cut_from_any_url(url: &Url) -> Option<Url> {
    let query = url.query().map(|query| cut_params(query, |name, value| cut_value(name, value).len()));
    let fragment = url.fragment().map(|fragment| cut_path(fragment, url));
    let path_is_last = query.is_none() && !general::heeds(fragment.unwrap_or(""));
    let path = if path_is_last { cut_path(url.path(), url) } else { url.path() };
    rebuilt(url, path, query.as_deref(), fragment)
}

/// The text before the first character that no name or id has.
fn before_break(text: &str, names: Names) -> &str {
    let mut is_ascii_so_far = true;
    for (offset, c) in text.char_indices() {
        let is_foreign = match names {
            Names::Ascii => !c.is_ascii() && (c >= '\u{2e80}' || !c.is_alphabetic()),
            // A title in Chinese may have commas of its own.
            Names::AnyScript => is_ascii_so_far && is_wide_mark(c),
        };
        if is_foreign || is_blank(c) || matches!(c, '|' | '<' | '>' | '"') {
            return &text[..offset];
        }
        is_ascii_so_far &= c.is_ascii();
    }
    text
}

fn path_before_break(path: &str, names: Names) -> &str {
    let mut start = 0;
    for segment in path.split('/') {
        let kept = shortened(segment, |segment| before_break(segment, names));
        if kept.len() < segment.len() {
            return &path[..start + kept.len()];
        }
        start += segment.len() + 1;
    }
    path
}

/// Which of two URLs was meant cannot be known. After Slack's `|`, though, a URL is only the link's label.
fn holds_second_url(tail: &str) -> bool {
    let tail = decoded(tail);
    tail.contains("://") && !tail.starts_with('|')
}

/// Trims the last segment. If that was nothing but marks, it trims the one before it too.
fn trim_path(path: &str, trim: impl Fn(&str) -> &str) -> &str {
    let mut path = path;
    loop {
        let without_slash = path.trim_end_matches('/');
        let start = without_slash.rfind('/').map_or(0, |slash| slash + 1);
        let last = &without_slash[start..];
        let kept = shortened(last, &trim);
        if kept.len() == last.len() {
            return path;
        }
        path = &path[..start + kept.len()];
    }
}

/// Cuts the path, or the fragment, of a URL on any site.
fn cut_path<'a>(path: &'a str, url: &Url) -> &'a str {
    let has_titles = path.split('/').rev().skip_while(|last| last.is_empty()).skip(1).any(is_folder_of_titles);
    let head = path_before_break(path, Names::AnyScript);
    let last_segment = decoded(head.rsplit('/').next().unwrap_or(head));
    let rest = &path[head.len()..];
    let has_words = !holds_second_url(rest) && is_tail(&last_segment, &decoded(rest), has_titles, url);

    trim_path(if has_words { head } else { path }, |segment| {
        let may_be_title = has_titles || !trim_marks(segment).is_ascii() || segment.contains(['_', ' ']);
        // A sentence's own `?` would have begun the query, so one in the path was escaped on purpose.
        if may_be_title || segment.contains('?') { trim_marks_after_title(segment) } else { trim_marks(segment) }
    })
}

fn is_folder_of_titles(folder: &str) -> bool {
    is_among(&decoded(folder), FOLDERS_OF_TITLES)
}

/// Whether `rest`, which begins with a space or the like, is a tail after a path's last `segment`.
fn is_tail(segment: &str, rest: &str, has_titles: bool, url: &Url) -> bool {
    let rest = rest.trim_end_matches('/');
    if let Some(label) = rest.strip_prefix('|') {
        // A search or a tag may mean "or" by it. A wiki's title cannot have one.
        return is_link_label(label, url) && (!has_titles || url.path().contains("/wiki/"));
    }
    if rest.is_empty() {
        return false;
    }
    if has_titles {
        // A title such as `Rust_(game)` spells its own spaces as `_`.
        return segment.contains("_(") && segment.ends_with(')') && !rest.contains(['_', '/']);
    }
    if segment.is_empty() {
        // No page's name begins with a space or a comma, but one may begin with a bracket or a quotation mark.
        return rest.starts_with(|c| is_blank(c) || matches!(c, '，' | '。'));
    }
    if rest.contains('/') || extension(trim_marks(rest)).is_some() || !rest.contains(char::is_alphabetic) {
        return false;
    }

    let name = trim_marks(segment);
    let is_slug = is_code(name) && !name.contains(|c: char| c.is_ascii_uppercase());
    let is_slug_of_words = is_slug && name.contains('-') && name.contains(|c: char| c.is_ascii_alphabetic());
    let is_long_number = is_number(name) && name.len() >= 5;
    let is_page = extension(name).is_some_and(|extension| is_among(extension, PAGE_EXTENSIONS));
    // `pricing (a good read)`, `pricing - a good read`, `pricing. A good read`
    let starts_with_mark = rest.trim_start().starts_with(|c| is_mark(c) || c == '-');
    let is_set_off = rest.starts_with(char::is_whitespace) && (starts_with_mark || name.len() < segment.len());
    let is_id_with_aside = is_code(name) && name.contains(|c: char| c.is_ascii_digit()) && is_aside(rest);
    is_slug_of_words
        || is_id_with_aside
        || is_long_number
        || is_page
        || name.starts_with('@')
        || (is_slug && is_set_off)
}

/// Several words in brackets, after a space.
fn is_aside(rest: &str) -> bool {
    let words = trim_marks(rest).strip_prefix(" (").and_then(|rest| rest.strip_suffix(')'));
    words.is_some_and(|words| words.contains(' '))
}

/// Tells the label of Slack's `<url|label>` from an id such as `auth0|5f7c` and a list such as `a|b|c`.
fn is_link_label(label: &str, url: &Url) -> bool {
    let is_id = is_code(label) && label.contains(|c: char| c.is_ascii_digit());
    label.contains(address::host(url)) || !(is_id || label.contains(['|', '/']))
}

fn extension(name: &str) -> Option<&str> {
    let (_, extension) = name.rsplit_once('.')?;
    ((2..=5).contains(&extension.len()) && is_code(extension)).then_some(extension)
}

/// Cuts a parameter's value on any site. Marks come off a single word. Words come off an id, or where they are set apart.
fn cut_value<'a>(name: &str, value: &'a str) -> &'a str {
    let name = decoded(name).to_ascii_lowercase();
    let holds_id = name.ends_with("id") || is_among(&name, ID_PARAMS);
    shortened(value, |value| {
        let head = before_break(value, Names::AnyScript);
        let rest = &value[head.len()..];
        let has_words = rest.contains(char::is_alphabetic) && !value.contains("://");
        let is_id_with_words = holds_id && has_words && is_number(trim_marks(head));
        let is_label = rest.starts_with('|') && rest.contains([' ', '/']);
        let is_set_apart = (is_label || is_aside(rest)) && is_code(head) && !is_among(&name, TEXT_PARAMS);
        if is_id_with_words || is_set_apart {
            return trim_marks(head);
        }
        let word = trim_marks(value);
        if is_code(word) { word } else { value.trim_end_matches(is_invisible) }
    })
}

/// Cuts each parameter's value to `kept_length(name, value)`, where the value has a space for each `+`.
/// A parameter with no value, such as `?print`, is given as a value with no name.
fn cut_params(query: &str, kept_length: impl Fn(&str, &str) -> usize) -> String {
    let mut params = Vec::new();
    for param in query.split('&') {
        let (name, value, value_start) = match param.split_once('=') {
            Some((name, value)) if !value.is_empty() => (name, value, name.len() + 1),
            _ => ("", address::before(param, "="), 0),
        };
        let kept = kept_length(name, &value.replace('+', " "));
        params.push(if kept < value.len() { &param[..value_start + kept] } else { param });
    }
    params.join("&")
}

/// The URL with these parts, or `None` if they are the ones that it has.
fn rebuilt(url: &Url, path: &str, query: Option<&str>, fragment: Option<&str>) -> Option<Url> {
    if path == url.path() && query == url.query() && fragment == url.fragment() {
        return None;
    }
    let mut shorter = url.clone();
    shorter.set_path(path);
    shorter.set_query(query);
    shorter.set_fragment(fragment);
    Some(shorter)
}

fn decoded(escaped: &str) -> Cow<'_, str> {
    percent_decode_str(escaped).decode_utf8_lossy()
}

/// Lets `keep` choose a beginning of the unescaped text, and gives that beginning as it was spelled.
fn shortened(escaped: &str, keep: impl Fn(&str) -> &str) -> &str {
    // Bytes in GBK or another old encoding cannot be read as marks or words.
    let Ok(text) = percent_decode_str(escaped).decode_utf8() else { return escaped };
    let bytes = escaped.as_bytes();
    let mut end = 0;
    for _ in 0..keep(&text).len() {
        let is_escape =
            matches!(bytes[end..], [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
        end += if is_escape { 3 } else { 1 };
    }
    &escaped[..end]
}
