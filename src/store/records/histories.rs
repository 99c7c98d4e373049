//! Reading the events of one opportunity.

use std::collections::BTreeSet;

use futures_util::future::{try_join, try_join_all, try_join3};

use super::{Records, Want, codec};
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::history::History;
use crate::domain::opportunity::revision::{LoadedEvent, LoadedHistory};
use crate::domain::opportunity::{LatestOutcome, Opportunity};
use crate::error::{Error, Result};
use crate::store::keys::{self, Range};

/// Events are decoded a page at a time, since an item takes several times the memory of its event.
const PAGE: usize = 500;

impl Records {
    /// The actions recorded on this very id, the newest first.
    pub async fn actions(&self, id: &OpportunityId, before: Option<&ActionId>, limit: usize) -> Result<Vec<Event>> {
        let read = |is_outcome_only| self.newest_events(id.action_prefix(), is_outcome_only, before, limit);
        let (mut actions, outcomes) = try_join(read(false), read(true)).await?;
        actions.extend(outcomes);
        actions.sort_by(|a, b| b.id.cmp(&a.id));
        actions.truncate(limit);
        Ok(actions)
    }

    /// The edits and merges recorded on this very id, the newest first.
    pub async fn edits(&self, id: &OpportunityId, limit: usize) -> Result<Vec<Event>> {
        self.newest_events(id.edit_prefix(), false, None, limit).await
    }

    async fn newest_events(
        &self,
        id_prefix: String,
        is_outcome_only: bool,
        before: Option<&ActionId>,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let project = &self.project.id;
        let mut range = keys::events(project, &id_prefix, is_outcome_only).descending();
        if let Some(before) = before {
            range = range.before(&keys::event_in(project, before, is_outcome_only).sk);
        }
        self.store.table.query(range, limit).await?.iter().map(codec::event).collect()
    }

    /// Gives each event in `range` to `take`, in the order of their ids.
    pub(super) async fn each_event(&self, mut range: Range, mut take: impl FnMut(Event)) -> Result<()> {
        loop {
            let items = self.store.table.query(range.clone(), PAGE).await?;
            for item in &items {
                take(codec::event(item)?);
            }
            match items.last().filter(|_| items.len() == PAGE) {
                Some(last) => range = range.after(&keys::Key::of(last).sk),
                None => return Ok(()),
            }
            tokio::task::yield_now().await;
        }
    }

    async fn shaping_events(&self, id: &OpportunityId) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        self.each_event(keys::events(&self.project.id, &id.event_prefix(), false), |event| events.push(event)).await?;
        Ok(events)
    }

    /// Reads all that it takes to fold `roots` again. It answers `conflict` if the events don't add up to their states:
    /// a call has changed them since, or a query saw only half of a transaction.
    pub async fn history(&self, roots: &[&Opportunity]) -> Result<LoadedHistory> {
        let aliases = roots.iter().flat_map(|root| root.state.members.keys().cloned()).collect();
        let events: Vec<_> = roots.iter().flat_map(|root| root.family()).map(|id| self.shaping_events(id)).collect();
        let joined: BTreeSet<_> = roots.iter().flat_map(|root| root.state.experiments.keys().cloned()).collect();
        let (mut family, events, experiments) =
            try_join3(self.opportunities(aliases), try_join_all(events), self.experiments(&joined)).await?;
        family.extend(roots.iter().copied().cloned());

        let latest_id = |member: &Opportunity| Some(member.id.action(member.latest_outcome?.number));
        let latest_ids: Vec<_> = family.iter().filter_map(latest_id).collect();
        let want = |id: &ActionId| Want::KnownEvent { id: id.clone(), is_outcome_only: true };
        let batch = self.get(latest_ids.iter().map(want).collect()).await?;
        let mut history = History::new(family, events.into_iter().flatten());
        for id in &latest_ids {
            history.insert(batch.event(id)?.filter(|event| !event.undone).ok_or_else(Error::conflict)?);
        }
        if !roots.iter().all(|root| history.is_whole_for(root)) {
            return Err(Error::conflict());
        }
        Ok(LoadedHistory { history, experiments })
    }

    /// An event, with all that undoing, correcting or erasing it can touch.
    pub async fn loaded_event(&self, id: &ActionId) -> Result<LoadedEvent> {
        let mut wants = vec![Want::Catalog, Want::Event(id.clone())];
        wants.extend(id.opportunity().map(Want::Opportunity));
        let batch = self.get(wants).await?;
        let event = batch.event(id)?.ok_or_else(Error::action_not_found)?;
        if let Body::Moved { to } = &event.body {
            return Box::pin(self.loaded_event(to)).await;
        }
        let link = self.links(event.link().into_iter().cloned().collect());
        let Some((owner, number)) = id.position() else {
            let link = link.await?.into_values().next();
            return Ok(LoadedEvent { catalog: batch.catalog()?, event, root: None, history: Default::default(), link });
        };
        // The batch may have seen the event, and not yet the opportunity that was written with it.
        let owner = batch.opportunity(&owner)?.filter(|owner| owner.version >= number).ok_or_else(Error::conflict)?;
        if !owner.holds(number) {
            return Err(Error::action_not_found());
        }
        let is_latest_outcome = owner.latest_outcome.is_some_and(|latest| latest.number == number);
        let root = self.root(Some(owner.clone())).await?;
        let root = root.filter(|root| !root.is_forgotten()).ok_or_else(Error::action_not_found)?;
        let (mut history, links) = try_join(self.history(&[&root]), link).await?;
        if is_latest_outcome && let Some(runner_up) = self.latest_outcome_but(&owner, number).await? {
            history.history.insert(runner_up);
        }
        Ok(LoadedEvent {
            catalog: batch.catalog()?,
            event,
            root: Some(root),
            history,
            link: links.into_values().next(),
        })
    }

    /// The outcome-only action on `owner` that occurred last, leaving out the one with the number `except`.
    async fn latest_outcome_but(&self, owner: &Opportunity, except: u32) -> Result<Option<Event>> {
        let mut best: Option<(LatestOutcome, Event)> = None;
        let mut before = None;
        for limit in std::iter::once(5).chain(std::iter::repeat(PAGE)) {
            let page = self.newest_events(owner.id.action_prefix(), true, before.as_ref(), limit).await?;
            let is_last_page = page.len() < limit;
            for event in page {
                // None is dated after it was recorded, so nothing older can have occurred later than the best.
                if best.as_ref().is_some_and(|(best, _)| event.at <= best.occurred_at) {
                    return Ok(best.map(|(_, event)| event));
                }
                before = Some(event.id.clone());
                let candidate = LatestOutcome::of(&event).filter(|it| it.number != except && owner.holds(it.number));
                if let Some(candidate) = candidate
                    && best.as_ref().is_none_or(|(best, _)| candidate > *best)
                {
                    best = Some((candidate, event));
                }
            }
            if is_last_page {
                break;
            }
        }
        Ok(best.map(|(_, event)| event))
    }

    /// A page of the events that `forget` has written off under this id. It is empty once all are deleted.
    pub async fn erased_events(&self, opportunity: &Opportunity) -> Result<Vec<Event>> {
        let Some(erased) = &opportunity.erased else { return Ok(Vec::new()) };
        let project = &self.project.id;
        let id = &opportunity.id;
        let after_last = erased.through + 1;
        let actions = |is_outcome_only| {
            let end = keys::event_in(project, &id.action(after_last), is_outcome_only);
            keys::events(project, &id.action_prefix(), is_outcome_only).before(&end.sk)
        };
        let edits_end = keys::event_in(project, &id.edit(after_last), false);
        let edits = keys::events(project, &id.edit_prefix(), false).before(&edits_end.sk);
        let pages =
            try_join_all([actions(false), actions(true), edits].map(|range| self.store.table.query(range, PAGE)));
        pages.await?.iter().flatten().map(codec::event).collect()
    }
}
