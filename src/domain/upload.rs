//! A sheet that someone has sent to the console, from its arrival to the end of its import. A project has at most one.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::sheet::choices::Choices;
use crate::domain::time::Time;
use crate::error::{Code, Error, Result};

/// How long a file is kept after it arrives, and again after its import begins.
pub const LIFE: TimeDelta = TimeDelta::hours(1);
/// A project's uploads are limited, because the console costs its user nothing and keeping a file costs the operator.
const MAX_AN_HOUR: u32 = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    pub version: u32,
    pub expires_at: Time,
    /// All of the user's text is in here, so none is left once the upload has ended.
    pub file: Option<KeptFile>,
    pub status: Status,
    pub counts: Counts,
    /// When the hour began in which `this_hour` files have arrived.
    hour_began_at: Time,
    this_hour: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptFile {
    /// A hash of its bytes, which are stored apart. A form names it, so that it can't act on a later file.
    pub id: String,
    pub name: String,
    pub choices: Choices,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The user is checking how it is read. No row has been written.
    Checking,
    Importing,
    Imported,
    /// The user discarded it, or stopped its import.
    Discarded,
    /// Something in the project was forgotten, and the file may have held it.
    Erased,
    /// Its import could not go on.
    Failed,
}

/// Numbers of rows, as they were found when the import began.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    pub to_import: u64,
    pub new_opportunities: u64,
    pub already_imported: u64,
    pub forgotten: u64,
    pub problems: u64,
    /// Of `to_import`, those that were not written when the last step ended.
    pub left: u64,
}

impl Upload {
    /// Takes the place of the `earlier` one.
    pub fn new(file: KeptFile, earlier: Option<&Self>, now: Time) -> Result<Self> {
        let version = earlier.map_or(0, |earlier| earlier.version);
        let earlier = earlier.filter(|earlier| !earlier.has_expired(now));
        if earlier.is_some_and(|earlier| earlier.status == Status::Importing) {
            return Err(Error::invalid_request("Another sheet is being imported. Wait for it to end, or stop it."));
        }
        let counted = earlier.filter(|earlier| now - earlier.hour_began_at < TimeDelta::hours(1));
        let (hour_began_at, so_far) = counted.map_or((now, 0), |earlier| (earlier.hour_began_at, earlier.this_hour));
        if so_far >= MAX_AN_HOUR {
            let message = format!("This project has had {MAX_AN_HOUR} uploads within an hour. Try again later.");
            return Err(Error::new(429, Code::RateLimited, message));
        }
        Ok(Self {
            version,
            expires_at: now + LIFE,
            file: Some(file),
            status: Status::Checking,
            counts: Counts::default(),
            hour_began_at,
            this_hour: so_far + 1,
        })
    }

    pub fn has_expired(&self, now: Time) -> bool {
        now >= self.expires_at
    }

    pub fn holds(&self, file_id: &str) -> bool {
        self.file.as_ref().is_some_and(|file| file.id == file_id)
    }

    pub fn begin_import(&mut self, counts: Counts, now: Time) {
        self.status = Status::Importing;
        self.counts = counts;
        self.expires_at = now + LIFE;
    }

    pub fn end(&mut self, status: Status) {
        self.status = status;
        self.file = None;
    }

    /// When its job should next run. A step is over within half a minute, so the job then meets none under way.
    pub fn due_at(&self, now: Time) -> Time {
        if self.status == Status::Importing { now + TimeDelta::seconds(30) } else { self.expires_at }
    }
}
