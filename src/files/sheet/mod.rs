//! Reads and checks the CSV or xlsx sheet that someone kept by hand.

mod dates;
mod delimited;
mod header;
mod line;
mod problem;
mod row;
mod table;
mod words;
mod xlsx;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use chrono::{DateTime, Utc};
use chrono_tz::Tz;

pub use self::dates::DateOrder;
pub use self::problem::{Location, Problem, SheetError};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::subject::Subject;

/// The most that a file may weigh, and the most text that its cells may add up to.
pub const MAX_BYTES: u64 = 64 << 20;
/// The most rows below the headings, over all of a workbook's sheets.
pub const MAX_ROWS: usize = 200_000;
/// As many as Excel has.
pub const MAX_COLUMNS: usize = 16_384;
/// The most that an xlsx file may unpack to.
pub const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// How many times its own size a large xlsx file may unpack to. Real ones reach about 20.
pub const MAX_UNPACKED_RATIO: u64 = 100;
/// In characters, as for every note.
pub const NOTE_LIMIT: usize = 2000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The zone of times that name none.
    pub zone: Tz,
    pub now: DateTime<Utc>,
    /// How to read `01/02/2027`. Without it, each column has to show its own order.
    pub order: Option<DateOrder>,
}

#[derive(Debug, Default)]
pub struct Sheet {
    pub rows: Vec<Row>,
    /// A row with a problem is not in `rows`.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// As the spreadsheet numbers it, so it starts again on each sheet of a workbook.
    pub number: usize,
    pub subject: Subject,
    pub title: Option<String>,
    pub stage: Option<Stage>,
    pub channel: Option<String>,
    pub last_contact: Option<DateTime<Utc>>,
    pub followup: Option<DateTime<Utc>>,
    pub note: Option<String>,
}

/// Reads every row of a file, whose content and not its name says whether it is text or a workbook.
pub fn read(path: &Path, options: &Options) -> Result<Sheet, SheetError> {
    let mut file = BufReader::new(File::open(path)?);
    let size = file.get_ref().metadata()?.len();
    if size > MAX_BYTES {
        return Err(SheetError::TooLarge);
    }
    let mut reading = table::Reading::new(options);
    match file.fill_buf()? {
        [b'P', b'K', 3, 4, ..] => xlsx::read(file, size, &mut reading)?,
        [0xD0, 0xCF, 0x11, 0xE0, ..] => return Err(SheetError::OldOrLocked),
        _ => {
            // A pipe states no size.
            let mut bytes = Vec::with_capacity(size as usize);
            if file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
                return Err(SheetError::TooLarge);
            }
            delimited::read(&bytes, &mut reading)?;
        }
    }
    Ok(reading.sheet)
}
