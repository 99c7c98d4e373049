//! Reading customers, and checking what their records point at.

use std::collections::BTreeSet;

use super::{Batch, Records, Want, codec};
use crate::domain::customer::{Customer, LoadedCustomer, Source};
use crate::domain::ids::ActionId;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys;

/// What a customer's source is now. At least one of the two is there.
pub struct Origin {
    pub link: Option<Link>,
    /// The opportunity that the customer was logged with. It may have been merged into another since.
    pub opportunity: Option<Opportunity>,
}

impl Batch {
    pub fn customer(&self, id: &str) -> Result<Option<Customer>> {
        self.record(&keys::customer(&self.project, id))
    }

    fn standing_action(&self, id: &ActionId) -> Result<Option<Event>> {
        Ok(self.event(id)?.filter(|event| !event.undone && event.action().is_some()))
    }

    /// `None` if the source has been undone or forgotten.
    fn origin(&self, source: &Source) -> Result<Option<Origin>> {
        let mut opportunity = None;
        if let Some(id) = &source.action {
            let Some(event) = self.standing_action(id)? else { return Ok(None) };
            if let Some(owner) = id.opportunity().filter(|_| source.names_opportunity) {
                opportunity = self.opportunity(&owner)?.filter(|owner| owner.owns(&event));
            }
        }
        let link = match &source.link {
            Some(code) => self.link(code)?,
            None => None,
        };
        Ok((link.is_some() || opportunity.is_some()).then_some(Origin { link, opportunity }))
    }
}

impl Records {
    /// Completes a customer whose item the batch `first` has read, and finds their source. A new one takes no further
    /// read.
    pub async fn loaded_customer(&self, id: &str, first: &Batch) -> Result<(LoadedCustomer, Option<Origin>)> {
        let stored = first.customer(id)?.unwrap_or_else(|| Customer { id: id.into(), ..Customer::default() });
        let loose = |id: &ActionId| Want::KnownEvent { id: id.clone(), is_outcome_only: false };
        let mut wants: Vec<_> = stored.waiting.iter().map(loose).collect();
        for source in &stored.sources {
            wants.extend(source.action.clone().map(Want::Event));
            wants.extend(source.action.as_ref().and_then(ActionId::opportunity).map(Want::Opportunity));
            wants.extend(source.link.clone().map(Want::Link));
        }
        let batch = self.get(wants).await?;

        let customer = Customer { sources: Vec::new(), waiting: Vec::new(), ..stored.clone() };
        let mut loaded = LoadedCustomer { customer, ..LoadedCustomer::default() };
        let mut first_origin = None;
        for source in stored.sources {
            if let Some(origin) = batch.origin(&source)? {
                first_origin.get_or_insert(origin);
                loaded.customer.sources.push(source);
            }
        }
        for id in stored.waiting {
            // Another call may have credited it since the customer was read. The commit will then fail.
            if let Some(event) = batch.standing_action(&id)? {
                loaded.customer.waiting.push(id);
                loaded.waiting.push(event);
            }
        }
        let named: BTreeSet<_> = loaded.waiting.iter().filter_map(|event| event.body.experiment().cloned()).collect();
        let batch = self.get(named.iter().cloned().map(Want::Experiment).collect()).await?;
        for id in named {
            loaded.experiments.extend(batch.experiment(&id)?.map(|experiment| (id, experiment)));
        }
        Ok((loaded, first_origin))
    }

    /// Those of `users_ids` who have an outcome that occurred before `start`.
    pub(super) async fn customers_before(&self, users_ids: BTreeSet<String>, start: Time) -> Result<BTreeSet<String>> {
        let project = &self.project;
        let ids: BTreeSet<_> = users_ids.iter().map(|name| Customer::id_for(&project.salt, name)).collect();
        let mut actions = Vec::new();
        let take = |item: &Item| {
            let customer: Customer = item::decode(item.clone())?;
            actions.extend(customer.earliest.into_iter().filter(|(time, _)| *time < start).map(|(_, action)| action));
            Ok(())
        };
        self.each_item(ids.iter().map(|id| keys::customer(&project.id, id)).collect(), take).await?;

        let keys: BTreeSet<_> = actions.iter().flat_map(|id| keys::event_by_id(&project.id, id)).collect();
        let mut earlier = BTreeSet::new();
        let take = |item: &Item| {
            earlier.extend(codec::event(item)?.counted_outcome().and_then(|outcome| outcome.customer.clone()));
            Ok(())
        };
        self.each_item(keys.into_iter().collect(), take).await?;
        Ok(earlier)
    }

    pub async fn customers_after(&self, id: &str, limit: usize) -> Result<Vec<Customer>> {
        let range = keys::customers(&self.project.id).after(&keys::customer(&self.project.id, id).sk);
        self.store.table.records(range, limit).await
    }
}
