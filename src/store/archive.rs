//! Reading all of a project, a page at a time. Each page is consistent, and starts after the id given.

use serde::de::DeserializeOwned;

use super::item;
use super::keys::{self, Key, Range};
use super::records::Records;
use crate::domain::ids::{ActionId, LinkCode, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::receipt::Receipt;
use crate::error::Result;

impl Records {
    pub async fn is_empty(&self) -> Result<bool> {
        Ok(self.store.table.query(keys::partition(&self.project.id), 1).await?.is_empty())
    }

    pub async fn receipts_after(&self, id: &str, limit: usize) -> Result<Vec<Receipt>> {
        self.page(keys::receipts(&self.project.id), keys::receipt(&self.project.id, id), limit).await
    }

    /// Also those that `forget` has written off and not yet deleted.
    pub async fn events_after(&self, id: &str, limit: usize) -> Result<Vec<Event>> {
        self.page(keys::events(&self.project.id, ""), keys::event(&self.project.id, &ActionId(id.into())), limit).await
    }

    /// Aliases and tombstones too.
    pub async fn opportunities_after(&self, id: &str, limit: usize) -> Result<Vec<Opportunity>> {
        let after = keys::opportunity(&self.project.id, &OpportunityId(id.into()));
        self.page(keys::opportunities(&self.project.id, ""), after, limit).await
    }

    pub async fn link_codes_after(&self, code: &str, limit: usize) -> Result<Vec<LinkCode>> {
        let after = keys::clicks(&self.project.id, &LinkCode(code.into()));
        let tallies = self.store.table.query(keys::all_clicks(&self.project.id).after(&after.sk), limit).await?;
        Ok(tallies.iter().map(|tally| LinkCode(keys::id_in(&Key::of(tally)))).collect())
    }

    async fn page<Record: DeserializeOwned>(&self, range: Range, after: Key, limit: usize) -> Result<Vec<Record>> {
        self.store.table.query(range.after(&after.sk), limit).await?.into_iter().map(item::decode).collect()
    }
}
