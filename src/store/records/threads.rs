//! Finding what a URL leads to, and what else is recorded in its thread.

use futures_util::future::{try_join, try_join_all};

use super::{Records, Want, codec};
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Event};
use crate::domain::opportunity::subject::Target;
use crate::domain::people::published;
use crate::error::Result;
use crate::store::keys::{self, Key};

/// How many opportunities, references or events of one thread are looked at.
const MAX_IN_THREAD: usize = 1000;

/// What is recorded about one post or contact, and around it.
#[derive(Debug, Default)]
pub struct PostRecords {
    /// The record under its own id, which may be an alias or a tombstone.
    pub record: Option<Opportunity>,
    /// The live opportunity that it counts in or, if it is an `action.url`, that the action was logged on, or the one
    /// that has its email address. It may lack a long note.
    pub root: Option<Opportunity>,
    /// Aliases and tombstones among them.
    pub thread: Vec<Opportunity>,
    /// Whether we published something in this thread, or wrote to this address, and logged that elsewhere.
    pub has_ours_logged_elsewhere: bool,
    /// Who wrote it, if it was logged as a reply to us or as a request to stop.
    pub writers: Vec<OpportunityId>,
}

impl Records {
    /// One round trip, unless the post is merged, moved, or known only as an `action.url`.
    pub async fn find(&self, id: &OpportunityId) -> Result<PostRecords> {
        let references = self.store.table.query(keys::references(&self.project.id, id), MAX_IN_THREAD);
        let (mut thread, references) = try_join(self.thread(id, MAX_IN_THREAD), references).await?;
        let record = match thread.opportunities.iter().find(|other| other.stored_under() == id) {
            Some(record) => Some(record.clone()),
            None if thread.has_more_than_records => self.opportunity(id).await?,
            None => None,
        };
        if let Some(moved) = record.as_ref().filter(|record| record.stored_under() != id) {
            thread = self.thread(moved.stored_under(), MAX_IN_THREAD).await?;
        }
        let referring = references.iter().map(|item| ActionId(keys::referrer_in(&Key::of(item)))).collect();
        let (root, mut actions) = try_join(self.root(record.clone()), self.standing_actions(referring)).await?;
        let has_ours_logged_elsewhere = actions.iter().filter_map(Event::action).any(|action| action.is_ours());

        let mut root = root.filter(Opportunity::is_live);
        let is_known = root.as_ref().is_some_and(Opportunity::is_counted);
        if !is_known {
            actions.extend(self.actions_in_thread(id, &thread.opportunities).await?);
        }
        actions.retain(|event| published::id(event, &self.project.salt).as_ref() == Some(id));
        actions.sort_by_key(|event| event.at);
        if !is_known && let Some(owner) = actions.iter().find_map(|event| event.id.opportunity()) {
            root = self.root_of(&owner).await?.filter(Opportunity::is_live).or(root);
        }
        let writers = actions.iter().filter_map(Event::action).flat_map(Action::writers).cloned().collect();
        Ok(PostRecords { record, root, thread: thread.opportunities, has_ours_logged_elsewhere, writers })
    }

    /// [`Records::find`] for each target, with only so many requests under way at once.
    pub async fn find_all(&self, targets: &[Target]) -> Result<Vec<PostRecords>> {
        const AT_ONCE: usize = 25;
        let mut found = Vec::new();
        for targets in targets.chunks(AT_ONCE) {
            found.extend(try_join_all(targets.iter().map(|target| self.find_by_id_or_address(target))).await?);
        }
        Ok(found)
    }

    async fn find_by_id_or_address(&self, target: &Target) -> Result<PostRecords> {
        let mut found = self.find(&target.id(&self.project.salt)).await?;
        if !found.root.as_ref().is_some_and(Opportunity::is_counted) {
            let holders = self.holders_of(target).await?;
            found.root = self.root_among(&holders).await?.or(found.root);
            found.has_ours_logged_elsewhere |= found.root.is_none() && holders.has_approached();
        }
        Ok(found)
    }

    /// Whether an action that still stands has this URL as its `action.url` or was logged on it, or it was forgotten.
    pub async fn knows_of(&self, id: &OpportunityId) -> Result<bool> {
        let references = self.store.table.query(keys::references(&self.project.id, id), MAX_IN_THREAD);
        let (thread, references) = try_join(self.thread(id, MAX_IN_THREAD), references).await?;
        let referring = references.iter().map(|item| ActionId(keys::referrer_in(&Key::of(item)))).collect();
        let (elsewhere, here) =
            try_join(self.standing_actions(referring), self.actions_in_thread(id, &thread.opportunities)).await?;
        let is_about_it = |event: &&Event| {
            let owner = event.id.opportunity();
            owner.as_ref() == Some(id) || published::id(event, &self.project.salt).as_ref() == Some(id)
        };
        let is_forgotten = thread.opportunities.iter().any(|it| it.stored_under() == id && it.is_forgotten());
        Ok(is_forgotten || elsewhere.iter().chain(&here).filter(is_about_it).any(|event| event.action().is_some()))
    }

    /// Up to `limit` of what is stored in the thread of `id`.
    pub async fn thread(&self, id: &OpportunityId, limit: usize) -> Result<Thread> {
        let range = keys::opportunities(&self.project.id, id.thread_prefix());
        let items = self.store.table.query(range, limit).await?;
        let records = items.iter().filter(|item| codec::moved_to(item).is_none());
        let opportunities: Vec<_> = records.map(codec::opportunity).collect::<Result<_>>()?;
        let has_more_than_records = opportunities.len() < items.len() || items.len() == limit;
        Ok(Thread { opportunities, has_more_than_records })
    }

    /// The actions among `ids` that are neither undone nor forgotten.
    async fn standing_actions(&self, ids: Vec<ActionId>) -> Result<Vec<Event>> {
        let mut wants: Vec<_> =
            ids.iter().filter_map(ActionId::opportunity).map(Want::OpportunityWithoutNote).collect();
        wants.extend(ids.iter().map(|id| Want::KnownEvent { id: id.clone(), is_outcome_only: false }));
        let batch = self.get(wants).await?;
        let mut standing = Vec::new();
        for id in &ids {
            standing.extend(batch.action_with_owner(id)?.map(|(event, _)| event));
        }
        Ok(standing)
    }

    async fn actions_in_thread(&self, id: &OpportunityId, thread: &[Opportunity]) -> Result<Vec<Event>> {
        if !thread.iter().any(|opportunity| opportunity.state.counts.actions > 0) {
            return Ok(Vec::new());
        }
        let range = keys::events(&self.project.id, &OpportunityId(id.thread_prefix().into()).event_prefix(), false);
        let items = self.store.table.query(range, MAX_IN_THREAD).await?;
        let mut events: Vec<_> = items.iter().map(codec::event).collect::<Result<_>>()?;
        events.retain(|event| !event.undone && thread.iter().any(|owner| owner.owns(event)));
        Ok(events)
    }
}

pub struct Thread {
    /// Aliases and tombstones among them.
    pub opportunities: Vec<Opportunity>,
    /// It also has pointers to opportunities that an upgrade has moved, or was too long to be read whole.
    has_more_than_records: bool,
}
