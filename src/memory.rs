//! A bounded map for what a process remembers between requests. Any entry can be lost at any time, so nothing that
//! must be right may depend on one being there.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Memory<K, V> {
    capacity: usize,
    entries: Mutex<HashMap<K, V>>,
}

impl<K: Eq + Hash, V: Clone> Memory<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.entries().get(key).cloned()
    }

    /// A full memory forgets everything to make room. What is still in use soon comes back.
    pub fn insert(&self, key: K, value: V) {
        let mut entries = self.entries();
        if entries.len() >= self.capacity && !entries.contains_key(&key) {
            entries.clear();
        }
        entries.insert(key, value);
    }

    pub fn remove(&self, key: &K) {
        self.entries().remove(key);
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::Memory;

    #[test]
    fn only_a_new_key_makes_a_full_memory_forget() {
        let memory = Memory::new(2);
        memory.insert("a", 1);
        memory.insert("b", 2);
        memory.insert("b", 3);
        assert_eq!([memory.get(&"a"), memory.get(&"b")], [Some(1), Some(3)]);
        memory.insert("c", 4);
        assert_eq!([memory.get(&"a"), memory.get(&"b"), memory.get(&"c")], [None, None, Some(4)]);
    }
}
