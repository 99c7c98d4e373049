//! The one store, on DynamoDB, and the only place that names the AWS SDK. On a laptop the same code talks to an
//! engine in this process.

mod billing;
mod connect;
mod credentials;
mod decoding;
mod deletion;
#[cfg(feature = "local")]
pub mod embedded;
mod failure;
mod gauge;
mod heavy_reads;
mod item;
mod jobs;
mod keys;
mod mailed_links;
mod members;
mod meter;
mod notifications;
mod oauth;
mod pace;
mod quotas;
mod records;
mod reply;
mod retry;
pub mod schema;
mod source_state;
mod spending;
mod staging;
mod stripe;
mod table;
mod update;
mod uploads;
mod usage;
mod workspaces;
mod write;

use std::sync::Arc;
use std::time::Duration;

pub use billing::{FreeCreditClaim, NewAccount};
pub use heavy_reads::BURST_SECONDS;
pub use jobs::{FoundJob, Lease};
pub use members::AddressEntry;
pub use meter::{Count, Limit, Metered};
pub use quotas::Allowance;
#[cfg(feature = "local")]
pub use records::restore;
pub use records::{
    Agenda, Background, Batch, Hit, Listed, OpportunityPage, Origin, PostRecords, Records, Search, StagePart,
    StagedRecords, Stored, StoredLink, Timeline, Want, rebuild, room_in,
};
pub use reply::{NoReply, Reply};
pub use retry::Attempt;
pub use uploads::Uploads;
pub use usage::{Charge, Usage, UsageLine};

use crate::domain::ids::ProjectId;
use crate::error::Result;
use crate::memory::Memory;
use table::Table;
use write::{Transacted, Write};

#[derive(Clone)]
pub struct Store {
    table: Table,
    /// Projects whose calls have lately needed an experiment: worth reading ahead for.
    experimenting: Arc<Memory<ProjectId, ()>>,
}

impl Store {
    /// How long one request is tried before the store counts as unavailable.
    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.table.patience = patience;
        self
    }

    /// Clears the text of deleted and overwritten items out of the embedded store's files. It rewrites the whole
    /// file, so call it once, at the end of an erasure. On DynamoDB it does nothing.
    pub async fn scrub(&self) -> Result<()> {
        #[cfg(feature = "local")]
        if let Some(file) = &self.table.file {
            return file.scrub().await;
        }
        Ok(())
    }

    /// Calls `attempt` until it is done, for as long as one request is tried. See [`retry::retry`].
    pub async fn retry<T, State, Try>(&self, state: State, attempt: impl FnMut(State) -> Try) -> Result<T>
    where
        Try: Future<Output = Result<Attempt<T, State>>>,
    {
        retry::retry(self.table.patience, state, attempt).await
    }

    /// Commits a transaction, and waits out others that hold its items. It returns false if a condition failed.
    async fn transact_patiently(&self, writes: Vec<Write>) -> Result<bool> {
        let attempt = |()| async {
            Ok(match self.table.transact(writes.clone()).await? {
                Transacted::Busy(_) => Attempt::again("TransactionConflict"),
                outcome => Attempt::Done(outcome == Transacted::Committed),
            })
        };
        self.retry((), attempt).await
    }
}
