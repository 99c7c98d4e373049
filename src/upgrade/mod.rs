//! Rebuilding a project: folding its events again, recounting and reindexing.
//!
//! This one piece of code brings a project of an older format forward, finishes the import of an export, and repairs.
//! `check` runs it too, but only notes what it would write. The phases are listed in `phases.rs`.

mod addresses;
mod events;
mod links;
pub mod merges;
mod opportunities;
mod pass;
mod people;
mod phases;
mod receipts;

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use self::pass::{Pass, Stop};
use crate::app::App;
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::figures::Figures;
use crate::domain::format::FORMAT;
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::job::{Job, Task};
use crate::error::{Code, Error, Result};
use crate::progress::Progress;
use crate::store::rebuild::Checkpoint;
use crate::store::{Attempt, Records};

/// How often a rebuild that lost a step looks at whether the winner is still at work.
const POLL: Duration = Duration::from_millis(50);
/// If the checkpoint stands still for this long, whoever moved it last has stopped.
const STALLED: Duration = Duration::from_secs(2);
/// A call that was admitted just before a repair began has this long to commit.
const CALLS_IN_FLIGHT: Duration = Duration::from_secs(1);
const MAX_CHECKS: usize = 4;

/// Does or joins the rebuild that `project` needs, and returns the project as it then is. Once `time` is up it answers
/// `unavailable`, and the next call or tick goes on from there.
pub async fn advance(
    app: &App,
    workspace: &WorkspaceId,
    project: &Project,
    time: Option<Duration>,
    progress: &mut dyn Progress,
) -> Result<Project> {
    let deadline = time.map(|time| Instant::now() + time);
    let mut project = project.clone();
    while project.needs_rebuild() {
        project.require_whole()?;
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            let job = Job { workspace: workspace.clone(), task: Task::Upgrade { project: project.id } };
            app.store.schedule(&job, app.now()).await?;
            return Err(Error::rebuilding());
        }
        let records = app.store.records(project.clone());
        match records.checkpoint().await? {
            Some(checkpoint) => work(app, workspace, &records, checkpoint, deadline, progress).await?,
            None => {
                // A repair has marked it. Whoever comes to begin that must wait, and not only the one who asked for it.
                if project.is_rebuilding {
                    sleep(CALLS_IN_FLIGHT).await;
                }
                begin(app, workspace, &project.id).await?;
            }
        }
        project = app.store.workspace(workspace).await?.project(&project.id.0, None)?.clone();
    }
    Ok(project)
}

/// Rebuilds a project whether it needs that or not. Calls get `unavailable` meanwhile, or help.
pub async fn repair(app: &App, workspace: &WorkspaceId, project: &Project, progress: &mut dyn Progress) -> Result<()> {
    project.require_whole()?;
    let mark = |workspace: &mut Workspace| {
        workspace.project_mut(&project.id.0)?.is_rebuilding = true;
        Ok(())
    };
    let marked = app.store.update_workspace(workspace, mark).await?;
    advance(app, workspace, marked.project(&project.id.0, None)?, None, progress).await.map(drop)
}

/// Does the rebuild that an import has marked its project for. No call can be in flight there, so it begins at once.
pub async fn after_import(
    app: &App,
    workspace: &WorkspaceId,
    project: &Project,
    progress: &mut dyn Progress,
) -> Result<()> {
    begin(app, workspace, &project.id).await?;
    advance(app, workspace, project, None, progress).await.map(drop)
}

/// Names each state, counter and index entry that is not what a fresh fold gives. It writes nothing.
///
/// A call that comes in meanwhile looks like a difference. So differences count only once two runs agree on them.
pub async fn check(app: &App, project: &Project, progress: &mut dyn Progress) -> Result<Vec<String>> {
    let records = app.store.records(project.clone());
    let mut earlier = Vec::new();
    for _ in 0..MAX_CHECKS {
        let differences = differences(&records, progress).await?;
        if differences.is_empty() || differences == earlier {
            return Ok(differences);
        }
        earlier = differences;
    }
    Err(Error::new(
        409,
        Code::Conflict,
        format!("Calls kept changing the project {} while it was checked. Check it when it is quiet.", project.slug),
    ))
}

async fn differences(records: &Records, progress: &mut dyn Progress) -> Result<Vec<String>> {
    let mut pass = Pass::checking(records, progress).await?;
    if let Err(Stop::Failed(error)) = phases::run(&mut pass).await {
        return Err(error);
    }
    let (findings, catalog, stored_catalog) = pass.into_findings();
    let mut differences = findings.differences;
    differences.extend(counter_differences(&records.all_figures().await?, &findings.figures));
    if catalog.domains != stored_catalog.domains {
        differences.push("the catalog: its counts of open links by domain are wrong".into());
    }
    if catalog.off_limits != stored_catalog.off_limits || catalog.paced != stored_catalog.paced {
        differences.push("the catalog: its copy of the communities' rules is wrong".into());
    }
    Ok(differences)
}

fn counter_differences(stored: &Figures, recounted: &Figures) -> Vec<String> {
    let counters: BTreeSet<_> = stored.iter().chain(recounted.iter()).map(|(counter, _)| counter).collect();
    let wrong = counters.into_iter().filter(|counter| stored.get(counter) != recounted.get(counter));
    wrong.map(|it| format!("counter: {it} is {}, and should be {}", stored.get(it), recounted.get(it))).collect()
}

/// Marks the project and makes its first checkpoint, unless someone else has by now.
///
/// This writes the workspace's item in the current format, which also keeps an older release away from the project.
async fn begin(app: &App, workspace: &WorkspaceId, id: &ProjectId) -> Result<()> {
    let attempt = |()| async {
        let mut workspace = app.store.workspace(workspace).await?;
        let project = workspace.project_mut(&id.0)?;
        let records = app.store.records(project.clone());
        if !project.needs_rebuild() || records.checkpoint().await?.is_some() {
            return Ok(Attempt::Done(()));
        }
        project.is_rebuilding = true;
        let has_begun = records.begin_rebuild(&workspace).await?;
        Ok(Attempt::done_if(has_begun, (), "a busy workspace"))
    };
    app.store.retry((), attempt).await
}

/// Goes on from `checkpoint` until the rebuild is done, time is up, or another process has taken it over and stopped.
async fn work(
    app: &App,
    workspace: &WorkspaceId,
    records: &Records,
    checkpoint: Checkpoint,
    deadline: Option<Instant>,
    progress: &mut dyn Progress,
) -> Result<()> {
    let mut pass = Pass::writing(records, checkpoint, deadline, progress).await?;
    match phases::run(&mut pass).await {
        Ok(()) => end(app, workspace, records, pass.checkpoint()).await,
        Err(Stop::OutOfTime) => Ok(()),
        Err(Stop::Overtaken) => wait_for_rival(records, deadline).await,
        Err(Stop::Failed(error)) => Err(error),
    }
}

async fn end(app: &App, workspace: &WorkspaceId, records: &Records, last: &Checkpoint) -> Result<()> {
    let attempt = |()| async {
        let mut workspace = app.store.workspace(workspace).await?;
        let project = workspace.project_mut(&records.project.id.0)?;
        project.format = FORMAT;
        project.is_rebuilding = false;
        project.rebuilt_at = Some(app.now());
        // If the checkpoint has moved or gone, a rival is ending the rebuild.
        let is_over =
            records.end_rebuild(&workspace, last).await? || records.checkpoint().await?.as_ref() != Some(last);
        Ok(Attempt::done_if(is_over, (), "a busy workspace"))
    };
    app.store.retry((), attempt).await
}

/// Waits while another process works on the rebuild. Racing it for every step would only make both do all the reading.
async fn wait_for_rival(records: &Records, deadline: Option<Instant>) -> Result<()> {
    let mut seen = records.checkpoint().await?;
    let mut moved_at = Instant::now();
    while seen.is_some() && moved_at.elapsed() < STALLED && deadline.is_none_or(|deadline| Instant::now() < deadline) {
        sleep(POLL).await;
        let checkpoint = records.checkpoint().await?;
        if checkpoint != seen {
            seen = checkpoint;
            moved_at = Instant::now();
        }
    }
    Ok(())
}
