//! The one store, on DynamoDB, and the only place that names the AWS SDK. On a laptop the same code talks to an
//! engine in this process.

mod archive;
mod backoff;
mod clicks;
mod commit;
mod connect;
mod credentials;
#[cfg(feature = "local")]
pub mod embedded;
mod experiments;
mod failure;
mod item;
mod keys;
mod lists;
mod meter;
mod oauth;
mod pace;
mod records;
mod reply;
#[cfg(feature = "local")]
pub mod restore;
pub mod schema;
mod source_state;
mod table;
mod update;
mod usage;
mod workspaces;
mod write;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use backoff::Backoff;
pub use lists::{Agenda, Listed, Timeline};
pub use meter::{Limit, Metered};
pub use records::{Batch, Records, Want};
pub use reply::{NoReply, Reply};
pub use usage::{Charge, Usage, UsageLine};

use crate::domain::ids::ProjectId;
use table::Table;

#[derive(Clone)]
pub struct Store {
    table: Table,
    /// Projects whose calls have lately needed an experiment: worth reading ahead for.
    experimenting: Arc<Mutex<HashSet<ProjectId>>>,
}

impl Store {
    /// How long one request is tried before the store counts as unavailable.
    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.table.patience = patience;
        self
    }

    /// Clears the text of deleted and overwritten items out of the embedded store's files. It rewrites the whole
    /// file, so call it once, at the end of an erasure. On DynamoDB it does nothing.
    pub async fn scrub(&self) -> crate::error::Result<()> {
        #[cfg(feature = "local")]
        if let Some(file) = &self.table.file {
            return file.scrub().await;
        }
        Ok(())
    }

    pub fn backoff(&self) -> Backoff {
        Backoff::new(self.table.patience)
    }
}
