//! The SQLite file of the embedded store: making it, opening it, and long work on it, such as clearing deleted text out.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dynoxide::storage::Storage;
use dynoxide::{Database, DynoxideError};
use tokio::sync::{Mutex, MutexGuard};

use super::PATIENCE;
use super::trouble::{self, Trouble};
use crate::error::Result;
use crate::store::failure::Failure;

/// No SQLite file is shorter than its header. SQLite would take an empty one for new.
const HEADER_BYTES: u64 = 100;
/// A bulk write touches index pages all over the file. This keeps 32 MB of them in memory, and lets the log grow as
/// large before its pages are copied back.
const FOR_LONG_WORK: &str = "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000";

pub struct DataFile {
    folder: PathBuf,
    path: PathBuf,
    /// The connection for long work, which is opened on first use. Whoever writes to the file holds this lock.
    second_connection: Arc<Mutex<Option<Storage>>>,
}

impl DataFile {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.into(), path: folder.join("growthlog.db"), second_connection: Arc::default() }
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
    pub async fn turn_to_write(&self) -> MutexGuard<'_, impl Sized> {
        self.second_connection.lock().await
    }

    /// Runs `work` on another thread and connection, so that this thread goes on with reads and with its own work.
    pub async fn write_in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Storage) -> dynoxide::Result<T> + Send + 'static,
    ) -> dynoxide::Result<T> {
        let (connection, path) = (self.second_connection.clone(), self.path.clone());
        let working = tokio::task::spawn_blocking(move || {
            let mut connection = connection.blocking_lock();
            match &*connection {
                Some(storage) => work(storage),
                None => work(connection.insert(connect_for_long_work(&path)?)),
            }
        });
        working.await.map_err(|_| DynoxideError::InternalServerError("a write panicked".into()))?
    }

    pub async fn scrub(&self) -> Result<()> {
        let why = match self.write_in_background(rewrite).await {
            Ok(true) => return Ok(()),
            Ok(false) => Trouble::Busy.to_string(),
            Err(error) => trouble::explain(&error),
        };
        let message = format!("The records are erased, but their text is still in unused parts of growthlog.db. {why}");
        Err(Failure::Unusable(message).into_error())
    }
}

fn connect_for_long_work(path: &Path) -> dynoxide::Result<Storage> {
    let storage = Storage::new(&path.to_string_lossy())?;
    storage.conn().busy_timeout(PATIENCE)?;
    storage.conn().execute_batch(FOR_LONG_WORK)?;
    Ok(storage)
}

/// Builds the file anew from the live rows, and empties its write-ahead log. False if a reader held the log.
///
/// SQLite's `secure_delete` would cost less, but it is not enough: it zeroes a deleted row where the row is now,
/// and leaves the copies from before the row moved between pages.
fn rewrite(storage: &Storage) -> dynoxide::Result<bool> {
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
