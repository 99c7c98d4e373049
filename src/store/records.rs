//! Consistent reads within one project. Every key comes from the project, so no id can reach outside it.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use futures_util::future::{try_join, try_join_all};
use serde::de::DeserializeOwned;

use super::Store;
use super::item::{self, Item};
use super::keys::{self, Key};
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::figures::Figures;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, LinkCode, OpportunityId, ProjectId, WorkspaceId};
use crate::domain::link::{Link, Tracked};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::history::History;
use crate::domain::receipt::Receipt;
use crate::error::{Error, Result};

/// Well above the longest chain of merges.
const MAX_HOPS: usize = 64;

pub struct Records {
    pub(super) store: Store,
    pub project: Project,
    /// The workspace's item rides along with the first batch, which saves a request.
    rider: Option<(Key, OnceLock<Option<Item>>)>,
}

#[derive(Clone, Debug)]
pub enum Want {
    Catalog,
    Totals,
    Opportunity(OpportunityId),
    Event(ActionId),
    Receipt(String),
    Link(LinkCode),
}

/// What one round trip brought. It is not a snapshot: a commit's conditions catch what changed meanwhile.
pub struct Batch {
    project: ProjectId,
    items: HashMap<Key, Item>,
}

impl Store {
    pub fn records(&self, project: Project) -> Records {
        Records { store: self.clone(), project, rider: None }
    }
}

impl Records {
    pub fn bringing(self, workspace: &WorkspaceId) -> Self {
        Self { rider: Some((keys::workspace(workspace), OnceLock::new())), ..self }
    }

    /// The workspace given to [`Records::bringing`]; read now if no batch has brought it.
    pub async fn brought(&self) -> Result<Option<Workspace>> {
        self.get(Vec::new()).await?;
        self.rider.as_ref().and_then(|(_, item)| item.get()?.clone()).map(item::decode).transpose()
    }

    pub async fn get(&self, wants: Vec<Want>) -> Result<Batch> {
        let project = &self.project.id;
        let rider = self.rider.as_ref().filter(|(_, item)| item.get().is_none());
        let mut wanted: Vec<_> = rider.iter().map(|(key, _)| key.clone()).collect();
        for want in wants {
            match want {
                Want::Catalog => wanted.push(keys::catalog(project)),
                Want::Totals => wanted.extend(keys::all_counters(project)),
                Want::Opportunity(id) => wanted.push(keys::opportunity(project, &id)),
                Want::Event(id) => wanted.push(keys::event(project, &id)),
                Want::Receipt(id) => wanted.push(keys::receipt(project, &id)),
                Want::Link(code) => wanted.extend([keys::link(&code), keys::clicks(project, &code)]),
            }
        }
        let mut items = self.store.table.get(wanted).await?;
        if let Some((key, item)) = rider {
            item.get_or_init(|| items.remove(key));
        }
        Ok(Batch { project: project.clone(), items })
    }

    /// The item itself, which may be an alias or a tombstone.
    pub async fn opportunity(&self, id: &OpportunityId) -> Result<Option<Opportunity>> {
        self.get(vec![Want::Opportunity(id.clone())]).await?.opportunity(id)
    }

    /// Those that exist, in the order given.
    pub async fn opportunities(&self, ids: Vec<OpportunityId>) -> Result<Vec<Opportunity>> {
        let batch = self.get(ids.iter().cloned().map(Want::Opportunity).collect()).await?;
        ids.iter().filter_map(|id| batch.opportunity(id).transpose()).collect()
    }

    /// Follows merges to the opportunity that `found` counts in. That may be a tombstone.
    pub async fn root(&self, found: Option<Opportunity>) -> Result<Option<Opportunity>> {
        let Some(mut current) = found else { return Ok(None) };
        let start = current.id.clone();
        for _ in 0..MAX_HOPS {
            let next = match &current.merged_into {
                Some(next) => next,
                None if current.family().any(|id| *id == start) => return Ok(Some(current)),
                // They were parted, or forgotten, between two of these reads.
                None => &start,
            };
            let Some(next) = self.opportunity(next).await? else { return Ok(None) };
            current = next;
        }
        Err(Error::conflict())
    }

    pub async fn root_of(&self, id: &OpportunityId) -> Result<Option<Opportunity>> {
        self.root(self.opportunity(id).await?).await
    }

    /// The items of one thread, aliases and tombstones among them.
    pub async fn thread(&self, id: &OpportunityId, limit: usize) -> Result<Vec<Opportunity>> {
        let range = keys::opportunities(&self.project.id, id.thread_prefix());
        self.store.table.query(range, limit).await?.into_iter().map(item::decode).collect()
    }

    /// The actions recorded on this very id, newest first.
    pub async fn actions(&self, id: &OpportunityId, before: Option<&ActionId>, limit: usize) -> Result<Vec<Event>> {
        let mut range = keys::events(&self.project.id, &id.action_prefix()).descending();
        if let Some(before) = before {
            range = range.before(&keys::event(&self.project.id, before).sk);
        }
        self.store.table.query(range, limit).await?.into_iter().map(item::decode).collect()
    }

    /// Read after the roots were, so that it is whole for as long as their versions hold.
    pub async fn history(&self, roots: &[&Opportunity]) -> Result<History> {
        let members = roots.iter().flat_map(|root| root.state.members.keys().cloned()).collect();
        let family: Vec<_> = roots.iter().flat_map(|root| root.family()).collect();
        let events = try_join_all(family.into_iter().map(|id| self.event_items(id)).collect::<Vec<_>>());
        let (members, events) = try_join(self.opportunities(members), events).await?;
        let events: Vec<Event> = events.into_iter().flatten().map(item::decode).collect::<Result<_>>()?;
        Ok(History::new(members.into_iter().chain(roots.iter().copied().cloned()), events))
    }

    async fn event_items(&self, id: &OpportunityId) -> Result<Vec<Item>> {
        self.store.table.query_all(keys::events(&self.project.id, &id.event_prefix())).await
    }

    /// Deletes the events that a tombstone wrote off.
    pub async fn delete_erased_events(&self, opportunity: &Opportunity) -> Result<()> {
        let is_erased = |key: &Key| {
            ActionId(keys::id_in(key)).position().is_some_and(|(_, number)| number <= opportunity.erased_through())
        };
        let erased = self.event_items(&opportunity.id).await?.iter().map(Key::of).filter(is_erased).collect();
        self.store.table.delete_all(erased).await
    }

    pub async fn links(&self, codes: Vec<LinkCode>) -> Result<BTreeMap<LinkCode, Tracked>> {
        let batch = self.get(codes.iter().cloned().map(Want::Link).collect()).await?;
        let found = codes.into_iter().filter_map(|code| Some(batch.link(&code).transpose()?.map(|link| (code, link))));
        found.collect()
    }
}

impl Batch {
    fn record<Record: DeserializeOwned>(&self, key: &Key) -> Result<Option<Record>> {
        self.items.get(key).cloned().map(item::decode).transpose()
    }

    pub fn catalog(&self) -> Result<Catalog> {
        Ok(self.record(&keys::catalog(&self.project))?.unwrap_or_default())
    }

    pub fn totals(&self) -> Figures {
        let mut totals = Figures::default();
        for item in keys::all_counters(&self.project).filter_map(|key| self.items.get(&key)) {
            totals += item::figures(item);
        }
        totals
    }

    pub fn opportunity(&self, id: &OpportunityId) -> Result<Option<Opportunity>> {
        self.record(&keys::opportunity(&self.project, id))
    }

    pub fn event(&self, id: &ActionId) -> Result<Option<Event>> {
        self.record(&keys::event(&self.project, id))
    }

    pub fn receipt(&self, id: &str) -> Result<Option<Receipt>> {
        self.record(&keys::receipt(&self.project, id))
    }

    /// Links alone are keyed outside the project, so their owner is checked here.
    pub fn link(&self, code: &LinkCode) -> Result<Option<Tracked>> {
        let link = self.record::<Link>(&keys::link(code))?.filter(|link| link.project == self.project);
        let clicks = self.items.get(&keys::clicks(&self.project, code)).map(item::clicks).unwrap_or_default();
        Ok(link.map(|link| Tracked { link, clicks }))
    }
}
