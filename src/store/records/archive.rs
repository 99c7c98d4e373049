//! Reading all of a project, a page at a time. Each page starts after the id that it is given.

use futures_util::future::try_join;

use super::{Records, Want, codec};
use crate::domain::ids::{ActionId, LinkCode, OpportunityId};
use crate::domain::link::{Clicks, Link};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::receipt::Receipt;
use crate::error::Result;
use crate::store::item::Item;
use crate::store::keys::{self, IdRange, Key};

/// A record together with the item that it was read from, so that a rebuild can tell whether that is as it should be.
#[derive(Clone, Debug)]
pub struct Stored<Record> {
    pub record: Record,
    pub(super) item: Item,
}

/// Opportunities in the order of their ids, aliases and tombstones among them.
pub struct OpportunityPage {
    pub opportunities: Vec<Stored<Opportunity>>,
    /// Where the next page starts. `None` after the last.
    pub next_after: Option<String>,
}

/// A link, with its tally's item.
pub struct StoredLink {
    pub link: Stored<Link>,
    pub clicks: Clicks,
    pub(super) tally: Item,
}

impl Records {
    pub async fn is_empty(&self) -> Result<bool> {
        Ok(self.store.table.query(keys::partition(&self.project.id), 1).await?.is_empty())
    }

    pub async fn receipts_after(&self, id: &str, limit: usize) -> Result<Vec<Receipt>> {
        let range = keys::receipts(&self.project.id).after(&keys::receipt(&self.project.id, id).sk);
        self.store.table.records(range, limit).await
    }

    /// The events include those that `forget` has written off and not yet deleted.
    pub async fn events_after(&self, id: &str, limit: usize) -> Result<Vec<Stored<Event>>> {
        let project = &self.project.id;
        let read = |is_outcome_only| {
            let after = keys::event_in(project, &ActionId(id.into()), is_outcome_only);
            self.store.table.query(keys::events(project, "", is_outcome_only).after(&after.sk), limit)
        };
        let (mut items, outcomes) = try_join(read(false), read(true)).await?;
        items.extend(outcomes);
        items.sort_by_cached_key(|item| keys::id_in(&Key::of(item)));
        items.truncate(limit);
        items.into_iter().map(|item| Ok(Stored { record: codec::event(&item)?, item })).collect()
    }

    /// Gives `take` every event on the opportunities from `first` to `last`. Loose actions may be among them.
    pub async fn each_event_of(
        &self,
        first: &OpportunityId,
        last: &OpportunityId,
        mut take: impl FnMut(Event),
    ) -> Result<()> {
        let ids = IdRange { first: first.event_prefix(), last: Some(last.event_prefix()) };
        for is_outcome_only in [false, true] {
            self.each_event(keys::events_between(&self.project.id, &ids, is_outcome_only), &mut take).await?;
        }
        Ok(())
    }

    /// A page may be short, even empty, and still not be the last.
    pub async fn opportunities_after(&self, id: &str, limit: usize) -> Result<OpportunityPage> {
        let project = &self.project.id;
        let after = keys::opportunity(project, &OpportunityId(id.into()));
        let items = self.store.table.query(keys::opportunities(project, "").after(&after.sk), limit).await?;
        let ids: Vec<_> = items.iter().map(|item| keys::id_in(&Key::of(item))).collect();
        let mut items = items.into_iter().map(|item| (Key::of(&item), item)).collect();
        self.follow_pointers(&mut items).await?;
        let mut opportunities = Vec::new();
        for id in &ids {
            let Some(item) = items.remove(&keys::opportunity(project, &OpportunityId(id.clone()))) else { continue };
            let record = codec::opportunity(&item)?;
            // A moved opportunity is met twice, and is taken where its own id points to it.
            if record.id.0 == *id {
                opportunities.push(Stored { record, item });
            }
        }
        self.add_long_notes(opportunities.iter_mut().map(|stored| &mut stored.record).collect()).await?;
        Ok(OpportunityPage { opportunities, next_after: ids.last().filter(|_| ids.len() == limit).cloned() })
    }

    pub async fn stored_opportunity(&self, id: &OpportunityId) -> Result<Option<Stored<Opportunity>>> {
        let mut batch = self.get(vec![Want::Opportunity(id.clone())]).await?;
        let found = batch.opportunity(id)?.zip(batch.items.remove(&keys::opportunity(&self.project.id, id)));
        Ok(found.map(|(record, item)| Stored { record, item }))
    }

    /// The links include forgotten ones. A code comes with `None` if its tally is there and its link is not.
    pub async fn links_after(&self, code: &str, limit: usize) -> Result<Vec<(LinkCode, Option<StoredLink>)>> {
        let project = &self.project.id;
        let after = keys::tally(project, &LinkCode(code.into()));
        let tallies = self.store.table.query(keys::tallies(project).after(&after.sk), limit).await?;
        let codes: Vec<_> = tallies.iter().map(|tally| LinkCode(keys::id_in(&Key::of(tally)))).collect();
        let mut batch = self.get(codes.iter().cloned().map(Want::Link).collect()).await?;
        let mut links = Vec::new();
        for (code, tally) in codes.into_iter().zip(tallies) {
            let found = batch.link_or_tombstone(&code)?.zip(batch.items.remove(&keys::link(&code)));
            let clicks = codec::tally(&tally).map(|tally| tally.clicks).unwrap_or_default();
            links.push((code, found.map(|(record, item)| StoredLink { link: Stored { record, item }, clicks, tally })));
        }
        Ok(links)
    }
}
