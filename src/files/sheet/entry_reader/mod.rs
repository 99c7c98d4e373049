//! Turns one line of cells into a checked entry, or into the reasons why it is not one.

mod aliases;
mod leftovers;
mod progress;
mod subject;

use std::fmt::Display;

use super::entry::Entry;
use super::line::{Cell, Line};
use super::table::Table;
use super::{CHANNEL_LIMIT, Field, Location, Options, Problem, RowNumber, words};

pub struct EntryReader<'a> {
    table: &'a Table<'a>,
    line: &'a Line,
    options: &'a Options,
    problems: Vec<Problem>,
}

impl<'a> EntryReader<'a> {
    pub fn new(table: &'a Table<'a>, line: &'a Line, options: &'a Options) -> Self {
        Self { table, line, options, problems: Vec::new() }
    }

    pub fn read(mut self) -> Result<Entry, Vec<Problem>> {
        let subject = self.subject();
        let progress = self.progress();
        let channel = self.channel();
        let last_contact = self.date(Field::LastContact);
        let followup = if progress.do_not_contact { None } else { self.date(Field::Followup) };
        let note = self.note(&subject, &progress);
        if !self.problems.is_empty() {
            return Err(self.problems);
        }
        let details = self.details(&subject);
        Ok(Entry {
            at: RowNumber { sheet: self.table.sheet.map(str::to_owned), row: self.line.number },
            author: self.author(&subject).or_else(|| self.second_profile(&subject)),
            aliases: self.aliases(&subject, &details, progress.do_not_contact),
            details,
            page: subject.link.map(|link| link.page),
            name: subject.name,
            title: subject.title,
            link_label: subject.link_label,
            stage: progress.stage,
            do_not_contact: progress.do_not_contact,
            channel,
            last_contact,
            followup,
            note,
        })
    }

    /// "Reddit." and "Ｒｅｄｄｉｔ" must count with "Reddit".
    fn channel(&mut self) -> Option<String> {
        let cell = self.cell(Field::Channel)?;
        let narrow_letter = |c: char| if c.is_alphanumeric() { words::narrow(c) } else { c };
        let name: String = words::without_full_stop(&cell.text).chars().map(narrow_letter).collect();
        self.within(cell, &name, CHANNEL_LIMIT)
    }

    fn cell(&self, field: Field) -> Option<&'a Cell> {
        self.table.columns.cell(self.line, field)
    }

    fn cells(&self, field: Field) -> Vec<&'a Cell> {
        self.table.columns.cells(self.line, field)
    }

    fn heading(&self, cell: &Cell) -> &'a str {
        self.table.header.heading(cell.column).unwrap_or_default()
    }

    /// The text, or else a problem if it has more characters than `limit`.
    fn within(&mut self, cell: &Cell, text: &str, limit: usize) -> Option<String> {
        let length = text.chars().count();
        if length > limit {
            self.refuse(cell, format_args!("has {length} characters; shorten it to {limit} at most"));
            return None;
        }
        Some(text.to_owned())
    }

    fn refuse(&mut self, cell: &Cell, cause: impl Display) {
        let at = Location::new(self.table.sheet, self.line.number, cell, self.table.header.heading(cell.column));
        self.problems.push(Problem { at, cause: cause.to_string() });
    }

    /// Refuses a cell whose column may have been taken for the wrong field.
    fn refuse_or_reassign(&mut self, cell: &Cell, cause: impl Display) {
        let remedy = self.options.interface.move_to_note(self.heading(cell));
        self.refuse(cell, format_args!("{cause}, or {remedy} to put the column in the note"));
    }
}
