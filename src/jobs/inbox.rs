//! Keeping a project's inbox small. Readers hide what is expired or dealt with, and this deletes it.

use std::time::Duration;

use super::run::Run;
use crate::calls::inbox;
use crate::domain::ids::ProjectId;
use crate::domain::job::NextRun;
use crate::domain::time::sortable;
use crate::domain::watch::inbox::{InboxItem, KEPT_FOR};
use crate::domain::watch::schedule::next_slot;
use crate::error::Result;

/// Only this many of the newest items are judged, which bounds what an inbox that nobody reads can cost.
const PAGES: usize = 3;
const PAGE: usize = 100;
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(5);

pub async fn run(run: &Run<'_>, project: &ProjectId) -> Result<NextRun> {
    let Some(project) = run.project(project) else { return Ok(NextRun::Never) };
    let now = run.app.now();
    let next_hour = NextRun::At(next_slot(&project.id.0, now));
    if !project.is_ready() {
        return Ok(next_hour);
    }
    let records = run.app.store.records(project.clone());
    // DynamoDB would delete these by itself, but days late, and the embedded store would not.
    records.sweep_inbox(Some(&sortable(now - KEPT_FOR)), |item| item.expires_at() <= now).await?;

    let mut before = None;
    for _ in 0..PAGES {
        let items = records.inbox(before.as_deref(), PAGE).await?;
        before = items.get(PAGE - 1).map(InboxItem::position);
        inbox::tidy(&records, items, now).await?;
        if before.is_none() || run.time_left() < TIME_FOR_A_PAGE {
            break;
        }
    }
    for is_dismissed in [false, true] {
        if !records.inbox_part(is_dismissed, None, 1).await?.is_empty() {
            return Ok(next_hour);
        }
    }
    Ok(NextRun::Never)
}
