//! A workspace's credentials. Once made, their items stay out of transactions, since every call updates one. The
//! exception is the rare change to a member.

use aws_sdk_dynamodb::types::AttributeValue;

use super::update::Update;
use super::write::Write;
use super::{Attempt, Store, item, keys, workspaces};
use crate::domain::access::credential::{Credential, MAX_LIVE, Secret};
use crate::domain::ids::{KeyId, WorkspaceId};
use crate::domain::time::Time;
use crate::error::{Error, Result};

impl Store {
    pub async fn credential(&self, workspace: &WorkspaceId, id: &KeyId) -> Result<Option<Credential>> {
        self.table.record(keys::credential(workspace, id)).await
    }

    /// The oldest first, revoked ones too.
    pub async fn credentials(&self, workspace: &WorkspaceId) -> Result<Vec<Credential>> {
        let mut credentials: Vec<Credential> = self.table.all_records(keys::credentials(workspace)).await?;
        credentials.sort_by_key(|credential| credential.created_at);
        Ok(credentials)
    }

    /// The workspace's version is raised with it, so that two at once can't both take the last place.
    /// One with the same id that is there already is left as it is.
    pub async fn add_credential(&self, id: &WorkspaceId, credential: &Credential) -> Result<()> {
        let put = put(id, credential)?;
        let attempt = |()| async {
            let workspace = self.workspace(id).await?;
            self.require_room(id, credential.created_at).await?;
            let is_there = self.transact_patiently(vec![workspaces::put(&workspace)?, put.clone()]).await?
                || self.credential(id, &credential.id).await?.is_some();
            Ok(Attempt::done_if(is_there, (), "a busy workspace"))
        };
        self.retry((), attempt).await
    }

    pub async fn require_room(&self, id: &WorkspaceId, now: Time) -> Result<()> {
        if self.credentials(id).await?.iter().filter(|credential| credential.is_live(now)).count() < MAX_LIVE {
            return Ok(());
        }
        Err(Error::invalid_request(format!("A workspace has at most {MAX_LIVE} live credentials. Revoke one first.")))
    }

    /// Adds and removes secrets at once, if the credential is live and still has the secret `requiring`.
    /// `None` if it was not done, or not surely done by this call: a secret that it removes is used at most once.
    pub async fn change_secrets(
        &self,
        (workspace, id): (&WorkspaceId, &KeyId),
        requiring: Option<&str>,
        add: &[(String, Secret)],
        remove: &[String],
    ) -> Result<Option<Credential>> {
        let mut update = Update::existing(keys::credential(workspace, id)).if_absent("revoked_at");
        if let Some(proof) = requiring {
            update = update.if_present(&["secrets", proof]);
        }
        for (proof, secret) in add {
            update = update.set(&["secrets", proof], AttributeValue::M(item::fields(secret)?));
        }
        let update = remove.iter().fold(update, |update, proof| update.remove(&["secrets", proof]));
        self.table.update_surely(update).await?.map(item::decode).transpose()
    }

    /// The credential's item stays, since its meters are part of the workspace's bill.
    pub async fn revoke_credential(&self, workspace: &WorkspaceId, id: &KeyId, now: Time) -> Result<Credential> {
        let unknown = || Error::invalid_request("This workspace has no credential with that id.");
        item::decode(self.table.update_surely(revocation(workspace, id, now)).await?.ok_or_else(unknown)?)
    }
}

pub(super) fn put(workspace: &WorkspaceId, credential: &Credential) -> Result<Write> {
    Ok(Write::Put(item::encode(&keys::credential(workspace, &credential.id), credential, Vec::new())?))
}

pub(super) fn revocation(workspace: &WorkspaceId, id: &KeyId, now: Time) -> Update {
    Update::existing(keys::credential(workspace, id))
        .set(&["secrets"], AttributeValue::M(item::Item::new()))
        .set(&["revoked_at"], item::string(now.to_rfc3339()))
}
