//! Making, changing and suspending workspaces.

use aws_sdk_dynamodb::types::AttributeValue;

use super::keys::{self, Key};
use super::update::Update;
use super::write::Write;
use super::{Attempt, Store, item};
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::{LinkCode, ProjectId, WorkspaceId};
use crate::error::{Error, Result};

impl Store {
    pub async fn find_workspace(&self, id: &WorkspaceId) -> Result<Option<Workspace>> {
        Ok(self.find_even_deleted(id).await?.filter(|workspace| !workspace.is_deleted))
    }

    /// Also finds a workspace that has been deleted and is still being erased.
    pub async fn find_even_deleted(&self, id: &WorkspaceId) -> Result<Option<Workspace>> {
        self.table.record(keys::workspace(id)).await
    }

    pub async fn workspace(&self, id: &WorkspaceId) -> Result<Workspace> {
        self.find_workspace(id).await?.ok_or_else(|| Error::no_workspace(id))
    }

    pub async fn workspace_ids(&self) -> Result<Vec<WorkspaceId>> {
        Ok(self.table.query_all(keys::directory()).await?.iter().map(|entry| WorkspaceId(Key::of(entry).sk)).collect())
    }

    /// The oldest first.
    pub async fn workspaces(&self) -> Result<Vec<Workspace>> {
        self.find_workspaces(&self.workspace_ids().await?).await
    }

    /// The oldest first, with deleted ones that are still being erased.
    pub async fn find_workspaces(&self, ids: &[WorkspaceId]) -> Result<Vec<Workspace>> {
        let items = self.table.get(ids.iter().map(keys::workspace).collect()).await?;
        let mut workspaces: Vec<Workspace> = items.into_values().map(item::decode).collect::<Result<_>>()?;
        workspaces.sort_by_key(|workspace| workspace.created_at);
        Ok(workspaces)
    }

    pub async fn create_workspace(&self, workspace: &Workspace) -> Result<()> {
        let is_made = self.transact_patiently(creation(workspace)?).await?;
        if is_made { Ok(()) } else { Err(Error::internal("a workspace's id is taken")) }
    }

    /// Makes the workspace unless a rival has just made a first one, and returns whichever won.
    pub async fn create_first_workspace(&self, workspace: &Workspace) -> Result<WorkspaceId> {
        let mut claim = item::bare(&keys::first_workspace());
        claim.insert("id".into(), item::string(&workspace.id.0));
        self.transact_patiently([creation(workspace)?, vec![Write::Put(claim)]].concat()).await?;
        self.first_workspace().await?.ok_or_else(|| Error::internal("no first workspace"))
    }

    pub(super) async fn first_workspace(&self) -> Result<Option<WorkspaceId>> {
        let claim = self.table.get_one(keys::first_workspace()).await?;
        Ok(claim.and_then(|claim| Some(WorkspaceId(item::text(&claim, "id")?.into()))))
    }

    /// Applies `edit` to the latest version, again if another writer gets in between.
    pub async fn update_workspace(
        &self,
        id: &WorkspaceId,
        edit: impl Fn(&mut Workspace) -> Result<()>,
    ) -> Result<Workspace> {
        let attempt = |()| async {
            let mut workspace = self.workspace(id).await?;
            edit(&mut workspace)?;
            let is_saved = self.transact_patiently(vec![put(&workspace)?]).await?;
            Ok(Attempt::done_if(is_saved, workspace, "a busy workspace"))
        };
        self.retry((), attempt).await
    }

    /// Safe to repeat, which finishes an interrupted run.
    pub async fn set_suspended(&self, id: &WorkspaceId, suspended: bool) -> Result<Workspace> {
        let set = |workspace: &mut Workspace| {
            workspace.suspended = suspended;
            Ok(())
        };
        let workspace = self.update_workspace(id, set).await?;
        for project in &workspace.projects {
            for link in self.link_keys(&project.id).await? {
                let flag = Update::existing(link).set(&["suspended"], AttributeValue::Bool(suspended));
                self.table.update_surely(flag.add("version", 1)).await?;
            }
        }
        Ok(workspace)
    }

    async fn link_keys(&self, project: &ProjectId) -> Result<Vec<Key>> {
        let tallies = self.table.query_all(keys::tallies(project)).await?;
        Ok(tallies.iter().map(|tally| keys::link(&LinkCode(keys::id_in(&Key::of(tally))))).collect())
    }
}

pub(super) fn creation(workspace: &Workspace) -> Result<Vec<Write>> {
    Ok(vec![put(workspace)?, Write::Put(item::bare(&keys::directory_entry(&workspace.id)))])
}

pub(super) fn put(workspace: &Workspace) -> Result<Write> {
    Ok(Write::Put(item::encode(&keys::workspace(&workspace.id), workspace, Vec::new())?))
}
