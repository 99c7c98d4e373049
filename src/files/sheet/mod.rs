//! Reads and checks a CSV or xlsx sheet: one that someone kept by hand, or another product's export.
//!
//! [`read_bytes`] turns the file into a [`Draft`] in these steps:
//! 1. `delimited` or `xlsx` splits it into lines of cells.
//! 2. `header` finds the row of headings, whose words are in `domain::sheet::headings`.
//! 3. `survey` looks over the values, and `columns` then gives each column its field.
//! 4. `entry_reader` checks each line. `table_reader` drives this step and the one before.
//!
//! [`Draft::into_sheet`] then decides with `people` whom each entry is about, and makes the rows.

mod columns;
mod dates;
mod delimited;
mod draft;
mod entry;
mod entry_reader;
mod header;
mod identity;
mod interface;
mod line;
mod note;
mod people;
mod problem;
mod report;
mod statuses;
mod survey;
mod table;
mod table_reader;
mod xlsx;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

pub use self::draft::Draft;
pub use self::interface::{Interface, Limits};
pub use self::people::StoredOpportunity;
pub use self::problem::{Location, Problem, SheetError};
pub use self::report::{ColumnReport, Notice, NoticeKind, Report, RowNumber, StageReport};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::subject::Subject;
use crate::domain::people::author::Author;
pub use crate::domain::sheet::choices::{Choices, DateOrder, Field, Status};
use crate::domain::sheet::{headings, words};

/// As many as Excel has.
pub const MAX_COLUMNS: usize = 16_384;
/// How many times its own size a large xlsx file may unpack to. Real ones reach about 20.
pub const MAX_UNPACKED_RATIO: u64 = 100;
/// The most different people who may have one name and no URL. Each row is compared with all of its namesakes.
pub const MAX_NAMESAKES: usize = 1000;
/// In characters, as for every note.
pub const NOTE_LIMIT: usize = 2000;

const URL_LIMIT: usize = 2000;
const NAME_LIMIT: usize = 100;
const TITLE_LIMIT: usize = 200;
const CHANNEL_LIMIT: usize = 100;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// How an .xls file starts, and also an xlsx file that has a password.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

#[derive(Clone, Debug)]
pub struct Options {
    /// The zone of times that name none.
    pub zone: Tz,
    pub now: DateTime<Utc>,
    pub choices: Choices,
    pub interface: Interface,
    /// Guess at headings and at an order of dates where the sheet shows none. That is good enough to list its columns
    /// for the user to correct, and not to import it.
    pub is_lenient: bool,
}

#[derive(Debug)]
pub struct Sheet {
    pub rows: Vec<Row>,
    /// A row with a problem is not in `rows`.
    pub problems: Vec<Problem>,
    pub report: Report,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// As the spreadsheet numbers it, so it starts again on each sheet of a workbook.
    pub number: usize,
    pub subject: Subject,
    pub title: Option<String>,
    pub stage: Option<Stage>,
    /// The person asked not to be contacted. They said so in this row, or elsewhere under one of its emails.
    pub do_not_contact: bool,
    pub channel: Option<String>,
    pub last_contact: Option<DateTime<Utc>>,
    pub followup: Option<DateTime<Utc>>,
    pub note: Option<String>,
    /// Who wrote the post, or the profile of a person who is stored under another name or URL.
    pub author: Option<Author>,
    pub aliases: Aliases,
}

impl Row {
    /// Whose it is, besides what its subject shows: its author and its addresses.
    pub fn people(&self) -> impl Iterator<Item = Author> {
        self.author.iter().cloned().chain(self.aliases.emails.iter().cloned().map(Author::Email))
    }
}

/// What a row's person is known by, besides the row's subject. Only a row's check needs `urls` and `contacts`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aliases {
    /// Every URL that an earlier import could have stored the row under. Colleagues may share one.
    #[serde(skip)]
    pub urls: Vec<String>,
    /// The same for names, nicknames and emails. Namesakes may share one.
    #[serde(skip)]
    pub contacts: Vec<String>,
    /// The row's addresses, as [`Author::Email`] spells them.
    pub emails: Vec<String>,
    /// The profiles in the row, if it asks us to stop.
    pub profiles: Vec<Author>,
    /// Whatever else its request to stop covers.
    pub covered: Vec<Subject>,
}

pub fn read(path: &Path, options: &Options) -> Result<Draft, SheetError> {
    let file = File::open(path)?;
    let (size, limit) = (file.metadata()?.len(), options.interface.limits().file_bytes);
    if size > limit {
        return Err(SheetError::TooLarge(limit));
    }
    // A pipe states no size, so the limit is checked again on what it gave.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    read_bytes(bytes, options)
}

/// Reads every row of a file. Its content, not its name, says whether it is text or a workbook.
pub fn read_bytes(bytes: Vec<u8>, options: &Options) -> Result<Draft, SheetError> {
    let limit = options.interface.limits().file_bytes;
    if bytes.len() as u64 > limit {
        return Err(SheetError::TooLarge(limit));
    }
    if bytes.starts_with(COMPOUND_FILE_SIGNATURE) {
        return Err(SheetError::OldOrLocked);
    }
    let mut reader = table_reader::TableReader::new(options);
    if bytes.starts_with(ZIP_SIGNATURE) {
        xlsx::read(bytes, &mut reader)?;
    } else {
        delimited::read(&bytes, &mut reader)?;
    }
    reader.finish()
}

/// Whether a file that starts so is growthlog's JSONL export, and no sheet.
pub fn is_export(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&start[..start.len().min(64)]);
    let object = start.trim_start_matches('\u{FEFF}').trim_start().strip_prefix('{');
    object.is_some_and(|rest| rest.trim_start().starts_with('"'))
}
