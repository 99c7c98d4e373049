//! Running a watch. Each kind is one function that looks and gives an [`Outcome`], and the rest is done here.

mod feed;
mod outcome;
mod quota;
mod replies;
mod search;

use std::time::Duration;

use chrono::TimeDelta;
use futures_util::FutureExt;

use self::outcome::Outcome;
use super::run::Run;
use crate::accounts::credit;
use crate::calls::inbox;
use crate::domain::ids::{ProjectId, WatchId};
use crate::domain::job::NextRun;
use crate::domain::time::Time;
use crate::domain::watch::{Watch, WatchKind, schedule};
use crate::error::Result;
use crate::store::Records;

/// This much of a run is kept for the transaction that is under way when the time is up.
const MARGIN: Duration = Duration::from_secs(2);

pub async fn run(run: &Run<'_>, project: &ProjectId, id: &WatchId) -> Result<NextRun> {
    let Some(project) = run.project(project) else { return Ok(NextRun::Never) };
    let now = run.app.now();
    if !project.is_ready() {
        return Ok(NextRun::At(now + TimeDelta::minutes(1)));
    }
    let records = run.app.store.records(project.clone());
    let Some(watch) = records.watch(id).await?.filter(|watch| !watch.closed) else { return Ok(NextRun::Never) };
    if run.app.terms.empty_since(run.workspace).is_some() {
        return pause(&records, watch, now).await;
    }

    let Outcome { mut posts, problems, position } = look(run, &records, &watch).await?;
    posts.retain(|post| !watch.kind.excludes(&format!("{}\n{}", post.title, post.excerpt)));
    // The posts are stored before the position, so a run that is killed in between only finds them again.
    if !inbox::take_in(run.app, &run.workspace.id, &records, id, posts, run.deadline - MARGIN).boxed().await? {
        return Ok(NextRun::At(now));
    }
    let note_run = |watch: &mut Watch| {
        watch.note_run(problems.clone(), now);
        watch.position = position.clone();
    };
    let saved = records.update_watch(id, note_run).await?;
    // An hour's run is charged once. So a run that a source has put off is free, and so is one that a killed tick
    // repeats.
    if !schedule::is_put_off(&problems) && (run.is_forced || !watch.has_just_run(now)) {
        credit::meter_watch_run(run.app, run.workspace).await?;
    }
    Ok(saved.map_or(NextRun::Never, |watch| NextRun::At(watch.next_run(now))))
}

/// Pauses a watch whose workspace is out of credit. A top-up makes its job due at once. The job also keeps its hourly
/// slot, so that the watch goes on if the operator takes the price away.
async fn pause(records: &Records, mut watch: Watch, now: Time) -> Result<NextRun> {
    if !watch.is_paused() {
        records.update_watch(&watch.id, Watch::pause).await?;
        watch.pause();
    }
    Ok(NextRun::At(watch.next_run(now)))
}

/// An `Err` means that our own store failed. What goes wrong at a source is one of the outcome's problems.
async fn look(run: &Run<'_>, records: &Records, watch: &Watch) -> Result<Outcome> {
    match &watch.kind {
        WatchKind::Search { query, sources, .. } => search::look(run, watch, query, sources).boxed().await,
        WatchKind::Feed { url, .. } => Ok(feed::look(run, watch, url).boxed().await),
        WatchKind::Replies => replies::look(run, records, watch).boxed().await,
    }
}
