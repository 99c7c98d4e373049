//! Erasing the items of a deleted project or workspace.
//!
//! Each item outlasts those that it leads to, so any of this can be cut off, and repeating it finishes the work.

use super::keys::{self, Key, Range};
use super::write::Write;
use super::{Attempt, Store, credentials, jobs, workspaces};
use crate::domain::access::mailed_link::Purpose;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::{LinkCode, ProjectId, WorkspaceId};
use crate::domain::job::{Job, Task};
use crate::domain::time::Time;
use crate::error::Result;

const PAGE: usize = 1000;

impl Store {
    /// Saves a workspace in which something is now marked as deleted, together with the job that will erase it.
    /// False if the workspace has changed since it was read.
    pub async fn save_deletion(&self, workspace: &Workspace, job_due: Time) -> Result<bool> {
        let id = &workspace.id;
        let mut writes = vec![workspaces::put(workspace)?, jobs::schedule(&erasing_job(id), job_due)?];
        if workspace.is_deleted {
            writes.push(Write::Delete(keys::directory_entry(id), None));
            if self.first_workspace().await?.as_ref() == Some(id) {
                writes.push(Write::Delete(keys::first_workspace(), None));
            }
        }
        self.transact_patiently(writes).await
    }

    /// The last step of a deletion. It removes the marks that `erased` has, and ends the job unless more was deleted
    /// since.
    pub async fn finish_deletion(&self, erased: &Workspace) -> Result<()> {
        let end_job = Write::Delete(keys::job(&erasing_job(&erased.id)), None);
        let attempt = |()| async {
            let Some(mut workspace) = self.find_even_deleted(&erased.id).await? else { return Ok(Attempt::Done(())) };
            workspace.deleted_projects.retain(|project| !erased.deleted_projects.contains(project));
            let writes = if erased.is_deleted {
                vec![Write::Delete(keys::workspace(&erased.id), None), end_job.clone()]
            } else if workspace.deleted_projects.is_empty() {
                vec![workspaces::put(&workspace)?, end_job.clone()]
            } else {
                vec![workspaces::put(&workspace)?]
            };
            let is_saved = self.transact_patiently(writes).await?;
            Ok(Attempt::done_if(is_saved, (), "a busy workspace"))
        };
        self.retry((), attempt).await
    }

    pub async fn erase_links(&self, project: &ProjectId) -> Result<()> {
        loop {
            let tallies = self.table.query(keys::tallies(project), PAGE).await?;
            let tallies: Vec<_> = tallies.iter().map(Key::of).collect();
            if tallies.is_empty() {
                return Ok(());
            }
            let links = tallies.iter().map(|tally| keys::link(&LinkCode(keys::id_in(tally))));
            self.table.delete_all(links.collect()).await?;
            self.table.delete_all(tallies).await?;
        }
    }

    /// Erases its records and its links.
    pub async fn empty_project(&self, id: &ProjectId) -> Result<()> {
        self.erase_links(id).await?;
        self.erase_range(keys::partition(id), &[]).await
    }

    /// Erases what a workspace's own partition holds about one project.
    pub async fn erase_project_settings(&self, workspace: &WorkspaceId, project: &ProjectId, now: Time) -> Result<()> {
        for credential in self.credentials(workspace).await? {
            if credential.only_project() == Some(project) {
                // The item stays for its meters, which are part of the workspace's bill.
                let revoked_at = credential.revoked_at.unwrap_or(now);
                let revoke = credentials::revocation(workspace, &credential.id, revoked_at);
                self.table.update_surely(revoke.remove(&["project"])).await?;
            }
        }
        let mut own_jobs = self.table.query_all(keys::jobs_of(workspace)).await?;
        own_jobs.retain(|job| jobs::project_of(job) == Some(&project.0));
        self.table.delete_all(own_jobs.iter().map(Key::of).collect()).await?;
        self.erase_range(keys::all_of_project(workspace, project), &[]).await
    }

    /// Erases the members, the entries that lead from their addresses here, and mailed links that lead nowhere else.
    pub async fn erase_members(&self, workspace: &WorkspaceId) -> Result<()> {
        let members = self.members(workspace).await?;
        let mut leaving = Vec::new();
        for member in &members {
            if self.address_entry(&member.address).await?.workspaces.iter().all(|id| id == workspace) {
                leaving.push(&member.address);
            }
        }
        let invitation = Purpose::Invitation { workspace: workspace.clone() };
        self.delete_mailed_links(|link| link.purpose == invitation || leaving.contains(&&link.address)).await?;
        for member in &members {
            let attempt = |()| async {
                let is_gone = self.transact_patiently(self.member_deletion(workspace, member).await?).await?;
                Ok(Attempt::done_if(is_gone, (), "a busy address"))
            };
            self.retry((), attempt).await?;
        }
        Ok(())
    }

    /// Leaves only the two items that [`Store::finish_deletion`] takes away.
    pub async fn empty_workspace(&self, id: &WorkspaceId) -> Result<()> {
        self.erase_range(keys::partition(id), &[keys::workspace(id), keys::job(&erasing_job(id))]).await
    }

    /// Reads again until nothing else is left, which also catches the writes of calls that were under way.
    async fn erase_range(&self, range: Range, kept: &[Key]) -> Result<()> {
        loop {
            let page = self.table.query(range.clone(), PAGE).await?;
            let keys: Vec<_> = page.iter().map(Key::of).filter(|key| !kept.contains(key)).collect();
            if keys.is_empty() {
                return Ok(());
            }
            self.table.delete_all(keys).await?;
        }
    }
}

fn erasing_job(workspace: &WorkspaceId) -> Job {
    Job { workspace: workspace.clone(), task: Task::Erase }
}
