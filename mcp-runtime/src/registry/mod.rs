//! A server's entries, in the order of their registration.

mod changes;
mod handle;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

pub use handle::Handle;

pub(crate) use changes::{Changes, Listener};

use crate::entry::{Checked, Kind, Toolbox};

/// One of the four lists that a client can ask for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum List {
    Tools,
    Resources,
    Templates,
    Prompts,
}

impl List {
    fn of(kind: Kind, key: &str) -> Self {
        match kind {
            Kind::Tool => Self::Tools,
            Kind::Resource if key.contains('{') => Self::Templates,
            Kind::Resource => Self::Resources,
            Kind::Prompt => Self::Prompts,
        }
    }
}

#[derive(Default)]
pub(crate) struct Registry {
    shelves: RwLock<[Shelf; 4]>,
    pub(crate) changes: Changes,
}

#[derive(Default)]
struct Shelf {
    /// By serial number, which also serves as a cursor that survives changes.
    entries: Vec<(u64, Arc<Checked>)>,
    by_key: HashMap<String, Arc<Checked>>,
    next_serial: u64,
}

fn keys(entry: &Checked) -> impl Iterator<Item = &str> {
    [entry.key()].into_iter().chain(entry.aliases.iter().map(String::as_str))
}

impl Registry {
    /// Adds all of the entries or none.
    pub(crate) fn add(&self, toolbox: Toolbox) -> Result<(), String> {
        toolbox.0.iter().try_for_each(|entry| entry.about.validate())?;
        let entries = toolbox.0.into_iter().map(Checked::new).collect::<Result<Vec<_>, _>>()?;
        let mut shelves = self.shelves.write().unwrap_or_else(PoisonError::into_inner);
        let mut new_keys = HashSet::new();
        for entry in &entries {
            let list = List::of(entry.kind, entry.key());
            if let Some(key) = keys(entry).find(|key| {
                shelves[list as usize].by_key.contains_key(*key) || !new_keys.insert((list, *key))
            }) {
                return Err(format!(
                    "{} `{key}` is registered twice; rename one, or give its toolbox a prefix",
                    entry.kind.name()
                ));
            }
        }
        let mut changed = Vec::new();
        for entry in entries {
            if !changed.contains(&entry.kind) {
                changed.push(entry.kind);
            }
            let shelf = &mut shelves[List::of(entry.kind, entry.key()) as usize];
            let entry = Arc::new(entry);
            keys(&entry)
                .for_each(|key| _ = shelf.by_key.insert(key.to_owned(), Arc::clone(&entry)));
            shelf.entries.push((shelf.next_serial, entry));
            shelf.next_serial += 1;
        }
        drop(shelves);
        changed.into_iter().for_each(|kind| self.changes.list_changed(kind));
        Ok(())
    }

    fn remove(&self, kind: Kind, key: &str) -> bool {
        let mut shelves = self.shelves.write().unwrap_or_else(PoisonError::into_inner);
        let shelf = &mut shelves[List::of(kind, key) as usize];
        let Some(entry) = shelf.by_key.get(key).cloned() else {
            return false;
        };
        keys(&entry).for_each(|key| _ = shelf.by_key.remove(key));
        shelf.entries.retain(|(_, other)| !Arc::ptr_eq(other, &entry));
        drop(shelves);
        self.changes.list_changed(kind);
        true
    }

    fn read(&self) -> RwLockReadGuard<'_, [Shelf; 4]> {
        self.shelves.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The entry with this name, alias, URI or template.
    pub(crate) fn get(&self, kind: Kind, key: &str) -> Option<Arc<Checked>> {
        self.read()[List::of(kind, key) as usize].by_key.get(key).cloned()
    }

    /// The resource with this URI, or else the first whose template matches it.
    pub(crate) fn resource(&self, uri: &str) -> Option<Arc<Checked>> {
        self.get(Kind::Resource, uri).filter(|entry| entry.template.is_none()).or_else(|| {
            let matches = |entry: &&Arc<Checked>| {
                entry.template.as_ref().is_some_and(|template| template.matches(uri))
            };
            self.read()[List::Templates as usize]
                .entries
                .iter()
                .map(|(_, entry)| entry)
                .find(matches)
                .cloned()
        })
    }

    /// Up to `size` entries from the serial number `start`, and where the next page starts.
    /// `None` if that number was never given out.
    pub(crate) fn page(
        &self,
        list: List,
        start: u64,
        size: usize,
    ) -> Option<(Vec<Arc<Checked>>, Option<u64>)> {
        let shelf = &self.read()[list as usize];
        let mut rest =
            shelf.entries[shelf.entries.partition_point(|(serial, _)| *serial < start)..].iter();
        let page = rest.by_ref().take(size).map(|(_, entry)| Arc::clone(entry)).collect();
        (start == 0 || start < shelf.next_serial)
            .then(|| (page, rest.next().map(|(serial, _)| *serial)))
    }

    pub(crate) fn has(&self, list: List) -> bool {
        !self.read()[list as usize].entries.is_empty()
    }
}
