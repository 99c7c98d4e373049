//! Which item each counter is added to, and reading them back.
//!
//! A counter's value is its sum over all the items that hold it, so it never matters for the figures where one
//! amount went. Placement only decides what a write costs, and whether a change fits in a transaction.

use std::collections::{BTreeMap, BTreeSet};

use super::counter_names::{self, attribute};
use super::{Records, codec};
use crate::domain::amount::Amount;
use crate::domain::digest::digest;
use crate::domain::figures::catalog::Catalog;
use crate::domain::figures::channels::{is_built_in, is_website};
use crate::domain::figures::{Counter, Figures};
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key, SHARDS};
use crate::store::retry::Attempt;
use crate::store::update::Update;
use crate::store::write::Write;

/// The shared items are written by most calls, so they take only so many user-given names, and only short ones.
const MAX_SHARED_NAMES: usize = 32;
const MAX_SHARED_NAME_BYTES: usize = 40;
/// A change that moves more experiments than this adds to one item for all of them, and not to one for each.
const MAX_SEPARATE_EXPERIMENTS: usize = 6;
/// An update's expression is at most 4 KB.
pub(super) const MAX_COUNTERS_IN_UPDATE: usize = 250;
/// How many names with an item of their own a briefing reads. Any more are counted as `other`.
const MAX_NAMES_READ: usize = 500;

/// The user-given name in a counter, if it has one, and whether that is a website.
fn name_in(counter: &Counter) -> Option<(String, bool)> {
    match counter {
        Counter::Reached(channel, _) | Counter::ChannelOutcomes(channel) if !is_built_in(channel) => {
            Some((channel.clone(), is_website(channel)))
        }
        Counter::OutcomeCount(name, _) | Counter::OutcomeValue(name, _) => {
            Some((counter_names::outcome_text(name), false))
        }
        _ => None,
    }
}

fn name_digest(name: &str) -> String {
    digest(&[name], 10)
}

/// The most items that adding `figures` can take.
pub(super) fn most_items(figures: &Figures) -> usize {
    let mut names = BTreeSet::new();
    let mut shares: BTreeMap<_, usize> = BTreeMap::new();
    let mut count = 0;
    for (counter, _) in figures.iter() {
        match counter {
            Counter::Share(share, _) => *shares.entry(share).or_default() += 1,
            Counter::Progress(_) => {}
            _ => count += 2,
        }
        names.extend(name_in(counter));
    }
    let share_items: usize = shares.values().map(|counters| counters.div_ceil(MAX_COUNTERS_IN_UPDATE)).sum();
    1 + count / MAX_COUNTERS_IN_UPDATE + names.len() + share_items + MAX_SEPARATE_EXPERIMENTS
}

impl Records {
    /// The writes that add `figures`. A name that gets a place in the shared items is noted in `catalog`.
    pub(super) async fn counter_writes(
        &self,
        figures: &Figures,
        catalog: &mut Catalog,
        shard: u8,
    ) -> Result<Vec<Write>> {
        let project = &self.project.id;
        let shared = keys::counters(project, shard);
        let experiments = figures.iter().filter(|(counter, _)| matches!(counter, Counter::Progress(_))).count();
        let mut items: BTreeMap<Key, Figures> = BTreeMap::new();
        let mut add = |key: Key, counter: Counter, amount: Amount| items.entry(key).or_default().add(counter, amount);
        for (counter, amount) in figures.iter() {
            let key = match (counter, name_in(counter)) {
                (Counter::Progress(_), _) if experiments > MAX_SEPARATE_EXPERIMENTS => keys::wide_progress(project),
                (Counter::Progress(experiment), _) => keys::progress(project, experiment, shard),
                (Counter::Share(share, _), _) => keys::share(project, share),
                (_, Some((name, is_website))) if !take_shared_place(&name, catalog) => {
                    // So that the figures still add up for a reader that does not get as far as this name's item.
                    add(shared.clone(), counter.unnamed(), amount);
                    keys::named_counters(project, &name_digest(&name), is_website)
                }
                _ => shared.clone(),
            };
            add(key, counter.clone(), amount);
        }
        let mut writes = Vec::new();
        if let Some(wide) = items.remove(&keys::wide_progress(project)) {
            writes.push(self.wide_write(wide).await?);
        }
        for (key, figures) in items {
            let counters: Vec<_> = figures.iter().collect();
            for (part, counters) in counters.chunks(MAX_COUNTERS_IN_UPDATE).enumerate() {
                let mut update = Update::upsert(keys::continued(&key, part));
                if keys::holds_one_name(&key) {
                    // The version lets the item be deleted safely once its name is out of use.
                    update = update.add("version", 1);
                }
                for (counter, amount) in counters {
                    update = update.add(&attribute(counter), *amount);
                }
                writes.push(Write::Update(update));
            }
        }
        Ok(writes)
    }

    /// The item is read and put back, since an update could not name thousands of experiments.
    async fn wide_write(&self, mut progress: Figures) -> Result<Write> {
        let key = keys::wide_progress(&self.project.id);
        let stored = self.store.table.get_one(key.clone()).await?.unwrap_or_default();
        progress += counter_names::figures([&stored]);
        let mut new = item::bare(&key);
        new.insert("version".into(), item::number(item::version(&stored)));
        new.extend(progress.iter().map(|(counter, amount)| (attribute(counter), item::number(amount))));
        Ok(Write::Put(new))
    }

    /// The funnel, the channels and the outcomes.
    pub async fn totals(&self) -> Result<Figures> {
        let limit = usize::from(SHARDS) + MAX_NAMES_READ;
        let items = self.store.table.query(keys::all_counters(&self.project.id), limit).await?;
        Ok(project_totals(&items))
    }

    /// Every counter of the project, whatever their number.
    pub async fn all_figures(&self) -> Result<Figures> {
        let project = &self.project.id;
        let mut figures = project_totals(&self.store.table.query_all(keys::all_counters(project)).await?);
        for range in [keys::all_progress(project), keys::shares(project, None)] {
            figures += counter_names::figures(&self.store.table.query_all(range).await?);
        }
        Ok(figures)
    }

    /// Removes the names that nothing counts under any more: they may be text that was to be forgotten.
    ///
    /// Each removal is conditional on the amount that was read. A call that uses the name meanwhile either makes
    /// that fail, or comes later and writes the name again.
    pub async fn drop_unused_names(&self) -> Result<()> {
        loop {
            let attempt = |()| async {
                let writes = self.unused_name_removals().await?;
                let is_done = writes.is_empty();
                if is_done || self.store.transact_patiently(writes).await? {
                    return Ok(Attempt::Done(is_done));
                }
                Ok(Attempt::again("busy counters"))
            };
            if self.store.retry((), attempt).await? {
                return Ok(());
            }
        }
    }

    /// Removes as many names as fit in one transaction. A name goes from all shards at once, since only their sum is
    /// zero.
    async fn unused_name_removals(&self) -> Result<Vec<Write>> {
        const NAMES_AT_ONCE: usize = 12;
        let mut catalog = self.catalog().await?;
        let items = self.store.table.query_all(keys::all_counters(&self.project.id)).await?;
        let totals = counter_names::figures(&items);
        let used: BTreeSet<_> = totals.iter().filter_map(|(counter, _)| name_in(counter)).collect();
        let mut unused: BTreeMap<String, Vec<(&Item, &String)>> = BTreeMap::new();
        for item in &items {
            for attribute in item.keys() {
                let name = counter_names::counter(&Key::of(item), attribute).as_ref().and_then(name_in);
                if let Some((name, _)) = name.filter(|name| !name.0.is_empty() && !used.contains(name)) {
                    unused.entry(name).or_default().push((item, attribute));
                }
            }
        }
        let mut removals: BTreeMap<Key, Write> = BTreeMap::new();
        let names_before = catalog.shared_names.len();
        for (name, places) in unused.into_iter().take(NAMES_AT_ONCE) {
            catalog.shared_names.remove(&name_digest(&name));
            for (item, attribute) in places {
                let key = Key::of(item);
                let earlier = removals.remove(&key);
                removals.insert(key, removal(earlier, item, attribute));
            }
        }
        let mut writes: Vec<_> = removals.into_values().collect();
        if catalog.shared_names.len() < names_before {
            writes.push(Write::Put(codec::catalog_item(&self.project.id, &catalog)?));
        }
        Ok(writes)
    }
}

/// Adds the removal of one attribute to what is already being removed from `item`.
fn removal(earlier: Option<Write>, item: &Item, attribute: &str) -> Write {
    let key = Key::of(item);
    if keys::holds_one_name(&key) {
        return Write::Delete(key, Some(item::version(item)));
    }
    let update = match earlier {
        Some(Write::Update(update)) => update,
        _ => Update::existing(key),
    };
    Write::Update(update.if_equal(attribute, item[attribute].clone()).remove(&[attribute]))
}

fn take_shared_place(name: &str, catalog: &mut Catalog) -> bool {
    let digest = name_digest(name);
    if name.len() <= MAX_SHARED_NAME_BYTES && catalog.shared_names.len() < MAX_SHARED_NAMES {
        catalog.shared_names.insert(digest.clone());
    }
    catalog.shared_names.contains(&digest)
}

/// A name with an item of its own is also counted, unnamed, in the shared items. Here it is counted once.
pub(super) fn project_totals(items: &[Item]) -> Figures {
    let mut totals = counter_names::figures(items);
    let named = items.iter().filter(|item| keys::holds_one_name(&Key::of(item)));
    for (counter, amount) in counter_names::figures(named).iter() {
        totals.add(counter.unnamed(), -amount);
    }
    totals
}
