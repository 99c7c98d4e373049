//! Finding the opportunity that has an email address.

use super::{Batch, Records, Want};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::people::email::Holders;
use crate::error::Result;

impl Records {
    /// The live opportunity that a contact with no record of its own stands for, since it has the same address.
    pub async fn root_at_address(&self, target: &Target) -> Result<Option<Opportunity>> {
        self.root_among(&self.holders_of(target).await?).await
    }

    /// It reads nothing for a target with no address.
    pub(super) async fn holders_of(&self, target: &Target) -> Result<Holders> {
        let batch = self.get(Want::holders(target, &self.project.salt)).await?;
        self.holders(&batch, target).await
    }

    /// `batch` was asked for [`Want::holders`].
    pub async fn holders(&self, batch: &Batch, target: &Target) -> Result<Holders> {
        let by_person = self.opportunities_by_person(batch, &target.address_ids(&self.project.salt)).await?;
        Ok(Holders::among(by_person.into_values().flatten(), &target.addresses()))
    }

    pub async fn root_among(&self, holders: &Holders) -> Result<Option<Opportunity>> {
        let Some(id) = holders.meant() else { return Ok(None) };
        Ok(self.root_of(id).await?.filter(Opportunity::is_live))
    }
}

impl Want {
    /// What leads to the opportunities that have the addresses in a contact's nickname.
    pub fn holders(target: &Target, salt: &str) -> Vec<Self> {
        let both = |id: OpportunityId| [Self::Person(id.clone()), Self::OpportunityWithoutNote(id)];
        target.address_ids(salt).into_iter().flat_map(both).collect()
    }
}
