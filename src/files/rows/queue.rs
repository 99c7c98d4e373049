//! The rows that wait to be written.
//!
//! They wait as JSON, in blocks. As they come from the reader they are a million small allocations with freed ones
//! between them, and every later allocation would be slow for landing in one of those gaps.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files::sheet::Row;

const ROWS_IN_BLOCK: usize = 50;

/// What the check found that a row needs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Need {
    /// Its opportunity was not there.
    Register,
    Edit,
    /// It may be about someone who was forgotten, so only its request to stop is kept.
    KeepRefusal,
}

pub struct Queue {
    /// Unpacked, and next in line.
    front: Vec<(Need, Row)>,
    /// The last is the next to be unpacked.
    blocks: Vec<Box<str>>,
    len: usize,
}

impl Queue {
    pub fn new(rows: &[(Need, &Row)]) -> Result<Self> {
        let pack = |block: &[(Need, &Row)]| serde_json::to_string(block).map(|text| Box::<str>::from(text.as_str()));
        let blocks = rows.chunks(ROWS_IN_BLOCK).rev().map(pack).collect::<Result<_, _>>().map_err(broken)?;
        Ok(Self { front: Vec::new(), blocks, len: rows.len() })
    }

    pub fn left(&self) -> usize {
        self.len
    }

    /// The next `count` rows, or all that are left. They stay in the queue.
    pub fn peek(&mut self, count: usize) -> Result<&mut [(Need, Row)]> {
        while self.front.len() < count
            && let Some(block) = self.blocks.pop()
        {
            let rows: Vec<(Need, Row)> = serde_json::from_str(&block).map_err(broken)?;
            self.front.extend(rows);
        }
        let count = count.min(self.front.len());
        Ok(&mut self.front[..count])
    }

    /// Takes out the first of those that [`Queue::peek`] gave.
    pub fn remove(&mut self, count: usize) {
        self.front.drain(..count);
        self.len -= count;
    }
}

/// serde's own message could quote the user's text.
fn broken(_: serde_json::Error) -> Error {
    Error::internal("a row does not pass through JSON")
}
