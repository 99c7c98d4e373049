//! The one rate limit of the calls that read much of a project: `recall`, a list's `query`, reports, and the check of an uploaded sheet.
//!
//! It is the project's, whoever calls, since what it protects is the project's partition. Each call is taken to cost
//! as much as the largest one so far, so a small project hardly meets the limit.

use chrono::Timelike;

use super::{Call, Caller};
use crate::app::App;
use crate::domain::access::workspace::Project;
use crate::domain::ids::WorkspaceId;
use crate::error::{Code, Error, Result};
use crate::store::{BURST_SECONDS, Records};

/// What a call counts as in its minute, however little it reads.
const LEAST_BYTES: usize = 1 << 20;

/// An admitted heavy read.
pub struct HeavyRead {
    /// The project's records. Queries through these are measured, and paced on DynamoDB.
    pub records: Records,
    largest_so_far: usize,
}

/// Counts the call, or refuses it with `rate_limited`. A [`super::Query`] only has to say that it `is_heavy`.
pub async fn admit(call: &Call<'_>) -> Result<HeavyRead> {
    if let Caller::Operator { .. } = call.request.caller {
        return Ok(HeavyRead { records: call.records.gauged(), largest_so_far: usize::MAX });
    }
    admit_in(call.app, &call.workspace.id, call.project()).await
}

/// Like [`admit`], for a read that no tool makes, such as the check of an uploaded sheet.
pub async fn admit_in(app: &App, workspace: &WorkspaceId, project: &Project) -> Result<HeavyRead> {
    let records = app.store.records(project.clone()).gauged();
    let now = app.now();
    let reads = app.store.count_heavy_read(workspace, &project.id, now).await?;
    let bytes_per_minute = app.settings.recall_mb_per_minute.saturating_mul(1 << 20);
    for (earlier, bytes_each, seconds) in [
        (reads.this_minute.saturating_sub(1), reads.largest.max(LEAST_BYTES), 60),
        (reads.this_burst.saturating_sub(1), reads.largest, BURST_SECONDS),
    ] {
        if earlier * bytes_each >= bytes_per_minute / (60 / seconds as usize) {
            return Err(refusal(seconds - now.second() % seconds));
        }
    }
    Ok(HeavyRead { records, largest_so_far: reads.largest })
}

impl HeavyRead {
    /// Notes how much was read, if that makes later calls count for more.
    pub async fn finish(self, app: &App, workspace: &WorkspaceId) -> Result<()> {
        let bytes = self.records.bytes_read();
        // A tenth's margin saves a write for each call on a project that is growing.
        if bytes < LEAST_BYTES || bytes - bytes / 10 <= self.largest_so_far {
            return Ok(());
        }
        app.store.note_largest_read(workspace, &self.records.project.id, bytes).await
    }
}

fn refusal(wait_seconds: u32) -> Error {
    let message = format!(
        "This project has had too many searches and reports just now. Wait {wait_seconds} s. Other calls still work."
    );
    Error::new(429, Code::RateLimited, message).with("retry_after_seconds", wait_seconds)
}
