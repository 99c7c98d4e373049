//! Every request that a watch makes of a source goes through here.

use super::outcome::problem_of;
use crate::domain::watch::Signal;
use crate::domain::watch::health::{Cause, Problem};
use crate::domain::watch::quota::Quota;
use crate::error::Result;
use crate::jobs::run::Run;
use crate::sources::{Failure, Reason};
use crate::store::Allowance;

/// Awaits `request` if the quota has room for it. If the source then asks for a pause, every watch keeps it.
/// A problem's message begins with the source's name.
pub async fn within_quota<T>(
    run: &Run<'_>,
    source: Signal,
    quota: Quota,
    request: impl Future<Output = Result<T, Failure>>,
) -> Result<Result<T, Problem>> {
    if let Some(refusal) = take(run, source, quota).await? {
        return Ok(Err(refusal));
    }
    match request.await {
        Ok(answer) => Ok(Ok(answer)),
        Err(failure) => heed(run, source, quota, failure).await.map(Err),
    }
}

/// Takes one request from the quota, or else says why there is none.
pub async fn take(run: &Run<'_>, source: Signal, quota: Quota) -> Result<Option<Problem>> {
    let now = run.app.now();
    let problem = match run.app.store.take_from_quota(quota, &run.workspace.id, now).await? {
        Allowance::Granted => return Ok(None),
        Allowance::Spent => {
            let message = "Watches have used their share of its quota, so this one waits. Nothing is lost.";
            Problem::new(Cause::QuotaSpent, message).until(quota.end_of_window(now))
        }
        Allowance::Paused(until) => {
            Problem::new(Cause::Source(Reason::RateLimited), "The source asked for a pause.").until(until)
        }
    };
    Ok(Some(at_source(source, problem)))
}

/// Keeps the pause that a failure asks for, and gives the failure as a problem.
pub async fn heed(run: &Run<'_>, source: Signal, quota: Quota, failure: Failure) -> Result<Problem> {
    let problem = problem_of(failure, run.app.now());
    if let Some(until) = problem.retry_at {
        run.app.store.pause_quota(quota, until).await?;
    }
    Ok(at_source(source, problem))
}

pub fn at_source(source: Signal, problem: Problem) -> Problem {
    Problem { message: format!("{}: {}", source.title(), problem.message), ..problem }
}
