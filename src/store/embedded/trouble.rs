//! What can be wrong with the embedded store's file, in words that say what to do about it.

use dynoxide::DynoxideError;
use serde_json::json;

use crate::store::Reply;
use crate::store::failure::{FILE_BUSY, FILE_UNUSABLE};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Trouble {
    #[error("The disk that holds the data folder is full. Free some space, and try again.")]
    DiskFull,
    /// SQLite reports a full disk in this way too, when it can't grow one of its side files.
    #[error("The disk that holds the data folder is full or failing. Check its free space, and try again.")]
    DiskFailed,
    #[error("The file growthlog.db or its folder can't be written to. Check their owner and permissions.")]
    ReadOnly,
    #[error(
        "The file growthlog.db is damaged. Put back a copy of the data folder from a backup, \
         or move the folder away and import an export."
    )]
    Damaged,
    #[error(
        "The file growthlog.db is damaged: it is empty or cut short. Put back a copy of the data folder from a \
         backup, or delete the file to start with no data."
    )]
    Emptied,
    #[error("Another program has kept growthlog.db locked. Try again when it has finished.")]
    Busy,
}

/// The engine passes on SQLite's errors only as text, so they are known by these phrases.
const PHRASES: [(&str, Trouble); 10] = [
    ("disk is full", Trouble::DiskFull),
    ("I/O error", Trouble::DiskFailed),
    ("readonly database", Trouble::ReadOnly),
    ("unable to open database", Trouble::ReadOnly),
    ("disk image is malformed", Trouble::Damaged),
    ("malformed database schema", Trouble::Damaged),
    ("not a valid", Trouble::Damaged),
    ("not a database", Trouble::Damaged),
    ("Bad item JSON", Trouble::Damaged),
    ("is locked", Trouble::Busy),
];

impl Trouble {
    pub fn behind(error: &DynoxideError) -> Option<Self> {
        // Any other error is about the request, and may quote a user's text.
        if error.status_code() != 500 {
            return None;
        }
        let text = error.to_string();
        PHRASES.iter().find(|(phrase, _)| text.contains(phrase)).map(|&(_, trouble)| trouble)
    }

    /// The reply that carries this trouble through the SDK.
    pub fn reply(self) -> Reply {
        let code = if self == Self::Busy { FILE_BUSY } else { FILE_UNUSABLE };
        Reply { status: 500, body: json!({ "__type": code, "message": self.to_string() }).to_string() }
    }
}

/// Our words for an error from the engine if we have any, and else its own.
pub fn explain(error: &DynoxideError) -> String {
    match Trouble::behind(error) {
        Some(trouble) => trouble.to_string(),
        None => format!("{error}."),
    }
}

#[cfg(test)]
mod tests {
    use dynoxide::storage::Storage;

    use super::*;

    #[test]
    fn sqlites_own_error_for_a_full_disk_is_recognised() {
        let storage = Storage::memory().unwrap();
        let fill = "PRAGMA max_page_count = 50; CREATE TABLE filler AS SELECT zeroblob(1000000)";
        let error = DynoxideError::from(storage.conn().execute_batch(fill).unwrap_err());
        assert_eq!(Trouble::behind(&error), Some(Trouble::DiskFull));
    }
}
