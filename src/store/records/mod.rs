//! One project's records. Every item key comes from the project, so no id can reach outside it.
//!
//! All reads here are consistent, but for those of the indexes and of [`Records::eventually_consistent`].

mod activity;
mod addresses;
mod agenda;
mod archive;
mod briefing;
mod codec;
mod commit;
mod compression;
mod counter_names;
mod counters;
mod customers;
mod experiments;
mod filtered;
mod histories;
mod inbox;
mod links;
mod lists;
mod long_notes;
mod our_posts;
mod packing;
mod people;
mod playbook;
pub mod rebuild;
#[cfg(feature = "local")]
pub mod restore;
mod roots;
mod scan;
mod search;
mod staged;
mod standing;
mod texts;
mod threads;
mod watches;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

pub use self::agenda::Agenda;
pub use self::archive::{OpportunityPage, Stored, StoredLink};
pub use self::briefing::Background;
pub use self::commit::room_in;
pub use self::customers::Origin;
pub use self::filtered::StagePart;
pub use self::lists::{Listed, Timeline};
pub use self::search::{Hit, Search};
pub use self::staged::StagedRecords;
pub use self::threads::PostRecords;
use super::Store;
use super::gauge::Gauge;
use super::item::{self, Item};
use super::keys::{self, Key};
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::experiment::Experiment;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, ProjectId, WatchId, WorkspaceId};
use crate::domain::link::{Clicks, Link, LinkWithClicks};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::people::person::{People, Person};
use crate::domain::people::playbook::About;
use crate::domain::receipt::Receipt;
use crate::error::Result;

pub struct Records {
    store: Store,
    pub project: Project,
    /// A workspace's item that is read along with the first batch, which saves a request.
    workspace: Option<(Key, Arc<OnceLock<Option<Item>>>)>,
}

/// A record to read in a batch.
#[derive(Clone, Debug)]
pub enum Want {
    Catalog,
    Opportunity(OpportunityId),
    /// For a caller that shows no note. It saves the round trip that a long one takes.
    OpportunityWithoutNote(OpportunityId),
    Event(ActionId),
    /// An event of which it is known whether it is outcome-only, so that one item is read and not two.
    KnownEvent {
        id: ActionId,
        is_outcome_only: bool,
    },
    Receipt(String),
    Customer(String),
    Experiment(ExperimentId),
    Link(LinkCode),
    Clicks(LinkCode),
    Person(OpportunityId),
    Mark(OpportunityId),
    Watch(WatchId),
    Note(About),
    NoteHistory(About),
    /// By [`crate::domain::people::community::key`].
    CommunityClaims(String),
}

/// What one round trip brought. It is not a snapshot: a commit's conditions catch what changed meanwhile.
pub struct Batch {
    project: ProjectId,
    items: HashMap<Key, Item>,
}

impl Store {
    pub fn records(&self, project: Project) -> Records {
        Records { store: self.clone(), project, workspace: None }
    }
}

impl Records {
    /// The first batch will also read this workspace.
    pub fn with_workspace(self, workspace: &WorkspaceId) -> Self {
        Self { workspace: Some((keys::workspace(workspace), Arc::default())), ..self }
    }

    /// The same records for a heavy read: queries are measured, and on DynamoDB they are paced.
    pub fn gauged(&self) -> Self {
        let mut store = self.store.clone();
        store.table.gauge = Some(Arc::new(Gauge::start()));
        store.records(self.project.clone())
    }

    /// What has been queried through [`Records::gauged`].
    pub fn bytes_read(&self) -> usize {
        self.store.table.gauge.as_ref().map_or(0, |gauge| gauge.bytes())
    }

    /// The workspace that was given to [`Records::with_workspace`]. It is read now if no batch has brought it along.
    pub async fn workspace(&self) -> Result<Option<Workspace>> {
        self.read_batch(Vec::new()).await?;
        let item = self.workspace.as_ref().and_then(|(_, item)| item.get()?.clone());
        item.map(item::decode).transpose()
    }

    /// It asks nothing of the store if nothing is wanted.
    pub async fn get(&self, wants: Vec<Want>) -> Result<Batch> {
        if wants.is_empty() {
            return Ok(Batch { project: self.project.id.clone(), items: HashMap::new() });
        }
        self.read_batch(wants).await
    }

    async fn read_batch(&self, wants: Vec<Want>) -> Result<Batch> {
        let project = &self.project.id;
        let unread_workspace = self.workspace.as_ref().filter(|(_, item)| item.get().is_none());
        let mut wanted: Vec<_> = unread_workspace.iter().map(|(key, _)| key.clone()).collect();
        let mut with_notes = Vec::new();
        for want in wants {
            match want {
                Want::Catalog => wanted.push(keys::catalog(project)),
                Want::Opportunity(id) => with_notes.push(keys::opportunity(project, &id)),
                Want::OpportunityWithoutNote(id) => wanted.push(keys::opportunity(project, &id)),
                Want::Event(id) => wanted.extend(keys::event_by_id(project, &id)),
                Want::KnownEvent { id, is_outcome_only } => wanted.push(keys::event_in(project, &id, is_outcome_only)),
                Want::Receipt(id) => wanted.push(keys::receipt(project, &id)),
                Want::Customer(id) => wanted.push(keys::customer(project, &id)),
                Want::Experiment(id) => wanted.push(keys::experiment(project, &id)),
                Want::Link(code) => wanted.push(keys::link(&code)),
                Want::Person(id) => wanted.push(keys::person(project, &id)),
                Want::Mark(id) => wanted.push(keys::mark(project, &id)),
                Want::Watch(id) => wanted.push(keys::watch(project, &id)),
                Want::Note(about) => wanted.push(keys::note(project, &about.key())),
                Want::NoteHistory(about) => wanted.push(keys::note_history(project, &about.key())),
                Want::CommunityClaims(key) => wanted.push(keys::community_claims(project, &key)),
                Want::Clicks(code) => wanted.push(keys::tally(project, &code)),
            }
        }
        wanted.extend(with_notes.iter().cloned());
        let mut items = self.store.table.get(wanted).await?;
        if let Some((key, item)) = unread_workspace {
            item.get_or_init(|| items.remove(key));
        }
        self.follow_pointers(&mut items).await?;
        let edits = self.edits_with_notes_of(with_notes.iter().filter_map(|key| items.get(key)).collect()).await?;
        items.extend(edits);
        Ok(Batch { project: project.clone(), items })
    }

    /// Puts each moved opportunity in the place of the pointer that its id leads to.
    async fn follow_pointers(&self, items: &mut HashMap<Key, Item>) -> Result<()> {
        let target = |item: &Item| codec::moved_to(item).map(|id| keys::opportunity(&self.project.id, &id));
        let moved = self.store.table.get(items.values().filter_map(target).collect()).await?;
        items.retain(|_, item| match target(item) {
            Some(key) => moved.get(&key).map(|opportunity| item.clone_from(opportunity)).is_some(),
            None => true,
        });
        Ok(())
    }

    pub async fn catalog(&self) -> Result<Catalog> {
        self.get(vec![Want::Catalog]).await?.catalog()
    }

    pub async fn receipt(&self, id: &str) -> Result<Option<Receipt>> {
        self.get(vec![Want::Receipt(id.to_owned())]).await?.receipt(id)
    }

    /// The record itself, which may be an alias or a tombstone.
    pub async fn opportunity(&self, id: &OpportunityId) -> Result<Option<Opportunity>> {
        self.get(vec![Want::Opportunity(id.clone())]).await?.opportunity(id)
    }

    /// Those that exist, in the order given.
    pub async fn opportunities(&self, ids: Vec<OpportunityId>) -> Result<Vec<Opportunity>> {
        self.get(ids.iter().cloned().map(Want::Opportunity).collect()).await?.opportunities(&ids)
    }
}

impl Batch {
    fn record<Record: serde::de::DeserializeOwned>(&self, key: &Key) -> Result<Option<Record>> {
        self.items.get(key).cloned().map(item::decode).transpose()
    }

    pub fn catalog(&self) -> Result<Catalog> {
        Ok(self.record(&keys::catalog(&self.project))?.unwrap_or_default())
    }

    pub fn opportunity(&self, id: &OpportunityId) -> Result<Option<Opportunity>> {
        let Some(item) = self.items.get(&keys::opportunity(&self.project, id)) else { return Ok(None) };
        let mut opportunity = codec::opportunity(item)?;
        self.add_long_note(&mut opportunity)?;
        Ok(Some(opportunity))
    }

    /// Those that exist, in the order given.
    pub fn opportunities(&self, ids: &[OpportunityId]) -> Result<Vec<Opportunity>> {
        ids.iter().filter_map(|id| self.opportunity(id).transpose()).collect()
    }

    pub fn has_event(&self, id: &ActionId) -> bool {
        keys::event_by_id(&self.project, id).iter().any(|key| self.items.contains_key(key))
    }

    pub fn event(&self, id: &ActionId) -> Result<Option<Event>> {
        keys::event_by_id(&self.project, id).iter().find_map(|key| self.items.get(key)).map(codec::event).transpose()
    }

    /// One for each id, also where nothing is stored.
    pub fn people(&self, ids: &[OpportunityId]) -> Result<People> {
        let mut people = People::new();
        for id in ids {
            let stored = self.record(&keys::person(&self.project, id))?;
            people.insert(id.clone(), stored.unwrap_or_else(|| Person::unknown(id.clone())));
        }
        Ok(people)
    }

    pub fn receipt(&self, id: &str) -> Result<Option<Receipt>> {
        self.record(&keys::receipt(&self.project, id))
    }

    pub fn experiment(&self, id: &ExperimentId) -> Result<Option<Experiment>> {
        self.record(&keys::experiment(&self.project, id))
    }

    /// Links alone are keyed outside the project, so their owner is checked here.
    pub fn link_or_tombstone(&self, code: &LinkCode) -> Result<Option<Link>> {
        Ok(self.record::<Link>(&keys::link(code))?.filter(|link| link.project == self.project))
    }

    pub fn link(&self, code: &LinkCode) -> Result<Option<Link>> {
        Ok(self.link_or_tombstone(code)?.filter(|link| !link.is_forgotten()))
    }

    pub fn clicks(&self, code: &LinkCode) -> Clicks {
        let tally = self.items.get(&keys::tally(&self.project, code)).and_then(codec::tally);
        tally.map(|tally| tally.clicks).unwrap_or_default()
    }

    pub fn link_with_clicks(&self, code: &LinkCode) -> Result<Option<LinkWithClicks>> {
        Ok(self.link(code)?.map(|link| LinkWithClicks { link, clicks: self.clicks(code) }))
    }
}
