//! A message in words, for people. The formats differ only in how they escape these lines and lay them out.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::{Position, Url};

use super::Topic;
use super::message::{Message, Row};
use super::outbox::{Heading, List, ListName};
use crate::domain::text::one_line;

const LONGEST_NAME: usize = 90;
const LONGEST_DETAIL: usize = 140;
const LONGEST_URL: usize = 300;
/// Characters that a URL may hold, but that some chat reads as markup.
const MARKUP: &AsciiSet = &CONTROLS.add(b'|').add(b'`').add(b'*').add(b'\\').add(b'[').add(b']').add(b'(').add(b')');

pub struct Outline {
    /// It holds no user's text, so it can be a mail's subject.
    pub title: String,
    pub lines: Vec<Line>,
}

pub enum Line {
    /// Our own words, which begin a part of the message.
    Heading(&'static str),
    /// `text` is one line, and may be a stranger's. `url` holds no markup.
    Row {
        text: String,
        url: String,
    },
    More(String),
    /// The link to the console, at the end.
    Console(String),
}

impl Outline {
    /// With at most `most_rows` of each list.
    pub fn of(message: &Message, most_rows: usize) -> Self {
        let heading = &message.heading;
        let lists: Vec<_> = message.lists.iter().filter(|list| list.total() > 0).collect();
        let mut lines = Vec::new();
        for list in &lists {
            let shown = &list.rows[..list.rows.len().min(most_rows)];
            lines.push(Line::Heading(list_heading(list.name)));
            lines.extend(shown.iter().map(|row| Line::Row { text: text(row, list.name, heading), url: link(row) }));
            let more = list.total() - shown.len();
            if more > 0 {
                let at_least = if list.is_uncounted { "at least " } else { "" };
                lines.push(Line::More(format!("…and {at_least}{more} more")));
            }
        }
        lines.push(Line::Console(heading.console_url(if heading.topic == Topic::Match { "/inbox" } else { "" })));
        let news = match heading.topic {
            Topic::Test => "this is a test, and notifications will arrive here".to_owned(),
            _ => lists.iter().map(|list| count(list)).collect::<Vec<_>>().join(", "),
        };
        Self { title: format!("growthlog, {}: {news}", heading.project), lines }
    }

    /// The lines as one text. `escape` is for what strangers may have written, and `show_link` for URLs.
    pub fn body(&self, escape: impl Fn(&str) -> String, show_link: impl Fn(&str) -> String) -> String {
        let write = |line: &Line| match line {
            Line::Heading(heading) => format!("\n{heading}\n"),
            Line::Row { text, url } => format!("• {}\n  {}\n", escape(text), show_link(url)),
            Line::More(more) => format!("{more}\n"),
            Line::Console(url) => format!("\nOpen growthlog: {}\n", show_link(url)),
        };
        self.lines.iter().map(write).collect::<String>().trim().to_owned()
    }
}

fn list_heading(name: ListName) -> &'static str {
    match name {
        ListName::Unanswered => "Waiting for your answer",
        ListName::Due => "Follow-ups that are due",
        ListName::New | ListName::Matches => "New threads",
        ListName::Replies => "Replies",
        ListName::Outcomes => "Outcomes",
        ListName::TroubledWatches => "Watches in trouble",
    }
}

/// "1 reply", "100+ due".
fn count(list: &List<Row>) -> String {
    let (one, many) = match list.name {
        ListName::Unanswered => ("unanswered", "unanswered"),
        ListName::Due => ("due", "due"),
        ListName::New | ListName::Matches => ("new thread", "new threads"),
        ListName::Replies => ("reply", "replies"),
        ListName::Outcomes => ("outcome", "outcomes"),
        ListName::TroubledWatches => ("watch in trouble", "watches in trouble"),
    };
    let plus = if list.is_uncounted { "+" } else { "" };
    format!("{}{plus} {}", list.total(), if list.total() == 1 { one } else { many })
}

fn text(row: &Row, list: ListName, heading: &Heading) -> String {
    let detail = match (list, &row.outcome) {
        (ListName::Due, _) => row.at.map(|due| due.with_timezone(&heading.zone).format("due %-d %b").to_string()),
        (ListName::New | ListName::Matches, _) if row.title.is_some() => None,
        (ListName::Outcomes, Some(outcome)) => {
            let value = outcome.value.as_ref().map(|value| value.to_string());
            let words = [Some(outcome.kind.clone()), value, outcome.unit.clone()].into_iter().flatten();
            Some(format!("{}: {}", Vec::from_iter(words).join(" "), row.summary.as_deref().unwrap_or_default()))
        }
        _ => row.summary.clone(),
    };
    let warning = row.do_not_contact.then(|| "Do not contact".to_owned());
    let parts = [warning, name(row), detail.map(|detail| one_line(&detail, LONGEST_DETAIL))];
    let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
    if parts.is_empty() { "Untitled".into() } else { parts.join(" – ") }
}

/// The row's person and title. The person comes first, so that a long title can't hide them.
pub fn name(row: &Row) -> Option<String> {
    let who = row.contact.as_ref().or(row.author.as_ref()).filter(|who| Some(*who) != row.title.as_ref());
    let parts: Vec<_> = [who, row.title.as_ref()].into_iter().flatten().map(|it| one_line(it, LONGEST_NAME)).collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// Where the conversation is, or else its page in the console.
pub fn link(row: &Row) -> String {
    let outside = [&row.action_url, &row.url].into_iter().flatten().find_map(|url| plain_url(url));
    outside.unwrap_or_else(|| row.console_url.clone())
}

/// `None` for one that is too long, is no web page, or hides its host behind a name, as in `https://bank@evil.com`.
fn plain_url(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let is_plain_host = url.host_str()?.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if !is_plain_host || !url.username().is_empty() || url.password().is_some() {
        return None;
    }
    let plain =
        format!("{}{}", &url[..Position::BeforePath], utf8_percent_encode(&url[Position::BeforePath..], MARKUP));
    (plain.len() <= LONGEST_URL).then_some(plain)
}
