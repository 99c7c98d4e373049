//! One tick: find the jobs that are due, and run them side by side.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use chrono::TimeDelta;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::erase;
use super::notify;
use super::run::Run;
use super::turns::Turns;
use super::{inbox, settle, upgrade, watch};
use crate::app::App;
use crate::calls::schedule::NOTED_EVERY;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::WorkspaceId;
use crate::domain::job::{NextRun, Task};
use crate::error::{Error, Result};
use crate::store::FoundJob;

/// No job runs longer than this, and neither does a tick that has a deadline. The function's own timeout is 28 s.
const LONGEST_RUN: Duration = Duration::from_secs(24);
/// No job starts with less time than this, which lets one request to another server time out.
const SHORTEST_RUN: Duration = Duration::from_secs(10);
/// A lease outlasts any run, and is over before the next tick.
const LEASE: TimeDelta = TimeDelta::seconds(30);

pub struct Tick {
    /// Where short links and the console are, with no trailing slash.
    pub base_url: String,
    /// Runs every job, whether it is due or not.
    pub is_forced: bool,
    /// Leaves for the next tick what it can't start in time.
    pub has_deadline: bool,
}

/// How many jobs came to each end.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Ticked {
    pub ran: usize,
    /// They are tried again by the next tick, and the log has their causes.
    pub failed: usize,
    /// There was no time for them.
    pub left: usize,
}

enum Outcome {
    Ran,
    TakenByAnother,
    Failed,
}

pub async fn tick(app: &App, tick: &Tick) -> Result<Ticked> {
    let started = Instant::now();
    let now = app.now();
    let found = app.store.find_jobs((!tick.is_forced).then_some(now)).await?;
    if found.last_tick.is_none_or(|last_tick| now - last_tick >= NOTED_EVERY) {
        app.store.note_tick(now).await?;
    }
    let (last, first) =
        found.jobs.into_iter().partition(|job| tick.is_forced && job.task_name().runs_last_when_forced());
    let mut ticked = Ticked::default();
    for jobs in [first, last] {
        run_side_by_side(app, tick, jobs, started, &mut ticked).await?;
    }
    let duration_ms = started.elapsed().as_millis() as u64;
    tracing::info!(ran = ticked.ran, failed = ticked.failed, left = ticked.left, duration_ms, "tick");
    Ok(ticked)
}

async fn run_side_by_side(
    app: &App,
    tick: &Tick,
    jobs: Vec<FoundJob>,
    started: Instant,
    ticked: &mut Ticked,
) -> Result<()> {
    let (workspaces, jobs): (Vec<_>, Vec<_>) = by_workspace(app, jobs).await?.into_iter().unzip();
    let mut turns = Turns::new(jobs);
    let mut running = FuturesUnordered::new();
    loop {
        let deadline = if tick.has_deadline { started } else { Instant::now() } + LONGEST_RUN;
        while Instant::now() + SHORTEST_RUN <= deadline
            && let Some((index, job)) = turns.start()
        {
            let workspace = &workspaces[index];
            let run = Run { app, workspace, base_url: &tick.base_url, is_forced: tick.is_forced, deadline };
            running.push(async move { (index, run_and_log(&run, job).await) });
        }
        let Some((index, outcome)) = running.next().await else { break };
        turns.finish(index);
        match outcome {
            Outcome::Ran => ticked.ran += 1,
            Outcome::Failed => ticked.failed += 1,
            Outcome::TakenByAnother => {}
        }
    }
    ticked.left += turns.waiting();
    Ok(())
}

/// The jobs that wait while their workspace is suspended are left as they are, and so run as soon as it is resumed.
async fn by_workspace(app: &App, found: Vec<FoundJob>) -> Result<Vec<(Workspace, Vec<FoundJob>)>> {
    let mut jobs: HashMap<WorkspaceId, Vec<FoundJob>> = HashMap::new();
    for job in found {
        jobs.entry(job.workspace()).or_default().push(job);
    }
    let ids: Vec<_> = jobs.keys().cloned().collect();
    let workspaces = app.store.find_workspaces(&ids).await?;
    let with_jobs = |workspace: Workspace| {
        let mut own = jobs.remove(&workspace.id).unwrap_or_default();
        own.retain(|job| !workspace.suspended || job.task_name().runs_while_suspended());
        (workspace, own)
    };
    Ok(workspaces.into_iter().map(with_jobs).collect())
}

/// A job that fails keeps its lease, and is due again when that ends.
async fn run_and_log(run: &Run<'_>, found: FoundJob) -> Outcome {
    let work = AssertUnwindSafe(lease_and_run(run, found).boxed()).catch_unwind();
    let error = match timeout_at(run.deadline, work).await {
        Ok(Ok(Ok(outcome))) => return outcome,
        Ok(Ok(Err(error))) => error,
        Ok(Err(_)) => Error::internal("a panic"),
        Err(_) => Error::unavailable("the job ran out of time"),
    };
    tracing::error!(workspace = run.workspace.id.0, status = error.status, cause = error.cause, "a job failed");
    Outcome::Failed
}

async fn lease_and_run(run: &Run<'_>, found: FoundJob) -> Result<Outcome> {
    let now = run.app.now();
    let Some(lease) = run.app.store.lease(found, now, now + LEASE).await? else {
        return Ok(Outcome::TakenByAnother);
    };
    let next = run_task(run, &lease.job.task).await?;
    run.app.store.end_lease(&lease, next).await?;
    Ok(Outcome::Ran)
}

async fn run_task(run: &Run<'_>, task: &Task) -> Result<NextRun> {
    match task {
        Task::Erase => erase::run(run).boxed().await,
        Task::Upgrade { project } => upgrade::run(run, project).boxed().await,
        Task::Upload { project } => super::upload::run(run, project).boxed().await,
        Task::Settle => settle::run(run).boxed().await,
        Task::Watch { project, watch } => watch::run(run, project, watch).boxed().await,
        Task::TidyInbox { project } => inbox::run(run, project).boxed().await,
        Task::Notify { project, target } => notify::run(run, project, target).boxed().await,
    }
}
