//! Reading a project's calendar, for whoever has one of its secret addresses.

use chrono::{TimeDelta, Timelike};
use futures_util::future::try_join;

use super::{Caller, Request, admit_hook};
use crate::app::App;
use crate::domain::ids::{ProjectId, WorkspaceId, is_plausible_id};
use crate::domain::notification::calendar::{self, MAX_FOLLOWUPS};
use crate::error::{Code, Error, Result};
use crate::store::{Listed, Want};

/// All of a project's addresses share this limit, since no API key's limit covers them. An app reads about once an
/// hour.
const READS_A_MINUTE: u32 = 30;
/// Later than any follow-up.
const HORIZON: TimeDelta = TimeDelta::days(1000 * 366);

/// A wrong address, a revoked one and a suspended workspace's all get the same refusal.
pub async fn read(
    app: &App,
    workspace: WorkspaceId,
    project: ProjectId,
    file_name: &str,
    base_url: &str,
) -> Result<String> {
    let not_found = || Error::new(404, Code::InvalidRequest, "There is no calendar at this address.");
    if !is_plausible_id(&workspace.0) || !is_plausible_id(&project.0) {
        return Err(not_found());
    }
    if !app.store.calendars(&workspace, &project).await?.iter().any(|address| address.is_opened_by(file_name)) {
        return Err(not_found());
    }
    let now = app.now();
    if !app.store.take_use(&workspace, &project, "calendar", now.timestamp() / 60, READS_A_MINUTE).await? {
        let refusal = Error::new(429, Code::RateLimited, "This calendar was read too often this minute.");
        return Err(refusal.with("retry_after_seconds", 60 - now.second()));
    }
    let caller = Caller::Operator { workspace, name: "calendar".into() };
    let request = Request { project: Some(project.0), ..Request::new(caller, base_url) };
    let call = match admit_hook(app, &request).await {
        Err(error) if matches!(error.code, Code::Unauthorized | Code::ProjectNotFound) => return Err(not_found()),
        call => call?,
    };

    let records = &call.records;
    let listed = records.due_by(now + HORIZON, None, "", MAX_FOLLOWUPS + 1);
    let (listed, batch) = try_join(listed, records.get(vec![Want::Catalog])).await?;
    let ids = listed.iter().take(MAX_FOLLOWUPS).map(Listed::opportunity).collect();
    let (mut due, refusing) =
        try_join(records.opportunities(ids), records.unsettled_refusals(&batch.catalog()?)).await?;
    due.retain(|opportunity| opportunity.is_counted() && !refusing.contains(&opportunity.id));
    // An entry that moves while the index is read can be listed twice.
    due.sort_by(|a, b| a.id.cmp(&b.id));
    due.dedup_by(|a, b| a.id == b.id);
    Ok(calendar::write(call.project(), &due, listed.len() > MAX_FOLLOWUPS, base_url))
}
