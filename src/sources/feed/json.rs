//! The entries of a JSON Feed. A field of the wrong type counts as missing.

use serde_json::Value;
use url::Url;

use super::entry::{Entry, resolved};
use super::unreadable::Unreadable;
use super::{dates, parser_bounds};
use crate::domain::limits::AuthorName;
use crate::domain::text::excerpt;
use crate::sources::item::{from_html, text_in, unescaped};

/// Every JSON Feed has this in its `version`.
const MARK: &str = "jsonfeed.org";

pub fn entries(text: &str, base: &Url, this_year: i32) -> Result<Vec<Entry>, Unreadable> {
    if !parser_bounds::is_affordable(text.as_bytes()) {
        return Err(Unreadable::TooManyElements);
    }
    let feed: Value = match serde_json::from_str(text.trim()) {
        Ok(feed) => feed,
        Err(error) if error.is_eof() => return Err(Unreadable::CutOff),
        Err(_) if text.contains(MARK) => return Err(Unreadable::Broken("JSON")),
        Err(_) => return Err(Unreadable::NoFeed),
    };
    if !text_in(&feed, &["version"]).contains(MARK) {
        return Err(Unreadable::NoFeed);
    }
    let items = feed["items"].as_array().ok_or(Unreadable::Broken("JSON"))?;
    Ok(items.iter().map(|item| entry(item, &feed, base, this_year)).collect())
}

fn entry(item: &Value, feed: &Value, base: &Url, this_year: i32) -> Entry {
    let field = |name: &str| text_in(item, &[name]);
    let text = unescaped(text_in(item, &["summary", "content_text"]));
    let people = [&item["author"], &item["authors"][0], &feed["author"], &feed["authors"][0]];
    let person = people.into_iter().find(|person| person.is_object()).unwrap_or(&Value::Null);
    // The feed's author is copied into every entry, so a long one is cut first.
    let of_person = |name: &str| excerpt(text_in(person, &[name]), AuthorName::LIMIT);
    Entry {
        id: item["id"].as_number().map_or_else(|| field("id").to_owned(), ToString::to_string),
        url: resolved(text_in(item, &["url", "external_url"]), base).or_else(|| Url::parse(field("id")).ok()),
        title: unescaped(field("title")),
        text: if text.trim().is_empty() { from_html(field("content_html")) } else { text },
        posted_at: ["date_published", "date_modified"].into_iter().find_map(|name| dates::read(field(name), this_year)),
        author_url: of_person("url"),
        author_name: of_person("name"),
    }
}
