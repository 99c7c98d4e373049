//! Slowing bulk writes down, so that they leave room for live calls.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Store;
use super::item::{self, Item};
use super::table::Table;

/// A project is one partition, for which DynamoDB serves 1,000 write units a second. Bulk work takes half.
const UNITS_PER_SECOND: f64 = 500.0;

impl Store {
    /// The same store for bulk work, such as an import: on DynamoDB it rests after each write. Keep a transaction
    /// to a few hundred kilobytes, since its units are all spent at once.
    pub fn paced(&self) -> Self {
        let mut store = self.clone();
        store.table.is_paced = store.table.is_remote;
        store
    }

    /// Whether bulk work gains by preparing one write while the store makes another. On DynamoDB that would only
    /// double its pace.
    pub fn takes_overlapping_writes(&self) -> bool {
        !self.table.is_remote
    }
}

impl Table {
    /// Resting after a write, and not before it, keeps the time between a read and its commit short.
    pub async fn rest(&self, started: Instant, units: usize) {
        if self.is_paced {
            sleep_until(started + Duration::from_secs_f64(units as f64 / UNITS_PER_SECOND)).await;
        }
    }
}

/// What writing this item costs outside a transaction.
pub fn item_units(item: &Item) -> usize {
    item::size(item).div_ceil(item::WRITE_UNIT_BYTES)
}
