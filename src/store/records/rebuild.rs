//! What a rebuild writes. `src/upgrade/` decides what the records should be, and this makes the items so.
//!
//! No call is served meanwhile, so the writes need no conditions of their own. Each step is one transaction together
//! with the project's checkpoint, on condition of that checkpoint's version. So a step happens once, whoever races
//! for it, and a killed rebuild goes on from where it was.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::commit::copy_credit;
use super::{Records, Stored, StoredLink, codec, counters};
use crate::domain::access::workspace::Workspace;
use crate::domain::figures::Figures;
use crate::domain::figures::catalog::Catalog;
use crate::domain::format::{FORMAT, version1};
use crate::domain::ids::{ActionId, LinkCode, OpportunityId, ProjectId};
use crate::domain::link::{Clicks, Link, Uses};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::people::person::Person;
use crate::domain::receipt::Receipt;
use crate::domain::text::excerpt;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, IdRange, Key, Lane};
use crate::store::schema::{AGENDA, TIMELINE};
use crate::store::update::Update;
use crate::store::workspaces;
use crate::store::write::{BULK_TRANSACTION_BYTES, MAX_TRANSACTION_ITEMS, Write};

/// How far a rebuild has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub version: u32,
    pub phase: usize,
    /// The id of the last record that this phase is done with.
    pub after: String,
}

/// Writes that bring some items to what they should be, and what the records in them add to the counters.
#[derive(Default)]
pub struct Mends {
    writes: Vec<Write>,
    bytes: usize,
    /// A sentence for each thing that was not as it should be.
    pub differences: Vec<String>,
    pub figures: Figures,
    /// What the events among them add to their links' counts.
    pub link_uses: BTreeMap<LinkCode, Uses>,
}

impl Mends {
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.figures.is_empty() && self.link_uses.is_empty()
    }

    /// Whether both surely fit in one transaction, beside the checkpoint and the catalog.
    pub fn has_room_for(&self, more: &Mends) -> bool {
        let mut figures = self.figures.clone();
        figures += more.figures.clone();
        let links: BTreeSet<_> = self.link_uses.keys().chain(more.link_uses.keys()).collect();
        let items = self.writes.len() + more.writes.len() + links.len() + counters::most_items(&figures) + 2;
        items <= MAX_TRANSACTION_ITEMS && self.bytes + more.bytes <= BULK_TRANSACTION_BYTES
    }

    /// For a check, which only needs to know what would be written.
    pub fn discard_writes(&mut self) {
        self.writes.clear();
    }

    pub fn extend(&mut self, more: Mends) {
        self.writes.extend(more.writes);
        self.bytes += more.bytes;
        self.differences.extend(more.differences);
        self.figures += more.figures;
        for (code, uses) in more.link_uses {
            self.link_uses.entry(code).or_default().add(uses);
        }
    }

    pub fn opportunity(&mut self, project: &ProjectId, stored: &Stored<Opportunity>, new: &Opportunity) -> Result<()> {
        // A note that an action has left out of the item need not come back, even if there is room for it by now.
        let stays_out = codec::lacks_note(&stored.item) && stored.record.state.note_edit == new.state.note_edit;
        let item = match stays_out {
            true => codec::opportunity_item(project, &new.without_note())?,
            false => codec::opportunity_item(project, new)?,
        };
        let old_key = Key::of(&stored.item);
        if old_key != Key::of(&item) {
            let pointer = codec::pointer_item(project, new);
            let is_replaced = pointer.as_ref().is_some_and(|pointer| Key::of(pointer) == old_key);
            self.writes.extend((!is_replaced).then_some(Write::Delete(old_key, None)));
            self.writes.extend(pointer.map(Write::Replace));
        }
        self.replace(&new.id.0, &stored.item, item);
        Ok(())
    }

    pub fn event(&mut self, project: &ProjectId, stored: &Stored<Event>, new: &Event) -> Result<()> {
        let item = codec::event_item(project, new)?;
        if Key::of(&stored.item) != Key::of(&item) {
            self.writes.push(Write::Delete(Key::of(&stored.item), None));
        }
        self.replace(&new.id.0, &stored.item, item);
        Ok(())
    }

    /// For an event that is new, or whose item is known to differ.
    pub fn put_event(&mut self, project: &ProjectId, event: &Event) -> Result<()> {
        self.put(codec::event_item(project, event)?);
        Ok(())
    }

    pub fn delete_event(&mut self, stored: &Stored<Event>) {
        self.writes.push(Write::Delete(Key::of(&stored.item), None));
    }

    pub fn reference(&mut self, project: &ProjectId, published: &OpportunityId, action: &ActionId) {
        self.differences.push(format!("{action}: nothing leads to it from its URL"));
        self.put(item::bare(&keys::reference(project, published, action)));
    }

    pub fn put_receipt(&mut self, project: &ProjectId, mut receipt: Receipt) -> Result<()> {
        receipt.version = 1;
        self.put(codec::receipt_item(project, &receipt)?);
        Ok(())
    }

    pub fn delete_receipt(&mut self, project: &ProjectId, receipt: &Receipt) {
        self.writes.push(Write::Delete(keys::receipt(project, &receipt.id), None));
    }

    /// For a person whose item is known to differ. They may have more posts than one step can hold.
    pub fn person(project: &ProjectId, person: &Person) -> Result<Vec<Mends>> {
        let of_item = |item| {
            let mut mends = Mends::default();
            mends.put(item);
            mends
        };
        let mut own = of_item(codec::person_item(project, &Person { version: person.version + 1, ..person.clone() })?);
        own.differences.push(format!("person {}: their list of posts, or their do-not-contact, is wrong", person.id));
        Ok([own].into_iter().chain(codec::further_post_items(project, person).into_iter().map(of_item)).collect())
    }

    /// The tally is updated in place, since clicks go on being counted during a rebuild.
    pub fn link(&mut self, stored: &StoredLink, new: &Link) -> Result<()> {
        self.replace(&format!("link {}", new.code), &stored.link.item, codec::link_item(new)?);
        let credit = codec::tally(&stored.tally).map(|tally| tally.credit);
        let is_version1 = item::format(&stored.link.item) == 1;
        if credit == (!new.is_forgotten()).then(|| new.credit()) && !is_version1 {
            return Ok(());
        }
        self.differences.push(format!("link {}: its clicks are credited elsewhere than the link is", new.code));
        if new.is_forgotten() {
            self.put(codec::tally_item(new, &Clicks::default()));
        } else if is_version1 {
            self.writes.push(Write::Update(with_version1_clicks(copy_credit(new), stored)));
        } else {
            self.writes.push(Write::Update(copy_credit(new)));
        }
        Ok(())
    }

    fn replace(&mut self, name: &str, old: &Item, new: Item) {
        if *old != new {
            self.differences.extend(differences(name, old, &new));
            self.put(new);
        }
    }

    fn put(&mut self, item: Item) {
        self.bytes += item::size(&item);
        self.writes.push(Write::Replace(item));
    }
}

/// Version 1 kept counters in the tally, under names with a dot in them.
fn with_version1_clicks(mut update: Update, stored: &StoredLink) -> Update {
    let old_counters: Vec<_> = stored.tally.keys().filter(|name| name.contains('.')).collect();
    let booked = old_counters.iter().map(|name| (*name, item::amount(&stored.tally, name).to_string())).collect();
    let rerouted = codec::readable(&stored.link.item).shift_remove("rerouted").unwrap_or_default();
    for (experiment, clicks) in version1::clicks_in_experiments(&booked, &rerouted) {
        update = update.add(&experiment, clicks.as_u64().unwrap_or_default());
    }
    old_counters.into_iter().fold(update, |update, name| update.remove(&[name]))
}

fn differences(name: &str, old: &Item, new: &Item) -> Vec<String> {
    if item::format(old) != FORMAT {
        return vec![format!("{name}: it is stored in format version {}", item::format(old))];
    }
    let [old, new] = [old, new].map(codec::readable);
    let shown = |value: Option<&Value>| value.map_or("absent".into(), |value| excerpt(&value.to_string(), 80));
    let fields: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let differing = fields.into_iter().filter(|field| old.get(*field) != new.get(*field));
    let sentence = |field: &String| {
        let what = match field.as_str() {
            field if field == AGENDA.sort => "its entry in the agenda index",
            field if field == TIMELINE.sort || field == TIMELINE.partition => "its entry in the timeline index",
            field => field,
        };
        format!("{name}: {what} is {}, and should be {}", shown(old.get(field)), shown(new.get(field)))
    };
    differing.map(sentence).collect()
}

impl Records {
    /// `None` unless the project is being rebuilt.
    pub async fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        self.store.table.record(keys::checkpoint(&self.project.id)).await
    }

    /// Saves `workspace`, which marks the project, and makes the first checkpoint. False if the workspace has changed.
    pub async fn begin_rebuild(&self, workspace: &Workspace) -> Result<bool> {
        let first = self.checkpoint_write(&Checkpoint::default())?;
        self.store.transact_patiently(vec![workspaces::put(workspace)?, first]).await
    }

    /// Saves `workspace`, which lifts the mark, and removes the checkpoint. False if either has changed.
    pub async fn end_rebuild(&self, workspace: &Workspace, last: &Checkpoint) -> Result<bool> {
        let removal = Write::Delete(keys::checkpoint(&self.project.id), Some(last.version));
        self.store.transact_patiently(vec![workspaces::put(workspace)?, removal]).await
    }

    /// The deletion of some of the items that hold counters. It is empty once none is left.
    pub async fn counter_deletions(&self) -> Result<Mends> {
        const AT_ONCE: usize = 80;
        let project = &self.project.id;
        let mut keys = Vec::new();
        for range in [keys::all_counters(project), keys::all_progress(project), keys::shares(project, None)] {
            keys.extend(self.store.table.query(range, AT_ONCE).await?.iter().map(Key::of));
        }
        if keys.is_empty() {
            let experiments = self.store.table.query_all(keys::experiments(project, &IdRange::default())).await?;
            keys.extend(experiments.iter().map(Key::of).filter(keys::is_version1_progress));
        }
        let writes = keys.into_iter().take(AT_ONCE).map(|key| Write::Delete(key, None)).collect();
        Ok(Mends { writes, ..Mends::default() })
    }

    /// A tally for each link that lacks one, as after a restore that holds half of the call that made it. Such a link
    /// redirects, and only the timeline leads to it.
    pub async fn missing_tallies(&self) -> Result<Vec<Mends>> {
        let project = &self.project.id;
        let code_of = |item: &Item| LinkCode(keys::id_in(&Key::of(item)));
        let listed = self.store.table.query_all(keys::timeline(project, Lane::Links)).await?;
        let tallies = self.store.table.query_all(keys::tallies(project)).await?;
        let with_tally: BTreeSet<_> = tallies.iter().map(code_of).collect();
        let lacking = listed.iter().map(code_of).filter(|code| !with_tally.contains(code)).collect();
        let mend = |link: Link| {
            let mut mends = Mends::default();
            mends.differences.push(format!("link {}: the item that counts its clicks is missing", link.code));
            mends.put(codec::tally_item(&link, &Clicks::default()));
            mends
        };
        Ok(self.links(lacking).await?.into_values().map(mend).collect())
    }

    /// Commits one step, and brings the versions of `checkpoint` and `catalog` up to date. `stored_catalog` is the
    /// catalog as the table has it. False if another rebuild took this step first.
    pub async fn commit_step(
        &self,
        mends: Mends,
        checkpoint: &mut Checkpoint,
        catalog: &mut Catalog,
        stored_catalog: &Catalog,
    ) -> Result<bool> {
        let mut writes = mends.writes;
        writes.push(self.checkpoint_write(checkpoint)?);
        writes.extend(self.counter_writes(&mends.figures, catalog, 0).await?);
        for (code, uses) in mends.link_uses {
            let counts = item::fields(&uses)?;
            let add = |update: Update, name: &String| update.add(name, item::amount(&counts, name));
            writes.push(Write::Update(counts.keys().fold(Update::existing(keys::link(&code)), add)));
        }
        // Version 1's catalog holds names that may be forgotten text, so it is written anew even if it reads the same.
        if catalog != stored_catalog || (catalog.version > 0 && checkpoint.version == 1) {
            catalog.version += 1;
            writes.push(Write::Replace(codec::catalog_item(&self.project.id, catalog)?));
        }
        checkpoint.version += 1;
        self.store.transact_patiently(writes).await
    }

    fn checkpoint_write(&self, checkpoint: &Checkpoint) -> Result<Write> {
        Ok(Write::Put(item::encode(&keys::checkpoint(&self.project.id), checkpoint, Vec::new())?))
    }
}
