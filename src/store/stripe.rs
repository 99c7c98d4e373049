//! Each project's settings for Stripe.

use super::write::Write;
use super::{Attempt, Store, item, keys};
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::stripe::StripeHook;
use crate::error::Result;

impl Store {
    pub async fn stripe_hook(&self, workspace: &WorkspaceId, project: &ProjectId) -> Result<StripeHook> {
        Ok(self.table.record(keys::stripe_hook(workspace, project)).await?.unwrap_or_default())
    }

    /// Applies `edit` to the latest version, again if another writer gets in between.
    pub async fn update_stripe_hook(
        &self,
        workspace: &WorkspaceId,
        project: &ProjectId,
        edit: impl Fn(&mut StripeHook),
    ) -> Result<()> {
        let attempt = |()| async {
            let mut hook = self.stripe_hook(workspace, project).await?;
            edit(&mut hook);
            let put = Write::Put(item::encode(&keys::stripe_hook(workspace, project), &hook, Vec::new())?);
            let is_saved = self.transact_patiently(vec![put]).await?;
            Ok(Attempt::done_if(is_saved, (), "contention"))
        };
        self.retry((), attempt).await
    }
}
