//! Consents that wait to be redeemed, the rotation of a connected app's tokens, and copies of clients'
//! documents.

use aws_sdk_dynamodb::types::AttributeValue;

use super::keys::{self, Key};
use super::update::Update;
use super::write::{MAX_TRANSACTION_ITEMS, Write};
use super::{Store, item};
use crate::domain::access::credential::Token;
use crate::domain::access::oauth::code::{Consent, MAX_WAITING};
use crate::domain::access::oauth::connection::OpenConnection;
use crate::domain::access::oauth::document::ClientCopy;
use crate::domain::ids::WorkspaceId;
use crate::domain::time::Time;
use crate::error::{Error, Result};

/// A copy of the connection's turn, as an attribute of its own that a condition can test.
const TURN: &str = "turn";

impl Store {
    pub async fn add_consent(&self, code: &Token, consent: &Consent, now: Time) -> Result<()> {
        self.sweep_consents(&code.workspace, now).await?;
        let put = Write::Put(item::encode(&keys::consent(code), consent, Vec::new())?);
        if self.transact_patiently(vec![put]).await? { Ok(()) } else { Err(Error::internal("a code is taken")) }
    }

    /// It may have expired.
    pub async fn consent(&self, code: &Token) -> Result<Option<Consent>> {
        self.table.record(keys::consent(code)).await
    }

    /// Uses the consent up. Of several callers who try at once, only one gets true.
    pub async fn spend_consent(&self, code: &Token) -> Result<bool> {
        self.transact_patiently(vec![Write::Delete(keys::consent(code), Some(1))]).await
    }

    /// Deletes expired consents, and the oldest if there is no room for one more. The embedded engine expires nothing.
    async fn sweep_consents(&self, workspace: &WorkspaceId, now: Time) -> Result<()> {
        let items = self.table.query_all(keys::consents(workspace)).await?;
        let mut waiting: Vec<(Key, Consent)> =
            items.into_iter().map(|item| Ok((Key::of(&item), item::decode(item)?))).collect::<Result<_>>()?;
        waiting.sort_by_key(|(_, consent)| consent.expires);
        let expired = waiting.partition_point(|(_, consent)| !consent.is_open_at(now));
        waiting.truncate(expired.max(waiting.len().saturating_sub(MAX_WAITING - 1)));
        for some in waiting.chunks(MAX_TRANSACTION_ITEMS) {
            self.transact_patiently(some.iter().map(|(key, _)| Write::Delete(key.clone(), None)).collect()).await?;
        }
        Ok(())
    }

    /// False if it was revoked or rotated since it was read, perhaps by this very call with its reply lost.
    pub async fn save_rotation(&self, workspace: &WorkspaceId, opened: &OpenConnection<'_>) -> Result<bool> {
        self.save_connection(workspace, opened, opened.connection().turn.saturating_sub(1)).await
    }

    /// Saves new lifetimes for the same tokens. False if it was revoked or rotated since it was read.
    pub async fn save_renewal(&self, workspace: &WorkspaceId, opened: &OpenConnection<'_>) -> Result<bool> {
        self.save_connection(workspace, opened, opened.connection().turn).await
    }

    /// The last good copy of a client's document, if this workspace has one.
    pub async fn client_copy(&self, workspace: &WorkspaceId, client_id: &str) -> Result<Option<ClientCopy>> {
        let copy: Option<ClientCopy> = self.table.record(keys::client_copy(workspace, client_id)).await?;
        Ok(copy.filter(|copy| copy.client_id == client_id))
    }

    pub async fn save_client_copy(&self, workspace: &WorkspaceId, copy: &ClientCopy) -> Result<()> {
        let mut update = Update::upsert(keys::client_copy(workspace, &copy.client_id));
        for (name, value) in item::fields(copy)? {
            update = update.set(&[&name], value);
        }
        self.table.update_surely(update).await.map(drop)
    }

    async fn save_connection(
        &self,
        workspace: &WorkspaceId,
        opened: &OpenConnection<'_>,
        turn_read: u32,
    ) -> Result<bool> {
        let (credential, connection) = (opened.credential(), opened.connection());
        let update = Update::existing(keys::credential(workspace, &credential.id))
            .if_absent("revoked_at")
            .if_at_most(TURN, turn_read.into())
            .set(&[TURN], item::number(connection.turn))
            .set(&["connection"], AttributeValue::M(item::fields(connection)?))
            .set(&["secrets"], AttributeValue::M(item::fields(&credential.secrets)?));
        Ok(self.table.update_surely(update).await?.is_some())
    }
}
