//! An export on disk, read a line at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;

use super::MAX_EXPORT_BYTES;
use super::checks::check;
use crate::domain::format::FORMAT;
use crate::domain::text::excerpt;
use crate::error::{Error, Result};
use crate::files::import::{refusal, unreadable};
use crate::files::jsonl::{Line, NAME, Seal};

/// More than any record needs, and less than an item of the table may hold.
const MAX_LINE_BYTES: u64 = 384 << 10;

pub struct Source {
    reader: BufReader<File>,
    pub size: u64,
    /// How many bytes have been read.
    pub position: u64,
    /// Of the lines so far, but for the last line of the file.
    pub seal: Seal,
    line_number: u64,
    format: Option<u32>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        if size > MAX_EXPORT_BYTES {
            return Err(refusal(format_args!("the export is larger than {} GiB", MAX_EXPORT_BYTES >> 30)));
        }
        Ok(Self {
            reader: BufReader::new(file),
            size,
            position: 0,
            seal: Seal::default(),
            line_number: 0,
            format: None,
        })
    }

    /// The next record, checked by itself. `None` at the end of the file.
    pub fn next_line(&mut self) -> Result<Option<Line>> {
        let Some(text) = self.next_text()? else { return Ok(None) };
        let format = match self.format {
            Some(format) => format,
            None => *self.format.insert(format_in(&text)?),
        };
        let shown = |error: serde_json::Error| excerpt(&error.to_string(), 100).replace(char::is_control, " ");
        let line =
            Line::read(&text, format).map_err(|error| self.bad(&format!("is not a record ({})", shown(error))))?;
        check(&line).map_err(|field| self.bad(&format!("has a bad {field}")))?;
        if !matches!(line, Line::End(_)) {
            self.seal.add(&text);
        }
        Ok(Some(line))
    }

    /// A refusal for the line that was just read. `cause` reads on from "line 7".
    pub fn bad(&self, cause: &str) -> Error {
        refusal(format_args!("line {} {cause}. The export was cut off or edited", self.line_number))
    }

    /// The next line that is not empty, without what an editor or a transfer may have put around it.
    fn next_text(&mut self) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        loop {
            bytes.clear();
            self.line_number += 1;
            let read = self.reader.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes);
            let length = read.map_err(|error| self.bad(&format!("can't be read: {error}")))? as u64;
            if length == 0 {
                return Ok(None);
            }
            if length > MAX_LINE_BYTES {
                return Err(self.bad(&format!("is longer than {} KiB", MAX_LINE_BYTES >> 10)));
            }
            self.position += length;
            let text = str::from_utf8(&bytes).map_err(|_| self.bad("is not UTF-8 text"))?;
            let text = text.trim_start_matches('\u{FEFF}').trim();
            if !text.is_empty() {
                return Ok(Some(text.to_owned()));
            }
        }
    }
}

/// Read before anything else, since another version may have other fields.
fn format_in(first_line: &str) -> Result<u32> {
    let header: Value = serde_json::from_str(first_line).unwrap_or_default();
    match header["version"].as_u64().filter(|_| header["type"] == "header" && header["format"] == NAME) {
        Some(version) if (1..=u64::from(FORMAT)).contains(&version) => Ok(version as u32),
        Some(version) => Err(refusal(format_args!(
            "the export has format version {version}, and this growthlog reads up to version {FORMAT}; \
             it was made by a newer release, so update growthlog"
        ))),
        None => Err(refusal("the file looks like JSON, but does not start as `growthlog export` starts one")),
    }
}
