//! Measuring and pacing a read that goes through much of a project.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::item::{self, Item};

/// A project is one partition, for which DynamoDB serves 3,000 read units of 4 KB a second. Heavy reads take half.
const HEAVY_BYTES_PER_SECOND: usize = 6 << 20;

/// How much one heavy read has queried.
#[derive(Debug)]
pub struct Gauge {
    started: Instant,
    bytes: AtomicUsize,
}

impl Gauge {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), bytes: AtomicUsize::new(0) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    pub(super) fn add(&self, items: &[Item]) {
        self.bytes.fetch_add(items.iter().map(item::stored_size).sum(), Ordering::Relaxed);
    }

    /// An item that is read by its key costs a whole read unit, however small it is.
    pub(super) fn add_keys(&self, count: usize) {
        const READ_UNIT_BYTES: usize = 4096;
        self.bytes.fetch_add(count * READ_UNIT_BYTES, Ordering::Relaxed);
    }

    /// Waits until all that has been read so far is within the pace.
    pub(super) async fn rest(&self) {
        let seconds = self.bytes() as f64 / HEAVY_BYTES_PER_SECOND as f64;
        sleep_until(self.started + Duration::from_secs_f64(seconds)).await;
    }
}
