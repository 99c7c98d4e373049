//! Turns one line of cells into a checked row, or into the reasons why it is not one.

use std::collections::BTreeMap;
use std::fmt::Display;

use chrono::{DateTime, Utc};

use super::dates::{self, DateOrder};
use super::header::Header;
use super::line::{Cell, Line};
use super::problem::letters;
use super::words::{self, Field};
use super::{Location, NOTE_LIMIT, Options, Problem, Row};
use crate::domain::opportunity::stage::{Stage, UnknownStage};
use crate::domain::opportunity::subject::Subject;
use crate::domain::place::Place;
use crate::domain::time::LEEWAY;

const URL_LIMIT: usize = 2000;
const NAME_LIMIT: usize = 100;
const TITLE_LIMIT: usize = 200;
const CHANNEL_LIMIT: usize = 100;

pub struct RowReader<'a> {
    sheet: Option<&'a str>,
    header: &'a Header,
    line: &'a Line,
    /// What has no field of its own, for the note.
    leftovers: Vec<(&'a Cell, &'a str)>,
    problems: Vec<Problem>,
}

impl<'a> RowReader<'a> {
    pub fn new(sheet: Option<&'a str>, header: &'a Header, line: &'a Line) -> Self {
        Self { sheet, header, line, leftovers: Vec::new(), problems: Vec::new() }
    }

    pub fn read(mut self, options: &Options, orders: &BTreeMap<Field, DateOrder>) -> Result<Row, Vec<Problem>> {
        let url = self.url();
        let subject = self.subject(url);
        let title = self.title(url);
        let stage = self.stage();
        let channel = self.cell(Field::Channel).and_then(|cell| self.within(cell, &cell.text, CHANNEL_LIMIT));
        let [last_contact, followup] =
            [Field::LastContact, Field::Followup].map(|field| self.date(field, orders.get(&field).copied(), options));
        let note = self.note(url.map(|(_, url)| url));
        match subject {
            Some(subject) if self.problems.is_empty() => {
                Ok(Row { number: self.line.number, subject, title, stage, channel, last_contact, followup, note })
            }
            _ => Err(self.problems),
        }
    }

    /// The row's address and its cell: from the URL column, or else from a name or title that is or has a link.
    fn url(&self) -> Option<(&'a Cell, &'a str)> {
        let stated = self.cell(Field::Url).map(|cell| (cell, cell.url().unwrap_or(&cell.text)));
        let linked = |field| self.cell(field).and_then(|cell| Some((cell, cell.url()?)));
        stated.or_else(|| linked(Field::Title)).or_else(|| linked(Field::Name))
    }

    fn subject(&mut self, url: Option<(&Cell, &str)>) -> Option<Subject> {
        if let Some((cell, url)) = url {
            let url = self.within(cell, url, URL_LIMIT)?;
            return Place::parse(&url).map(Subject::Place).map_or_else(|error| self.refuse(cell, error), Some);
        }
        match self.cell(Field::Name) {
            Some(cell) => self.within(cell, &cell.text, NAME_LIMIT).map(Subject::Contact),
            None => self.refuse(&self.line.cells[0], "is in a row with neither a URL nor a name; add one of them"),
        }
    }

    /// The title, or else the name beside a URL, or else a link's label. The others are left for the note.
    fn title(&mut self, url: Option<(&Cell, &str)>) -> Option<String> {
        let fields = if url.is_some() { &[Field::Title, Field::Name, Field::Url][..] } else { &[Field::Title] };
        let mut cells: Vec<_> = fields.iter().filter_map(|field| self.cell(*field)).collect();
        cells.retain(|cell| url.is_none_or(|(_, url)| !is_spelled_in(url, &cell.text)));
        let (title, others) = cells.split_first()?;
        self.leftovers.extend(others.iter().map(|cell| (*cell, cell.text.as_str())));
        self.within(title, &title.text, TITLE_LIMIT)
    }

    fn stage(&mut self) -> Option<Stage> {
        let cell = self.cell(Field::Stage)?;
        words::stage(&cell.text).or_else(|| self.refuse(cell, UnknownStage))
    }

    fn date(&mut self, field: Field, order: Option<DateOrder>, options: &Options) -> Option<DateTime<Utc>> {
        let cell = self.cell(field)?;
        let read = |order| dates::parse(&cell.text, order, options);
        let either = read(DateOrder::DayFirst).or_else(|_| read(DateOrder::MonthFirst));
        match order.map_or(either, read) {
            Ok(at) if field == Field::LastContact && at - options.now > LEEWAY => {
                self.refuse(cell, "is more than a day ahead; a planned contact belongs in a \"Follow-up\" column")
            }
            Ok(at) => Some(at),
            Err(_) if either.is_ok() => {
                self.refuse(cell, "has day and month the other way round than was asked for; write it like 2027-01-13")
            }
            Err(error) => self.refuse(cell, error),
        }
    }

    /// The note's own cell, then a "Heading: value" line for every other text or link that no field took.
    fn note(&mut self, url: Option<&str>) -> Option<String> {
        let mut leftovers = std::mem::take(&mut self.leftovers);
        for cell in &self.line.cells {
            leftovers.extend(self.header.is_extra(cell.column).then_some((cell, cell.text.as_str())));
            let link = cell.link.as_deref().filter(|link| Some(*link) != url && !is_spelled_in(link, &cell.text));
            leftovers.extend(link.map(|link| (cell, link)));
        }
        leftovers.sort_by_key(|(cell, _)| cell.column);
        let header = self.header;
        let labelled = leftovers.into_iter().map(|(cell, text)| match header.heading(cell.column) {
            Some(heading) => (cell, format!("{heading}: {text}")),
            None => (cell, format!("Column {}: {text}", letters(cell.column))),
        });
        let (mut lines, mut length) = (Vec::new(), 0);
        for (cell, text) in self.cell(Field::Note).map(|cell| (cell, cell.text.clone())).into_iter().chain(labelled) {
            length += text.chars().count();
            if length + lines.len() > NOTE_LIMIT {
                let cause = "characters, counting the other columns that go into it; shorten or remove some";
                return self.refuse(cell, format_args!("takes the note past {NOTE_LIMIT} {cause}"));
            }
            lines.push(text);
        }
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    fn cell(&self, field: Field) -> Option<&'a Cell> {
        self.header.cell(self.line, field)
    }

    fn within(&mut self, cell: &Cell, text: &str, limit: usize) -> Option<String> {
        match text.chars().count() {
            length if length > limit => {
                self.refuse(cell, format_args!("has {length} characters; shorten it to {limit} at most"))
            }
            _ => Some(text.to_owned()),
        }
    }

    fn refuse<T>(&mut self, cell: &Cell, cause: impl Display) -> Option<T> {
        let at = Location::new(self.sheet, self.line.number, cell, self.header.heading(cell.column));
        self.problems.push(Problem { at, cause: cause.to_string() });
        None
    }
}

/// Whether a text only spells a link out, perhaps without its scheme or its last slash.
fn is_spelled_in(link: &str, text: &str) -> bool {
    let scheme = link.trim_end_matches('/').strip_suffix(text.trim_end_matches('/'));
    scheme.is_some_and(|scheme| ["", "http://", "https://", "mailto:"].contains(&scheme))
}
