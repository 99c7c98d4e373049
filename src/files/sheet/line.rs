//! A row's cells as text, whichever kind of file they came from.

use super::problem::{letters, shown};
use super::{Field, Location, SheetError, words};
use crate::domain::text::is_invisible;
use crate::files::formula::unguarded;

/// A cell that holds something.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Counted from 0.
    pub column: usize,
    pub text: String,
    /// Where a click on the cell leads.
    pub link: Option<String>,
}

impl Cell {
    /// `None` for a blank or a placeholder such as `-`.
    pub fn new(column: usize, text: &str, link: Option<String>) -> Option<Self> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
        let text = if words::is_blank(text) { link.as_deref()? } else { unguarded(text) };
        Some(Self { column, text: text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{A0}', " "), link })
    }

    /// The web address that the cell shows or else leads to. What it shows wins, since editing a cell keeps its link.
    pub fn url(&self) -> Option<&str> {
        let shown = Some(self.text.as_str()).filter(|text| !text.ends_with('…') && !text.ends_with("..."));
        shown.into_iter().chain(self.link.as_deref()).find(|text| is_url(text))
    }

    /// A word such as "none" is no URL, stage or date, but it may be a name, a title or a note.
    pub fn has_value_for(&self, field: Field) -> bool {
        let is_name = matches!(field, Field::Name | Field::FirstName | Field::MiddleName | Field::LastName);
        is_name || matches!(field, Field::Title | Field::Note) || !words::is_none(&self.text)
    }

    pub fn is_number(&self) -> bool {
        self.text.chars().all(|c| c.is_ascii_digit() || matches!(c, '.' | ',' | '%'))
    }
}

impl Location {
    pub(super) fn new(sheet: Option<&str>, row: usize, cell: &Cell, heading: Option<&str>) -> Self {
        let column = match heading {
            Some(heading) => format!("{} ({})", letters(cell.column), shown(heading)),
            None => letters(cell.column),
        };
        Self { sheet: sheet.map(shown), row, column: Some(column), value: shown(&cell.text) }
    }
}

fn is_url(text: &str) -> bool {
    let starts_with = |scheme: &str| text.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    (starts_with("https://") || starts_with("http://")) && !text.contains(char::is_whitespace)
}

/// A row with at least one cell.
#[derive(Debug)]
pub struct Line {
    /// As the spreadsheet numbers it.
    pub number: usize,
    pub cells: Vec<Cell>,
}

impl Line {
    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.iter().find(|cell| cell.column == column)
    }
}

pub type Lines<'a> = Box<dyn Iterator<Item = Result<Line, SheetError>> + 'a>;

/// One sheet. It is read from the top several times, so that its cells are never all in memory.
pub trait Source {
    fn lines(&mut self) -> Result<Lines<'_>, SheetError>;
}
