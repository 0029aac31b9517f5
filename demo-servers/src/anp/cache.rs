//! A small map whose entries expire and whose oldest entry makes way for a new one.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

struct Entry<K, V> {
    key: K,
    value: V,
    expires: Instant,
}

pub(super) struct Cache<K, V> {
    capacity: usize,
    entries: Mutex<VecDeque<Entry<K, V>>>,
}

impl<K: PartialEq, V: Clone> Cache<K, V> {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    pub(super) fn get(&self, key: &K) -> Option<V> {
        self.live_entries().iter().find(|entry| entry.key == *key).map(|entry| entry.value.clone())
    }

    pub(super) fn insert(&self, key: K, value: V, life: Duration) {
        let mut entries = self.live_entries();
        entries.retain(|entry| entry.key != key);
        if life.is_zero() {
            return;
        }
        if entries.len() == self.capacity {
            entries.pop_front();
        }
        entries.push_back(Entry { key, value, expires: Instant::now() + life });
    }

    pub(super) fn remove_where(&self, stale: impl Fn(&K, &V) -> bool) {
        self.live_entries().retain(|entry| !stale(&entry.key, &entry.value));
    }

    fn live_entries(&self) -> MutexGuard<'_, VecDeque<Entry<K, V>>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        entries.retain(|entry| entry.expires > now);
        entries
    }
}
