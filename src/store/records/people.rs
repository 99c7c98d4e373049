//! Reading all the records of a person, and keeping their copies of "do not contact" right.
//!
//! A person can have more posts than a transaction holds. So a change that affects the copies notes its ids in the
//! catalog, and the copies are corrected in further transactions. If that is cut short, readers still find the note,
//! and the project's next write finishes the work.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join_all;

use super::{Batch, Records, Want, codec};
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::people::circle::Circles;
use crate::domain::people::person::{People, Person};
use crate::domain::people::published;
use crate::error::Result;
use crate::store::item;
use crate::store::keys::{self, Key};
use crate::store::retry::Attempt;
use crate::store::write::{Transacted, Write};

/// Even with the longest notes, this many items stay well within a transaction.
const WRITES_AT_ONCE: usize = 50;

impl Records {
    /// One for each id, also where nothing is stored.
    pub async fn people(&self, ids: Vec<OpportunityId>) -> Result<People> {
        self.get(ids.iter().cloned().map(Want::Person).collect()).await?.people(&ids)
    }

    /// Each person's own profile or contact, and the posts in their item. `batch` has both the person and the
    /// opportunity of each id. It takes a round trip only if one of them has posts.
    pub async fn opportunities_by_person(
        &self,
        batch: &Batch,
        ids: &[OpportunityId],
    ) -> Result<BTreeMap<OpportunityId, Vec<Opportunity>>> {
        let people = batch.people(ids)?;
        let listed = people.values().flat_map(|person| &person.posts).cloned();
        let posts = self.get(listed.map(Want::OpportunityWithoutNote).collect()).await?;
        let mut by_person = BTreeMap::new();
        for (id, person) in people {
            let mut theirs = posts.opportunities(&Vec::from_iter(person.posts))?;
            theirs.retain(|post| post.person_ids(&self.project.salt).contains(&id));
            theirs.extend(batch.opportunity(&id)?);
            theirs.retain(|opportunity| !opportunity.is_forgotten() && opportunity.state.has_events());
            by_person.insert(id, theirs);
        }
        Ok(by_person)
    }

    /// The author of each of these posts that still has an item in the inbox, by the post's id.
    pub async fn authors_in_inbox(&self, posts: &[OpportunityId]) -> Result<BTreeMap<OpportunityId, OpportunityId>> {
        let items = self.inbox_items_of(&self.seen(posts.iter()).await?).await?;
        let salt = &self.project.salt;
        Ok(items.iter().filter_map(|item| Some((item.id.clone(), item.given_author()?.id(salt)))).collect())
    }

    /// Follows merges and authors from `ids`, as far as they lead.
    pub async fn circles(&self, ids: Vec<OpportunityId>) -> Result<Circles> {
        self.circles_up_to(ids, usize::MAX).await
    }

    /// Stops after `limit` ids.
    pub async fn circles_up_to(&self, mut next: Vec<OpportunityId>, limit: usize) -> Result<Circles> {
        let mut circles = Circles::new(&self.project.salt);
        let mut seen = BTreeSet::new();
        loop {
            let room = limit - seen.len();
            let ids: Vec<_> = next.drain(..).filter(|id| seen.insert(id.clone())).take(room).collect();
            if ids.is_empty() {
                return Ok(circles);
            }
            let wants = ids.iter().flat_map(|id| [Want::OpportunityWithoutNote(id.clone()), Want::Person(id.clone())]);
            let batch = self.get(wants.collect()).await?;
            for id in &ids {
                next.extend(batch.opportunity(id)?.into_iter().flat_map(|it| circles.add_opportunity(it)));
            }
            let people: Vec<_> = batch.people(&ids)?.into_values().filter(|person| person.version > 0).collect();
            let further_posts = try_join_all(people.iter().map(|person| self.further_posts(person, limit))).await?;
            for (person, further_posts) in people.into_iter().zip(further_posts) {
                next.extend(circles.add_person(person, further_posts));
            }
        }
    }

    async fn further_posts(&self, person: &Person, limit: usize) -> Result<Vec<OpportunityId>> {
        if !person.has_more_posts {
            return Ok(Vec::new());
        }
        let items = self.store.table.query(keys::further_posts(&self.project.id, &person.id), limit).await?;
        Ok(items.iter().map(|item| OpportunityId(keys::referrer_in(&Key::of(item)))).collect())
    }

    /// Each listing is a person and a post of theirs. This returns the people whose lists lack such a post, with it
    /// added.
    pub async fn people_who_lack(&self, mut listings: Vec<(OpportunityId, OpportunityId)>) -> Result<Vec<Person>> {
        let mut people = self.people(listings.iter().map(|(person, _)| person.clone()).collect()).await?;
        listings.retain(|(person, post)| !people[person].posts.contains(post));
        let key = |(person, post): &(OpportunityId, OpportunityId)| keys::further_post(&self.project.id, person, post);
        let maybe_further = listings.iter().filter(|(person, _)| people[person].has_more_posts);
        let further = self.store.table.get(maybe_further.map(key).collect()).await?;
        listings.retain(|listing| !further.contains_key(&key(listing)));
        people.retain(|id, _| listings.iter().any(|(person, _)| person == id));
        for (person, post) in listings {
            people.entry(person).and_modify(|person| person.add_post(post));
        }
        Ok(people.into_values().collect())
    }

    /// Everyone whose item says that they refuse.
    pub async fn refusing_people(&self) -> Result<Vec<OpportunityId>> {
        const PAGE: usize = 1000;
        let mut range = keys::people(&self.project.id);
        let mut refusing = Vec::new();
        loop {
            let items = self.store.table.query(range.clone(), PAGE).await?;
            let Some(last) = items.last() else { return Ok(refusing) };
            range = range.after(&Key::of(last).sk);
            for item in items {
                let person: Person = item::decode(item)?;
                refusing.extend(person.refuses.then_some(person.id));
            }
        }
    }

    /// The events that need a reference and have none, each with the id of its `action.url`.
    pub async fn missing_references(&self, events: &[&Event]) -> Result<BTreeMap<ActionId, OpportunityId>> {
        let needed =
            events.iter().filter_map(|it| Some((it.id.clone(), published::id_elsewhere(it, &self.project.salt)?)));
        let mut needed: BTreeMap<_, _> = needed.collect();
        let key = |action: &ActionId, published: &OpportunityId| keys::reference(&self.project.id, published, action);
        let stored = self.store.table.get(needed.iter().map(|(action, id)| key(action, id)).collect()).await?;
        needed.retain(|action, published| !stored.contains_key(&key(action, published)));
        Ok(needed)
    }

    /// The ids of those who asked us to stop, where their copies may not show it yet. It is nearly always empty, and
    /// then it reads nothing.
    pub async fn unsettled_refusals(&self, catalog: &Catalog) -> Result<BTreeSet<OpportunityId>> {
        Ok(self.circles(catalog.unsettled.iter().cloned().collect()).await?.refusing())
    }

    /// Corrects the copies of the people that the catalog notes, and then takes the note away.
    pub async fn settle_people(&self) -> Result<()> {
        while !self.store.retry((), |()| self.settle_once()).await? {
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    /// Done with `true` once the note is gone, and with `false` after corrections that must be looked over again.
    async fn settle_once(&self) -> Result<Attempt<bool, ()>> {
        let project = &self.project.id;
        let mut catalog = self.catalog().await?;
        if catalog.unsettled.is_empty() {
            return Ok(Attempt::Done(true));
        }
        let corrected = self.circles(Vec::from_iter(std::mem::take(&mut catalog.unsettled))).await?.corrected();
        let mut writes = Vec::new();
        for person in &corrected.people {
            writes.extend(codec::further_post_items(project, person).into_iter().map(Write::Replace));
            writes.push(Write::Put(codec::person_item(project, person)?));
        }
        for opportunity in &corrected.opportunities {
            writes.push(Write::Put(codec::opportunity_item(project, opportunity)?));
        }
        let is_settled = writes.is_empty();
        if is_settled {
            writes.push(Write::Put(codec::catalog_item(project, &catalog)?));
        }
        for writes in writes.chunks(WRITES_AT_ONCE) {
            if self.store.table.transact(writes.to_vec()).await? != Transacted::Committed {
                return Ok(Attempt::again("contention"));
            }
        }
        Ok(Attempt::Done(is_settled))
    }
}
