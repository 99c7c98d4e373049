//! Finds the row of headings.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::headings::{self, Certainty, Guess};
use super::identity::is_email;
use super::line::{Cell, Line};
use super::{Choices, Field, NOTE_LIMIT, Options, statuses};
use crate::domain::text::{excerpt, same_word};

/// How many rows with something in them may stand above the headings.
const MAX_TITLE_ROWS: usize = 100;

const URL_FIELDS: [Field; 3] = [Field::Url, Field::Profile, Field::Website];
const NAME_FIELDS: [Field; 3] = [Field::Name, Field::FirstName, Field::LastName];
/// With those for URLs and names, the fields whose headings mark a header. "Email" is as often a value as a heading.
const TELLING_FIELDS: [Field; 6] =
    [Field::Title, Field::Stage, Field::Channel, Field::LastContact, Field::Followup, Field::Note];

#[derive(Clone, Debug)]
pub struct Header {
    pub row: usize,
    /// By column.
    pub headings: BTreeMap<usize, String>,
    /// By column, for the headings that are known.
    pub guesses: BTreeMap<usize, Guess>,
    /// The column whose heading names each field best.
    best_columns: BTreeMap<Field, usize>,
}

impl Header {
    /// The first line that is plainly a header, or else the likeliest one before the data.
    pub fn find(lines: impl Iterator<Item = Line>, options: &Options) -> Option<Self> {
        let choices = &options.choices;
        let mut likeliest: Option<Self> = None;
        let mut widest: Option<Self> = None;
        let mut lines = lines.take(MAX_TITLE_ROWS + 1).peekable();
        while let Some(line) = lines.next() {
            // A title above the headings has one cell, or two. A row below them may well have one more than they do.
            if options.is_lenient && widest.as_ref().is_none_or(|widest| 2 * widest.headings.len() <= line.cells.len())
            {
                widest = Some(Self::read(&line, choices));
            }
            if let Some(header) = Self::of(&line, lines.peek(), choices) {
                if header.is_plain() {
                    return Some(header);
                }
                if likeliest.as_ref().is_none_or(|earlier| earlier.is_title_of(&header)) {
                    likeliest = Some(header);
                    continue;
                }
            }
            if likeliest.as_ref().is_some_and(|header| header.fits(&line)) {
                break;
            }
        }
        likeliest.or(widest)
    }

    fn read(line: &Line, choices: &Choices) -> Self {
        let mut header = Self {
            row: line.number,
            headings: BTreeMap::new(),
            guesses: BTreeMap::new(),
            best_columns: BTreeMap::new(),
        };
        for cell in &line.cells {
            header.headings.insert(cell.column, on_one_line(&cell.text));
            let Some(guess) = headings::read(&cell.text, choices) else { continue };
            header.guesses.insert(cell.column, guess);
            if header.best(guess.field).is_none_or(|(best, _)| guess < best) {
                header.best_columns.insert(guess.field, cell.column);
            }
        }
        header.settle_last_or_next();
        header
    }

    /// The line read as headings, if one of them says whom or what a row is about.
    fn of(line: &Line, next: Option<&Line>, choices: &Choices) -> Option<Self> {
        let header = Self::read(line, choices);
        let has_subject = header.has_any(&URL_FIELDS) || header.has_any(&NAME_FIELDS);
        // Beside other known headings, a column such as "Post" may hold the links, and an email may do for a name.
        let has_title = header.has_any(&[Field::Title]) && header.is_plain();
        let says_more = header.has_any(&TELLING_FIELDS) || header.has_any(&[Field::DoNotContact, Field::Subscription]);
        let below = next.and_then(|next| header.cell(next, Field::Email));
        let has_email = header.has_any(&[Field::Email]) && (says_more || below.is_some_and(|it| is_email(&it.text)));
        (has_subject || has_title || has_email).then_some(header)
    }

    /// 跟进日期 is the next contact only where another column has the last one, and none has the next.
    fn settle_last_or_next(&mut self) {
        let last_contact = self.best_columns.get(&Field::LastContact).copied();
        for (&column, guess) in &mut self.guesses {
            let is_spare = guess.field == Field::LastContact && Some(column) != last_contact;
            let is_open = guess.certainty != Certainty::Chosen && headings::is_last_or_next(&self.headings[&column]);
            if is_spare && is_open && !self.best_columns.contains_key(&Field::Followup) {
                guess.field = Field::Followup;
                self.best_columns.insert(Field::Followup, column);
            }
        }
    }

    /// The guess and the column of the heading that names a field best. Of two such pairs, the lesser is the better.
    pub fn best(&self, field: Field) -> Option<(Guess, usize)> {
        let column = *self.best_columns.get(&field)?;
        Some((self.guesses[&column], column))
    }

    /// Whether the user has said what the column is.
    pub fn is_chosen(&self, column: usize) -> bool {
        self.guesses.get(&column).is_some_and(|guess| guess.certainty == headings::Certainty::Chosen)
    }

    pub fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|field| self.best_columns.contains_key(field))
    }

    /// Whether this is one known word, such as "Contacts", that only stands over the real headings.
    fn is_title_of(&self, later: &Self) -> bool {
        let is_likelier = later.headings.len() > 1 || later.has_any(&URL_FIELDS);
        self.headings.len() == 1 && (is_likelier || later.row == self.row + 1)
    }

    /// Whether it names two fields, which a row of data hardly does.
    fn is_plain(&self) -> bool {
        let others = NAME_FIELDS.iter().chain(&TELLING_FIELDS).filter(|field| self.best_columns.contains_key(field));
        usize::from(self.has_any(&URL_FIELDS)) + others.count() > 1
    }

    /// Whether a line only says these headings again.
    pub fn is_repeated_by(&self, line: &Line) -> bool {
        let repeats = |cell: &Cell| {
            self.heading(cell.column).is_some_and(|heading| same_word(heading, headings::without_colon(&cell.text)))
        };
        line.cells.iter().all(repeats)
    }

    /// The header of another table, if one starts at this line.
    pub fn successor(&self, line: &Line, choices: &Choices) -> Option<Self> {
        let mut subjects = URL_FIELDS.iter().chain(&NAME_FIELDS).filter_map(|field| self.cell(line, *field));
        let names_someone = subjects.any(|cell| headings::read(&cell.text, choices).is_none());
        if names_someone || self.fits(line) {
            return None;
        }
        Self::of(line, None, choices).filter(Self::is_plain)
    }

    /// Whether a line is plainly data of this table, wherever it stands.
    pub fn fits(&self, line: &Line) -> bool {
        let has_url = URL_FIELDS.iter().filter_map(|field| self.cell(line, *field)).any(|cell| cell.url().is_some());
        has_url || self.cell(line, Field::Stage).is_some_and(|cell| statuses::is_stage(&cell.text))
    }

    /// How well the line reads as headings, to choose between ways of splitting it. The first plain header wins,
    /// since another delimiter can make headings of a line in a note further down.
    pub fn quality(&self) -> impl Ord + use<> {
        let earliness = self.is_plain().then_some(Reverse(self.row));
        let length: usize = self.headings.values().map(String::len).sum();
        (earliness, self.best_columns.len(), self.headings.len(), Reverse(length))
    }

    pub fn last_column(&self) -> usize {
        self.headings.keys().next_back().copied().unwrap_or_default()
    }

    /// The line's cell under the best heading for a field, if it has a value.
    pub fn cell<'a>(&self, line: &'a Line, field: Field) -> Option<&'a Cell> {
        let column = *self.best_columns.get(&field)?;
        line.cell(column).filter(|cell| cell.has_value_for(field))
    }

    pub fn heading(&self, column: usize) -> Option<&str> {
        self.headings.get(&column).map(String::as_str)
    }
}

fn on_one_line(heading: &str) -> String {
    let words: Vec<_> = headings::without_colon(heading).split_whitespace().collect();
    excerpt(&words.join(" "), NOTE_LIMIT)
}
