//! Holding several transactions back, so that they can be committed as one.
//!
//! Reads through a staged table see the writes so far. Each item and each query is fetched from the real table only
//! once, so code that runs again reads the same, at no cost.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::OnceCell;

use super::item::{self, Item};
use super::keys::{Key, Range, SHARDS};
use super::update::Update;
use crate::error::{Error, Result};

/// All that has been written to one item.
#[derive(Clone)]
pub enum Staged {
    /// Its last value, which is `None` once it is deleted.
    Whole {
        item: Option<Item>,
        /// The version that the real item must have, if the first write asked for one.
        expected: Option<u32>,
    },
    Updated(Update),
}

pub struct Staging {
    /// All of its transactions add to the same counters' items.
    pub shard: u8,
    state: Mutex<State>,
    /// Held while items are fetched, so that a reader who waits for it finds its own among them.
    fetching: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    fetched: HashMap<Key, Option<Item>>,
    wanted: BTreeSet<Key>,
    queries: HashMap<String, Arc<OnceCell<Vec<Item>>>>,
    writes: BTreeMap<Key, Staged>,
}

impl Staging {
    pub fn new() -> Self {
        Self { shard: rand::random_range(0..SHARDS), state: Mutex::default(), fetching: Default::default() }
    }

    /// Takes these items to be absent, so that they are never fetched.
    pub fn assume_absent(&self, keys: impl IntoIterator<Item = Key>) {
        self.state().fetched.extend(keys.into_iter().map(|key| (key, None)));
    }

    /// Reads that are under way together share one `fetch`.
    pub async fn get<Fetch: Future<Output = Result<HashMap<Key, Item>>>>(
        &self,
        keys: Vec<Key>,
        fetch: impl FnOnce(Vec<Key>) -> Fetch,
    ) -> Result<HashMap<Key, Item>> {
        if !self.state().has_fetched(&keys) {
            self.state().wanted.extend(keys.iter().cloned());
            // This lets the other reads say what they want.
            tokio::task::yield_now().await;
            let _turn = self.fetching.lock().await;
            let missing = self.state().to_fetch_for(&keys);
            let mut items = fetch(missing.clone()).await?;
            self.state().fetched.extend(missing.into_iter().map(|key| (key.clone(), items.remove(&key))));
        }
        let state = self.state();
        let current = |key: Key| Some((key.clone(), state.current(&key, state.fetched.get(&key)?.as_ref())?));
        Ok(keys.into_iter().filter_map(current).collect())
    }

    /// An index does not show the staged writes. It is allowed to lag, and so nothing relies on it.
    pub async fn query(
        &self,
        range: &Range,
        limit: usize,
        fetch: impl Future<Output = Result<Vec<Item>>>,
    ) -> Result<Vec<Item>> {
        let answer = self.state().queries.entry(format!("{range:?} {limit}")).or_default().clone();
        let stored = answer.get_or_try_init(|| fetch).await?;
        if range.index.is_some() {
            return Ok(stored.clone());
        }
        let state = self.state();
        let is_in_range = |key: &&Key| key.pk == range.partition && range.low <= key.sk && key.sk <= range.high;
        let mut found: BTreeMap<_, _> =
            state.writes.keys().filter(is_in_range).map(|key| (key.clone(), None)).collect();
        found.extend(stored.iter().map(|item| (Key::of(item), Some(item))));
        let mut items: Vec<_> = found.into_iter().filter_map(|(key, stored)| state.current(&key, stored)).collect();
        if range.descending {
            items.reverse();
        }
        items.truncate(limit);
        Ok(items)
    }

    /// Puts an item or deletes it, on condition of a version if one is given. False if an earlier write has left
    /// another version.
    pub fn set(&self, key: Key, item: Option<Item>, version: Option<u32>) -> Result<bool> {
        let mut state = self.state();
        let expected = match state.writes.get(&key) {
            None => version,
            Some(Staged::Whole { item: earlier, expected }) => {
                if version.is_some_and(|version| version != earlier.as_ref().map_or(0, item::version)) {
                    return Ok(false);
                }
                *expected
            }
            Some(Staged::Updated(_)) => return Err(cannot_combine()),
        };
        state.writes.insert(key, Staged::Whole { item, expected });
        Ok(true)
    }

    pub fn update(&self, update: Update) -> Result<()> {
        let mut state = self.state();
        let key = update.key().clone();
        let combined = match state.writes.remove(&key) {
            _ if !update.is_plain() => return Err(cannot_combine()),
            None => Staged::Updated(update),
            Some(Staged::Updated(earlier)) => Staged::Updated(earlier.followed_by(update)),
            Some(Staged::Whole { item, expected }) => Staged::Whole { item: Some(update.applied_to(item)), expected },
        };
        state.writes.insert(key, combined);
        Ok(())
    }

    pub fn writes(&self) -> BTreeMap<Key, Staged> {
        self.state().writes.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn has_fetched(&self, keys: &[Key]) -> bool {
        keys.iter().all(|key| self.fetched.contains_key(key))
    }

    /// Nothing if another read has brought `keys` along. Otherwise all that anyone wants.
    fn to_fetch_for(&self, keys: &[Key]) -> Vec<Key> {
        if self.has_fetched(keys) {
            return Vec::new();
        }
        self.wanted.iter().filter(|key| !self.fetched.contains_key(key)).cloned().collect()
    }

    fn current(&self, key: &Key, stored: Option<&Item>) -> Option<Item> {
        match self.writes.get(key) {
            None => stored.cloned(),
            Some(Staged::Whole { item, .. }) => item.clone(),
            Some(Staged::Updated(update)) => Some(update.applied_to(stored.cloned())),
        }
    }
}

pub fn cannot_combine() -> Error {
    Error::internal("a write can't be staged with the others")
}
