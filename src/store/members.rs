//! A workspace's members, and the entries that lead from an address to its workspaces.
//!
//! Each change raises the workspace's version, so a rule that was checked on the members that were read still holds.
//! A change returns false if something was out of date, and nothing was written.

use serde::{Deserialize, Serialize};

use super::update::Update;
use super::write::Write;
use super::{NewAccount, Store, credentials, item, keys, mailed_links, workspaces};
use crate::domain::access::email::Email;
use crate::domain::access::mailed_link::LinkSecret;
use crate::domain::access::member::Member;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::WorkspaceId;
use crate::domain::time::Time;
use crate::error::Result;

/// The workspaces in which an address is a member or is invited.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AddressEntry {
    version: u32,
    pub workspaces: Vec<WorkspaceId>,
}

impl AddressEntry {
    fn adding(&self, address: &Email, id: &WorkspaceId) -> Result<Write> {
        let mut entry = self.clone();
        if !entry.workspaces.contains(id) {
            entry.workspaces.push(id.clone());
        }
        Ok(Write::Put(item::encode(&keys::address_entry(address), &entry, Vec::new())?))
    }

    fn removing(mut self, address: &Email, id: &WorkspaceId) -> Result<Write> {
        self.workspaces.retain(|other| other != id);
        let key = keys::address_entry(address);
        if self.workspaces.is_empty() {
            return Ok(Write::Delete(key, Some(self.version)));
        }
        Ok(Write::Put(item::encode(&key, &self, Vec::new())?))
    }
}

impl Store {
    pub async fn member(&self, workspace: &WorkspaceId, address: &Email) -> Result<Option<Member>> {
        self.table.record(keys::member(workspace, address)).await
    }

    /// The oldest first, with those who are only invited.
    pub async fn members(&self, workspace: &WorkspaceId) -> Result<Vec<Member>> {
        let mut members: Vec<Member> = self.table.all_records(keys::members(workspace)).await?;
        members.sort_by_key(|member| member.invited_at);
        Ok(members)
    }

    pub async fn address_entry(&self, address: &Email) -> Result<AddressEntry> {
        Ok(self.table.record(keys::address_entry(address)).await?.unwrap_or_default())
    }

    /// Uses the link up and makes the workspace, both or neither. `entry` is the founder's, as it was read, so of two
    /// links to one address only one makes a workspace.
    pub async fn sign_up(
        &self,
        link: &LinkSecret,
        workspace: &Workspace,
        founder: &Member,
        entry: &AddressEntry,
        account: &NewAccount,
    ) -> Result<bool> {
        let mut writes = workspaces::creation(workspace)?;
        writes.extend(account.writes()?);
        writes.push(entry.adding(&founder.address, &workspace.id)?);
        writes.extend(admission(link, &workspace.id, founder, workspace.created_at)?);
        self.transact_patiently(writes).await
    }

    pub async fn invite_member(&self, workspace: &Workspace, member: &Member) -> Result<bool> {
        let entry = self.address_entry(&member.address).await?.adding(&member.address, &workspace.id)?;
        self.transact_patiently(vec![workspaces::put(workspace)?, put(&workspace.id, member)?, entry]).await
    }

    /// Uses the link up.
    pub async fn accept_member(
        &self,
        link: &LinkSecret,
        workspace: &Workspace,
        member: &Member,
        now: Time,
    ) -> Result<bool> {
        let mut writes = admission(link, &workspace.id, member, now)?;
        writes.push(workspaces::put(workspace)?);
        self.transact_patiently(writes).await
    }

    pub async fn save_member_scope(&self, workspace: &Workspace, member: &Member) -> Result<bool> {
        let mut writes = vec![workspaces::put(workspace)?, put(&workspace.id, member)?];
        if member.has_accepted() {
            let credential = Update::existing(keys::credential(&workspace.id, &member.id));
            writes.push(Write::Update(credential.set(&["scope"], item::string(member.scope.name()))));
        }
        self.transact_patiently(writes).await
    }

    /// Their sessions end in the same transaction.
    pub async fn remove_member(&self, workspace: &Workspace, member: &Member, now: Time) -> Result<bool> {
        let mut writes = self.member_deletion(&workspace.id, member).await?;
        writes.push(workspaces::put(workspace)?);
        if member.has_accepted() {
            writes.push(Write::Update(credentials::revocation(&workspace.id, &member.id, now)));
        }
        self.transact_patiently(writes).await
    }

    pub(super) async fn member_deletion(&self, workspace: &WorkspaceId, member: &Member) -> Result<Vec<Write>> {
        let entry = self.address_entry(&member.address).await?.removing(&member.address, workspace)?;
        Ok(vec![Write::Delete(keys::member(workspace, &member.address), None), entry])
    }
}

fn put(workspace: &WorkspaceId, member: &Member) -> Result<Write> {
    Ok(Write::Replace(item::encode(&keys::member(workspace, &member.address), member, Vec::new())?))
}

fn admission(link: &LinkSecret, workspace: &WorkspaceId, member: &Member, now: Time) -> Result<Vec<Write>> {
    let member = Member { accepted_at: Some(now), ..member.clone() };
    let credential = credentials::put(workspace, &member.credential(now))?;
    Ok(vec![mailed_links::spend(link), put(workspace, &member)?, credential])
}
