//! The SQLite file of the embedded store: making it, opening it, and clearing deleted text out of it.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dynoxide::Database;
use dynoxide::storage::Storage;
use tokio::sync::Mutex;

use super::PATIENCE;
use super::trouble::{self, Trouble};
use crate::error::{Error, Result};
use crate::store::failure::Failure;

/// No SQLite file is shorter than its header. SQLite would take an empty one for new.
const HEADER_BYTES: u64 = 100;

pub struct DataFile {
    folder: PathBuf,
    path: PathBuf,
    /// Held during a scrub.
    scrubbing: Mutex<()>,
}

impl DataFile {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), path: folder.join("growthlog.db"), scrubbing: Mutex::new(()) }
    }

    /// Makes the folder, private to the user, and waits until no other process is opening the store.
    pub fn lock_for_setup(&self) -> Result<File, String> {
        let mut folders = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder).map_err(sentence)?;
        let lock = open_private(&self.folder.join("setup.lock")).map_err(sentence)?;
        lock.lock().map_err(sentence)?;
        Ok(lock)
    }

    /// Makes the file if there is none. The caller holds the set-up lock.
    pub fn open(&self) -> Result<Database, String> {
        let is_new = !self.path.try_exists().map_err(sentence)?;
        if is_new {
            open_private(&self.path).map_err(sentence)?;
        } else if self.path.metadata().map_err(sentence)?.len() < HEADER_BYTES {
            return Err(Trouble::Emptied.to_string());
        }
        let opened = Database::new(&self.path.to_string_lossy());
        if is_new && opened.is_err() {
            // Left behind, the empty file would pass for a store that has lost its data.
            _ = fs::remove_file(&self.path);
        }
        opened.map_err(|error| trouble::explain(&error))
    }

    /// A write waits here, where other tasks can run. Waiting for SQLite's own lock would stop the whole process.
    pub async fn wait_for_scrub(&self) {
        drop(self.scrubbing.lock().await);
    }

    /// Runs on a thread and a connection of its own, so that reads go on meanwhile.
    pub async fn scrub(self: &Arc<Self>) -> Result<()> {
        let file = self.clone();
        let scrubbed = tokio::task::spawn_blocking(move || {
            let _scrubbing = file.scrubbing.blocking_lock();
            file.rewrite()
        });
        let why = match scrubbed.await.map_err(|_| Error::internal("a scrub panicked"))? {
            Ok(true) => return Ok(()),
            Ok(false) => Trouble::Busy.to_string(),
            Err(error) => trouble::explain(&error),
        };
        let message = format!("The records are erased, but their text is still in unused parts of growthlog.db. {why}");
        Err(Failure::Unusable(message).into_error())
    }

    /// Builds the file anew from the live rows, and empties its write-ahead log. False if a reader held the log.
    ///
    /// SQLite's `secure_delete` would cost less, but it is not enough: it zeroes a deleted row where the row is now,
    /// and leaves the copies from before the row moved between pages.
    fn rewrite(&self) -> dynoxide::Result<bool> {
        let storage = Storage::new(&self.path.to_string_lossy())?;
        storage.conn().busy_timeout(PATIENCE)?;
        storage.vacuum()?;
        let started = std::time::Instant::now();
        loop {
            let was_busy: bool = storage.conn().query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            if !was_busy || started.elapsed() > PATIENCE {
                return Ok(!was_busy);
            }
            // SQLite waits for readers and writers, but not for another process's checkpoint.
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).open(path)
}

fn sentence(error: io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull => Trouble::DiskFull.to_string(),
        _ => format!("{error}."),
    }
}
