//! Each project's targets and calendar addresses.

use futures_util::future::{try_join, try_join_all};

use super::update::Update;
use super::write::Write;
use super::{Attempt, Store, item, jobs, keys};
use crate::domain::ids::{ProjectId, TargetId, WorkspaceId};
use crate::domain::job::{Job, Task};
use crate::domain::notification::calendar::CalendarAddress;
use crate::domain::notification::{Outlet, Target};
use crate::domain::time::Time;
use crate::error::Result;

const PROJECTS_AT_ONCE: usize = 10;

impl Store {
    pub async fn target(&self, workspace: &WorkspaceId, project: &ProjectId, id: &TargetId) -> Result<Option<Target>> {
        self.table.record(keys::target(workspace, project, id)).await
    }

    /// The oldest first.
    pub async fn targets(&self, workspace: &WorkspaceId, project: &ProjectId) -> Result<Vec<Target>> {
        let mut targets: Vec<Target> = self.table.all_records(keys::targets(workspace, project)).await?;
        targets.sort_by_key(|target| target.created_at);
        Ok(targets)
    }

    /// Stores it with its job. It does nothing if there is one with that id.
    pub async fn add_target(&self, workspace: &WorkspaceId, target: &Target) -> Result<()> {
        let schedule = jobs::schedule(&job(workspace, target), target.created_at)?;
        self.transact_patiently(vec![put(workspace, target)?, schedule]).await.map(drop)
    }

    /// False if it has been changed or removed since it was read.
    pub async fn save_target(&self, workspace: &WorkspaceId, target: &Target) -> Result<bool> {
        self.transact_patiently(vec![put(workspace, target)?]).await
    }

    /// Applies `edit` to the latest version, again if another writer gets in between. `None` if it has been removed.
    pub async fn update_target(
        &self,
        workspace: &WorkspaceId,
        target: &Target,
        edit: impl Fn(&mut Target),
    ) -> Result<Option<Target>> {
        let attempt = |()| async {
            let Some(mut latest) = self.target(workspace, &target.project, &target.id).await? else {
                return Ok(Attempt::Done(None));
            };
            edit(&mut latest);
            if !self.save_target(workspace, &latest).await? {
                return Ok(Attempt::again("contention"));
            }
            latest.version += 1;
            Ok(Attempt::Done(Some(latest)))
        };
        self.retry((), attempt).await
    }

    /// Makes its job due at `time`.
    pub async fn wake_target(&self, workspace: &WorkspaceId, target: &Target, time: Time) -> Result<()> {
        self.schedule(&job(workspace, target), time).await
    }

    /// The oldest first.
    pub async fn calendars(&self, workspace: &WorkspaceId, project: &ProjectId) -> Result<Vec<CalendarAddress>> {
        let mut calendars: Vec<CalendarAddress> = self.table.all_records(keys::calendars(workspace, project)).await?;
        calendars.sort_by_key(|calendar| calendar.created_at);
        Ok(calendars)
    }

    /// Returns the one that is stored under its id, which may have been there before.
    pub async fn add_calendar(&self, workspace: &WorkspaceId, new: &CalendarAddress) -> Result<CalendarAddress> {
        let key = keys::calendar(workspace, &new.project, &new.id);
        let attempt = |()| async {
            self.transact_patiently(vec![Write::Put(item::encode(&key, new, Vec::new())?)]).await?;
            let stored = self.table.record(key.clone()).await?;
            Ok(stored.map_or_else(|| Attempt::again("contention"), Attempt::Done))
        };
        self.retry((), attempt).await
    }

    /// The targets and calendar addresses of all the workspace's projects.
    pub async fn outlets(&self, workspace: &WorkspaceId) -> Result<Vec<Outlet>> {
        let projects = self.find_workspace(workspace).await?.map(|found| found.projects).unwrap_or_default();
        let mut outlets = Vec::new();
        for projects in projects.chunks(PROJECTS_AT_ONCE) {
            let mut reads = Vec::new();
            for project in projects {
                reads.push(try_join(self.targets(workspace, &project.id), self.calendars(workspace, &project.id)));
            }
            for (targets, calendars) in try_join_all(reads).await? {
                outlets.extend(targets.iter().map(Target::outlet));
                outlets.extend(calendars.iter().map(CalendarAddress::outlet));
            }
        }
        Ok(outlets)
    }

    /// A target's job ends by itself when it finds the target gone.
    pub async fn remove_outlet(&self, workspace: &WorkspaceId, Outlet { id, project, .. }: &Outlet) -> Result<()> {
        let keys =
            vec![keys::target(workspace, project, &TargetId(id.clone())), keys::calendar(workspace, project, id)];
        self.transact_patiently(keys.into_iter().map(|key| Write::Delete(key, None)).collect()).await?;
        self.scrub().await
    }

    /// Counts one more use in the span with this number. False if that span has had `limit` already.
    pub async fn take_use(
        &self,
        workspace: &WorkspaceId,
        project: &ProjectId,
        of: &str,
        span: i64,
        limit: u32,
    ) -> Result<bool> {
        let key = keys::uses(workspace, project, of);
        let first = Update::upsert(key.clone()).if_at_most("span", (span - 1).into());
        let first = first.set(&["span"], item::number(span)).set(&["count"], item::number(1));
        let another = Update::existing(key).if_at_most("count", (limit - 1).into()).add("count", 1);
        Ok(self.table.update_surely(first).await?.is_some() || self.table.update_surely(another).await?.is_some())
    }
}

fn put(workspace: &WorkspaceId, target: &Target) -> Result<Write> {
    Ok(Write::Put(item::encode(&keys::target(workspace, &target.project, &target.id), target, Vec::new())?))
}

fn job(workspace: &WorkspaceId, target: &Target) -> Job {
    Job {
        workspace: workspace.clone(),
        task: Task::Notify { project: target.project.clone(), target: target.id.clone() },
    }
}
