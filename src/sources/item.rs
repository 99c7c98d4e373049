//! A search result, and the making of plain, bounded text from what a source sent.

use chrono::{DateTime, NaiveDateTime, Utc};
use html5gum::{Token, Tokenizer};
use serde_json::Value;
use url::Url;

use super::Failure;
use crate::domain::limits::AuthorName;
use crate::domain::text::one_line;

const MAX_URL_BYTES: usize = 2048;
const MAX_TITLE_CHARS: usize = 200;
const MAX_EXCERPT_CHARS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub url: String,
    pub title: String,
    pub excerpt: String,
    pub posted_at: Option<DateTime<Utc>>,
    /// A handle on the item's platform, or the URL of a profile.
    pub author: Option<String>,
    /// The source's own id for the post, where that outlasts a change of its URL. It names the source too, so it is
    /// unique.
    pub own_id: Option<String>,
}

impl Item {
    /// `None` unless `url` is an ordinary web address.
    pub(super) fn new(url: &str, title: &str, excerpt: &str, posted_at: Option<DateTime<Utc>>) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        let ordinary = matches!(url.scheme(), "http" | "https")
            && !url.authority().contains('@')
            && url.as_str().len() <= MAX_URL_BYTES;
        ordinary.then(|| Self {
            url: url.into(),
            title: one_line(title, MAX_TITLE_CHARS),
            excerpt: one_line(excerpt, MAX_EXCERPT_CHARS),
            posted_at,
            author: None,
            own_id: None,
        })
    }

    pub(super) fn by(self, author: &Value) -> Self {
        let author = author.as_str().map(|text| one_line(text, AuthorName::LIMIT)).filter(|text| !text.is_empty());
        Self { author, ..self }
    }
}

/// The entries that `read` can make sense of. A list with none such is a failure, lest it pass for "no results".
pub fn read_all(list: &Value, read: impl Fn(&Value) -> Option<Item>) -> Result<Vec<Item>, Failure> {
    let entries = list.as_array().ok_or_else(Failure::unreadable)?;
    let items: Vec<_> = entries.iter().filter_map(read).collect();
    if items.is_empty() && !entries.is_empty() { Err(Failure::unreadable()) } else { Ok(items) }
}

/// The first of these fields that holds text, or else nothing.
pub fn text_in<'a>(entry: &'a Value, fields: &[&str]) -> &'a str {
    fields.iter().filter_map(|field| entry[field].as_str()).find(|text| !text.is_empty()).unwrap_or_default()
}

/// An ISO 8601 time, in UTC if it names no zone.
pub fn time(value: &Value) -> Option<DateTime<Utc>> {
    let text = value.as_str()?;
    text.parse().or_else(|_| text.parse().map(|time: NaiveDateTime| time.and_utc())).ok()
}

pub fn unix_time(value: &Value) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp(value.as_i64()?, 0)
}

/// What a reader of this HTML would see.
pub fn from_html(html: &str) -> String {
    let mut text = String::new();
    let mut hidden = false;
    for Ok(token) in Tokenizer::new(html) {
        let (tag, opens) = match token {
            Token::StartTag(tag) => (tag.name, true),
            Token::EndTag(tag) => (tag.name, false),
            Token::String(part) if !hidden => {
                text.push_str(&String::from_utf8_lossy(&part));
                continue;
            }
            _ => continue,
        };
        match tag.as_slice() {
            b"script" | b"style" => hidden = opens,
            b"a" | b"b" | b"code" | b"em" | b"i" | b"kbd" | b"span" | b"strong" | b"sub" | b"sup" => {}
            _ => text.push(' '),
        }
    }
    text
}

/// Markdown as it was typed, without the HTML comments and tags that templates and screenshots leave in it.
/// Any other `<`, as in `Vec<T>` or `a<b`, is text, and so is everything between backticks.
pub fn from_markdown(markdown: &str) -> String {
    let mut html = String::new();
    let mut in_code = false;
    for (at, c) in markdown.char_indices() {
        // A run of backticks opens or closes code once, however long it is.
        if c == '`' && !markdown[..at].ends_with('`') {
            in_code = !in_code;
        }
        match c {
            '<' if in_code || !opens_markup(&markdown[at + 1..]) => html.push_str("&lt;"),
            '&' if in_code => html.push_str("&amp;"),
            _ => html.push(c),
        }
    }
    from_html(&html)
}

/// Whether the text after a `<` is a comment, or one of the tags that people use in Markdown.
fn opens_markup(text: &str) -> bool {
    const TAGS: &str = "a b blockquote br code details div em h1 h2 h3 h4 hr i img kbd li ol p pre span strong sub \
        summary sup table tbody td th thead tr ul video";
    if text.starts_with("!--") {
        return true;
    }
    let text = text.strip_prefix('/').unwrap_or(text);
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len()));
    let first_attribute = rest.strip_prefix(' ').and_then(|rest| rest.split([' ', '<']).next()).unwrap_or_default();
    let goes_on_as_a_tag = rest.starts_with(['>', '/']) || first_attribute.contains(['=', '>']);
    goes_on_as_a_tag && TAGS.split(' ').any(|tag| tag == name)
}

/// Decodes entities alone. A title holds no markup, so the brackets of `Vec<T>` are part of it.
pub fn unescaped(title: &str) -> String {
    from_html(&title.replace('<', "&lt;"))
}
