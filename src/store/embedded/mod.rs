//! The laptop's DynamoDB: dynoxide on one SQLite file, in this process. It opens no port.

mod file;
mod trouble;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use dynoxide::actions::transact_write_items::{self, TransactWriteItemsRequest};
use dynoxide::storage::Storage;
use dynoxide::{Database, DynoxideError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::runtime::Handle;

pub(super) use self::file::DataFile;
use self::trouble::Trouble;
use super::{Reply, Store};
use crate::error::{Error, Result};

/// Long enough to wait out another process that is rewriting a large file.
const PATIENCE: Duration = Duration::from_secs(20);
/// A transaction whose request is longer than this is bulk work, and worth the hand-over to another thread.
const BULK_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Engine {
    database: Database,
    honours_tokens: bool,
}

impl Store {
    /// Opens the store in `folder`, making it if need be. Several processes may share it.
    pub async fn embedded(folder: &Path) -> Result<Self> {
        let cannot_open =
            |why: String| Error::invalid_request(format!("Can't open the store in {}. {why}", folder.display()));
        let file = Arc::new(DataFile::in_folder(folder));
        // Held until the table is there: processes that set up one SQLite file together refuse each other.
        let _lock = file.lock_for_setup().map_err(cannot_open)?;
        let database = file.open().map_err(cannot_open)?;
        let tables = database.table_count().map_err(|error| cannot_open(trouble::explain(&error)))?;
        // No reply can be lost here, and the engine walks every token of the last ten minutes at each commit.
        let engine = Engine { database, honours_tokens: false };

        let shared_file = file.clone();
        let store = Self::in_process(move |operation, body| {
            let (engine, file) = (engine.clone(), shared_file.clone());
            async move { Ok(answer_from_file(&engine, &file, &operation, body).await) }
        });
        let mut store = store.with_patience(PATIENCE);
        // The engine always answers, so a timeout could only put a sure outcome in doubt.
        store.table.limits_tries = false;
        store.table.file = Some(file);
        if tables == 0 {
            store.create_table().await?;
        }
        Ok(store)
    }
}

async fn answer_from_file(engine: &Engine, file: &DataFile, operation: &str, body: Vec<u8>) -> Reply {
    match operation {
        "BatchGetItem" | "Query" => engine.answer(operation, &body),
        "TransactWriteItems" if body.len() > BULK_BYTES => {
            let transact = move |storage: &Storage| {
                run(&body, |request| Handle::current().block_on(transact_write_items::execute(storage, request)))
            };
            reply(file.write_in_background(transact).await)
        }
        _ => {
            let _turn = file.turn_to_write().await;
            engine.answer(operation, &body)
        }
    }
}

impl Engine {
    pub fn in_memory() -> Result<Self> {
        let database = Database::memory().map_err(|error| Error::internal(error.to_string()))?;
        Ok(Self { database, honours_tokens: true })
    }

    pub fn answer(&self, operation: &str, body: &[u8]) -> Reply {
        let db = &self.database;
        let answer = match operation {
            "BatchGetItem" => run(body, |request| db.batch_get_item(request)),
            "BatchWriteItem" => run(body, |request| db.batch_write_item(request)),
            "CreateTable" => run(body, |request| db.create_table(request)),
            "DescribeTable" => run(body, |request| db.describe_table(request)),
            "Query" => run(body, |request| db.query(request)),
            "Scan" => run(body, |request| db.scan(request)),
            "UpdateItem" => run(body, |request| db.update_item(request)),
            "TransactWriteItems" => run(body, |mut request: TransactWriteItemsRequest| {
                if !self.honours_tokens {
                    request.client_request_token = None;
                }
                db.transact_write_items(request)
            }),
            _ => Err(DynoxideError::ValidationException(format!("{operation} is not served"))),
        };
        reply(answer)
    }
}

fn reply(answer: dynoxide::Result<String>) -> Reply {
    match answer {
        Ok(body) => Reply { status: 200, body },
        Err(error) => match Trouble::behind(&error) {
            Some(trouble) => trouble.reply(),
            None => Reply { status: error.status_code(), body: error.to_json() },
        },
    }
}

fn run<Request: DeserializeOwned, Response: Serialize>(
    body: &[u8],
    operation: impl FnOnce(Request) -> dynoxide::Result<Response>,
) -> dynoxide::Result<String> {
    let malformed = |error: serde_json::Error| DynoxideError::ValidationException(error.to_string());
    let request = serde_json::from_slice(body).map_err(malformed)?;
    serde_json::to_string(&operation(request)?).map_err(malformed)
}
