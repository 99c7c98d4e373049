//! Finding the one http or https URL in what people and models paste.

use url::Url;

use super::found;
use super::punctuation::{is_blank, is_wide_mark, trim_marks, trim_marks_after_title};
use crate::domain::people::email::addresses_in;

/// The message follows the name of a field. It never repeats the input, which may hold a secret.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BadUrl {
    #[error("is not an http or https URL; give one like https://example.com/post/1")]
    NotWeb,
    #[error("is an email address and not a URL; someone who has no URL is named as a `contact`")]
    EmailAddress,
    #[error("holds more than one URL; give one URL alone, like https://example.com/post/1")]
    NotAlone,
}

const WRAPPERS: [(char, char); 6] = [('<', '>'), ('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('(', ')')];

/// The URL in a text, with nothing changed that could change where it leads.
///
/// A text that is a URL by itself is taken whole, even if it ends in a full stop or has a space in its path, since a
/// link's target may really do so. Only `Place` goes on to cut such a tail.
pub fn web_url(text: &str) -> Result<Url, BadUrl> {
    let text = without_slack_labels(text);
    match url_alone(&text).or_else(|_| url_among_words(&text)) {
        Err(BadUrl::NotWeb) if !text.contains("://") && !addresses_in(&text).is_empty() => Err(BadUrl::EmailAddress),
        result => result,
    }
}

/// Turns each of Slack's links, `<url|label>`, into `<url>`. The brackets show for certain where a label is, so this
/// must be done before they are taken off.
fn without_slack_labels(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive('>') {
        match slack_label_start(piece) {
            Some(start) => kept.extend([&piece[..start], ">"]),
            None => kept.push_str(piece),
        }
    }
    kept
}

/// The position of the `|`, if the text ends with a link of the form `<url|label>`.
fn slack_label_start(text: &str) -> Option<usize> {
    let (before, link) = text.strip_suffix('>')?.rsplit_once('<')?;
    let (url, _label) = link.split_once('|')?;
    let is_url = starts_with_scheme(url) || starts_with_site(url, "");
    is_url.then_some(before.len() + "<".len() + url.len())
}

/// Forgives a missing scheme, surrounding spaces, brackets or quotes, and `&amp;` for `&`.
pub fn url_alone(text: &str) -> Result<Url, BadUrl> {
    let text = unescaped(unwrapped(text));
    let has_scheme = text.split_once(':').is_some_and(|(scheme, _)| is_web_scheme(scheme));
    let parsed = if has_scheme { Url::parse(&text).ok() } else { without_scheme(&text) };
    let url = parsed.ok_or(BadUrl::NotWeb)?;
    if url.domain().is_some_and(|host| !is_host_name(host)) {
        return Err(BadUrl::NotWeb);
    }
    // The parser would join lines, or two URLs, into one address that opens nothing.
    let has_second_url = text.split_whitespace().skip(1).any(|word| word.contains("://"));
    if has_second_url || text.contains(char::is_control) {
        return Err(BadUrl::NotAlone);
    }
    Ok(url)
}

/// Reads a sentence, an app's share text or a Markdown link. It may spell one place several times, but not two places.
fn url_among_words(text: &str) -> Result<Url, BadUrl> {
    let mut urls = Vec::new();
    let mut has_other_scheme = false;
    let mut position = 0;
    while let Some(next) = text[position..].chars().next() {
        let (before, rest) = text.split_at(position);
        let previous = before.chars().next_back().unwrap_or(' ');
        let has_scheme = starts_with_scheme(rest) && !previous.is_ascii_alphanumeric();
        if !has_scheme && !starts_with_site(rest, before) {
            has_other_scheme |= rest.starts_with("://");
            position += next.len_utf8();
            continue;
        }

        let (url, after) = rest.split_at(url_length(rest, previous));
        position += url.len();
        // A link's label often is its URL cut short: `[example.com/a-lo…](https://example.com/a-long-title)`.
        let is_label = after.starts_with("](");
        if has_scheme || !is_label {
            urls.push(url_alone(without_closing_marks(url, previous, after))?);
        }
    }

    let (first, others) = urls.split_first().ok_or(BadUrl::NotWeb)?;
    let read = |url: &Url| found::clean(url.clone()).1.reading;
    let first_reading = read(first);
    if has_other_scheme || others.iter().any(|other| !read(other).names_the_same(&first_reading)) {
        return Err(BadUrl::NotAlone);
    }
    // In a Markdown link the target comes last.
    Ok(others.last().unwrap_or(first).clone())
}

fn starts_with_scheme(text: &str) -> bool {
    let starts_with = |scheme: &str| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    starts_with("http://") || starts_with("https://")
}

/// Among words, a URL with no scheme must have a path: `example.com/a` is one, and `example.com` is only a name.
fn starts_with_site(text: &str, before: &str) -> bool {
    let before = before.strip_suffix(['`', '\'', '"', '*', ',', ';']).unwrap_or(before);
    let is_inside_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "./\\@:-_=&?%+#".contains(c));
    if is_inside_word {
        return false;
    }
    let after_host = text.trim_start_matches(|c: char| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-'));
    let host = &text[..text.len() - after_host.len()];
    after_host.starts_with('/') && is_domain(host)
}

/// How far the URL at the start of `text` goes. `previous` is the character before it.
fn url_length(text: &str, previous: char) -> usize {
    let is_enclosed = matches!(previous, '(' | '<' | '"');
    let mut open_brackets = 0;
    for (offset, c) in text.char_indices() {
        let ends_here = match c {
            '(' | '[' => {
                open_brackets += 1;
                false
            }
            ')' | ']' => {
                open_brackets -= 1;
                open_brackets < 0
            }
            '<' | '>' | '"' | '`' | '”' | '»' => true,
            '|' if previous == '<' => true,
            '|' | ',' | ';' => starts_with_scheme(&text[offset + 1..]),
            _ => is_blank(c) || (is_wide_mark(c) && !is_enclosed),
        };
        if ends_here {
            return offset;
        }
    }
    text.len()
}

/// The brackets of a link show exactly where its URL ends. In a sentence, marks at the end are the sentence's.
fn without_closing_marks<'a>(url: &'a str, previous: char, after: &str) -> &'a str {
    match (previous, after.chars().next()) {
        ('(', Some(')')) | ('<', Some('>' | '|')) => url,
        // Markdown's italics.
        ('_', _) => trim_marks(url).strip_suffix('_').unwrap_or(trim_marks(url)),
        ('\'' | '*', _) => trim_marks(url),
        _ if url.contains("/wiki/") => trim_marks_after_title(url),
        _ => trim_marks(url),
    }
}

fn is_web_scheme(word: &str) -> bool {
    word.eq_ignore_ascii_case("http") || word.eq_ignore_ascii_case("https")
}

/// The parser also takes punctuation, which no site's name has, and the second scheme of https://https://….
fn is_host_name(host: &str) -> bool {
    !is_web_scheme(host) && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'_'))
}

fn unwrapped(text: &str) -> &str {
    // The two joiners have a meaning inside a word, and none at the ends of a URL.
    let is_padding = |c: char| is_blank(c) || matches!(c, '\u{200c}' | '\u{200d}');
    let text = text.trim_matches(is_padding);
    // The outer brackets of `<url> thanks, <@name>` are not a pair.
    if text.starts_with('<') && text.contains("> ") {
        return text;
    }
    let inner = WRAPPERS.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close));
    inner.unwrap_or(text).trim_matches(is_padding)
}

/// Turns `&amp;` into `&`. Text that passed through HTML twice has `&amp;amp;`.
fn unescaped(text: &str) -> String {
    text.split("&amp;").map(|piece| piece.trim_start_matches("amp;")).collect::<Vec<_>>().join("&")
}

/// With no scheme to show that it is a URL, the text must not be a word, a number, a file name or an email address.
fn without_scheme(text: &str) -> Option<Url> {
    let text = text.strip_prefix("//").unwrap_or(text);
    let authority = text.split(['/', '\\', '?', '#']).next()?;
    if !authority.contains('.') || authority.contains('@') || authority.ends_with(':') || text.contains(' ') {
        return None;
    }
    let url = Url::parse(&format!("https://{text}")).ok()?;
    (is_domain(url.domain()?) || text.contains('/')).then_some(url)
}

/// Whether a name ends in a public or reserved suffix, as `acme.io` does and `notes.txt` does not.
pub fn is_domain(name: &str) -> bool {
    psl::domain(name.as_bytes()).is_some_and(|domain| {
        let suffix = domain.suffix();
        suffix.is_known() || suffix == "example" || suffix == "test"
    })
}
