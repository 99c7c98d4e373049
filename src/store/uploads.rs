//! A project's upload: one small item that says how it stands, and the file's bytes in parts.

use std::io::Read;

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use tokio::time::Instant;

use super::keys::{self, Key};
use super::update::Update;
use super::write::Write;
use super::{Attempt, Store, item, jobs};
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::job::{Job, Task};
use crate::domain::time::Time;
use crate::domain::upload::{Status, Upload};
use crate::error::{Error, Result};

/// Half of what an item holds, and a fifth of what a partition takes in a second.
const PART_BYTES: usize = 200 << 10;
/// Enough for 4 MiB that don't compress.
const MAX_PARTS: usize = 21;
const BYTES: &str = "bytes";
const FILE: &str = "file";

pub struct Uploads<'a> {
    store: &'a Store,
    workspace: &'a WorkspaceId,
    project: &'a ProjectId,
}

impl Store {
    pub fn uploads<'a>(&'a self, workspace: &'a WorkspaceId, project: &'a ProjectId) -> Uploads<'a> {
        Uploads { store: self, workspace, project }
    }
}

impl Uploads<'_> {
    /// Finds the project's upload, even if it has expired.
    pub async fn find(&self) -> Result<Option<Upload>> {
        self.store.table.record(self.key()).await
    }

    /// Stores what `edit` makes of the latest version, together with the job that will see to it.
    pub async fn update(&self, now: Time, edit: impl Fn(Option<Upload>) -> Result<Upload>) -> Result<Upload> {
        let job = Job { workspace: self.workspace.clone(), task: Task::Upload { project: self.project.clone() } };
        let attempt = |()| async {
            let upload = edit(self.find().await?)?;
            let put = Write::Put(item::encode(&self.key(), &upload, Vec::new())?);
            let is_saved = self.store.transact_patiently(vec![put, jobs::schedule(&job, upload.due_at(now))?]).await?;
            Ok(Attempt::done_if(is_saved, upload, "contention"))
        };
        self.store.retry((), attempt).await
    }

    /// Erases the file. `forget` always does this, since it can't tell whether the file holds the forgotten text.
    pub async fn erase(&self, now: Time) -> Result<()> {
        let Some(found) = self.find().await? else { return Ok(()) };
        if found.file.is_some() {
            let erase = |latest: Option<Upload>| {
                let mut upload = latest.ok_or_else(Error::conflict)?;
                upload.end(Status::Erased);
                Ok(upload)
            };
            self.update(now, erase).await?;
        }
        self.delete_bytes().await
    }

    pub async fn delete(&self) -> Result<()> {
        self.store.table.delete_all(self.part_keys().chain([self.key()]).collect()).await
    }

    /// Call it once the upload's own item is stored, so that there is a job to delete them.
    pub async fn put_bytes(&self, file_id: &str, bytes: &[u8]) -> Result<()> {
        let mut packed = Vec::new();
        let packing = GzEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed);
        packing.map_err(|_| Error::internal("an upload does not compress"))?;
        let table = self.store.paced().table;
        let mut keys = self.part_keys();
        for part in packed.chunks(PART_BYTES) {
            let started = Instant::now();
            let key = keys.next().ok_or_else(|| Error::internal("an upload has too many parts"))?;
            let bytes = AttributeValue::B(Blob::new(part));
            table.update_surely(Update::upsert(key).set(&[FILE], item::string(file_id)).set(&[BYTES], bytes)).await?;
            table.rest(started, part.len() >> 10).await;
        }
        // The remaining parts may still hold the end of an earlier, longer file.
        self.store.table.delete_all(keys.collect()).await
    }

    /// `None` unless all of that file is there.
    pub async fn bytes(&self, file_id: &str) -> Result<Option<Vec<u8>>> {
        let mut parts = self.store.table.get(self.part_keys().collect()).await?;
        let mut packed = Vec::new();
        for part in self.part_keys().map_while(|key| parts.remove(&key)) {
            if let (Some(AttributeValue::B(bytes)), true) = (part.get(BYTES), item::text(&part, FILE) == Some(file_id))
            {
                packed.extend_from_slice(bytes.as_ref());
            }
        }
        // Its checksum shows whether a part is missing.
        let mut bytes = Vec::new();
        Ok(GzDecoder::new(&packed[..]).read_to_end(&mut bytes).is_ok().then_some(bytes))
    }

    pub async fn delete_bytes(&self) -> Result<()> {
        self.store.table.delete_all(self.part_keys().collect()).await
    }

    fn key(&self) -> Key {
        keys::upload(self.workspace, self.project)
    }

    fn part_keys(&self) -> impl Iterator<Item = Key> + Send + use<'_> {
        (0..MAX_PARTS).map(|number| keys::upload_part(self.workspace, self.project, number))
    }
}
