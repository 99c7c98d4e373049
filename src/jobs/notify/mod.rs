//! One target's notifications: put what is new in its outbox, and then try what is due there.
//!
//! A message is stored before its first try and removed after it is taken. So a run that is killed can only repeat a
//! message, under the same id.

mod actions;
mod digest;
mod inbox;
mod text;

use std::time::Duration;

use super::run::Run;
use super::upgrade;
use crate::domain::ids::{ProjectId, TargetId};
use crate::domain::job::NextRun;
use crate::domain::notification::Target;
use crate::domain::notification::health::FailureKind;
use crate::error::Result;
use crate::store::Records;

/// Long enough for a try to time out, and for that to be noted.
const TIME_FOR_A_TRY: Duration = Duration::from_secs(9);

pub async fn run(run: &Run<'_>, project: &ProjectId, id: &TargetId) -> Result<NextRun> {
    let store = &run.app.store;
    let next_tick = NextRun::At(run.app.now());
    let (Some(project), Some(mut target)) = (run.project(project), store.target(&run.workspace.id, project, id).await?)
    else {
        return Ok(NextRun::Never);
    };
    if target.health.is_gone {
        return Ok(NextRun::Never);
    }
    if !project.is_ready() {
        upgrade::run(run, &project.id).await?;
        return Ok(next_tick);
    }

    let records = store.records(project.clone());
    let stored = target.clone();
    if run.is_forced {
        target.outbox.retry_all(run.app.now());
    }
    actions::collect(run, &records, &mut target).await?;
    inbox::collect(run, &records, &mut target).await?;
    digest::collect(run, &records, &mut target).await?;
    if target != stored && !store.save_target(&run.workspace.id, &target).await? {
        return Ok(next_tick);
    }
    let target = send_due(run, &records, target).await?;
    let next_look = target.and_then(|target| target.next_look(project.timezone, run.app.now()));
    Ok(next_look.map_or(NextRun::Never, NextRun::At))
}

/// Returns the target as that leaves it, or `None` if it has been removed.
async fn send_due(run: &Run<'_>, records: &Records, mut target: Target) -> Result<Option<Target>> {
    for draft in target.outbox.due(run.app.now()) {
        if run.time_left() < TIME_FOR_A_TRY {
            break;
        }
        let message = text::fill_in(records, &draft, run.app.now()).await?;
        let result = match message.is_empty() {
            true => None,
            false => Some(run.app.courier().deliver(&message, &target.destination).await),
        };
        let note = |target: &mut Target| match &result {
            Some(result) => target.note_attempt(&draft.heading.id, result, run.app.now()),
            None => target.outbox.remove(&draft.heading.id),
        };
        let Some(latest) = run.app.store.update_target(&run.workspace.id, &target, note).await? else {
            return Ok(None);
        };
        target = latest;
        // One message that is refused must not hold up the others. Any other failure would meet them too.
        if matches!(result, Some(Err(failure)) if failure.kind != FailureKind::Refused) {
            break;
        }
    }
    Ok(Some(target))
}
