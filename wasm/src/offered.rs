//! The matches that a rule has handed to the host.
//!
//! Stamps alone would offer a match again whenever one of its classes is renamed by a union. That
//! costs a pattern rule a few look-ups, but a computed rule may run a whole search for each call.
//!
//! A search goes class by class, so matches are kept by the class that they matched. Only the group
//! in hand needs a hash table, which then is small enough to stay in the cache.
//! Matches that unions have made equal are merged when their group is next in hand.

use crate::journal::Graph;
use crate::node::{to_id, to_word};
use crate::snapshot::Snapshot;
use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::Hasher;

/// For each match: the epoch in which it was last offered, and then its registers but the first.
type Group = Vec<u32>;

pub struct Offered {
    /// A match is `width` registers, of which the first `classes` hold classes.
    width: usize,
    classes: usize,
    groups: FxHashMap<u32, Group>,
    /// The class of `group`, which is out of `groups` while it is in hand.
    class: Option<u32>,
    group: Group,
    /// Where each match starts in `group`.
    table: HashTable<u32>,
    renamings: u64,
}

impl Offered {
    pub fn new(classes: usize, attributes: usize) -> Offered {
        Offered {
            width: classes + attributes,
            classes,
            groups: FxHashMap::default(),
            class: None,
            group: Group::new(),
            table: HashTable::new(),
            renamings: 0,
        }
    }

    /// Records a match, and says whether the host has yet to see it with its present data.
    pub fn admit(&mut self, registers: &[u32], snapshot: &Snapshot, watermark: u32) -> bool {
        if self.class != Some(registers[0]) {
            self.take_up(registers[0]);
        }
        let Some(start) = self.insert(&registers[1..self.width], snapshot.epoch) else {
            return true;
        };
        let last = self.group[start];
        // An offer after the watermark belongs to a search that was cut short, perhaps before the
        // host got to it.
        let due = last < snapshot.epoch
            && (last > watermark
                || (registers[..self.classes].iter())
                    .any(|&class| snapshot.data_epoch(class) > watermark));
        if due {
            self.group[start] = snapshot.epoch;
        }
        due
    }

    /// Renames classes to the ids that the next snapshot of `graph` will use.
    pub fn canonicalize(&mut self, graph: &Graph) {
        self.put_down();
        if self.renamings == graph.analysis.renamings {
            return;
        }
        self.renamings = graph.analysis.renamings;
        let find = |class: u32| to_word(graph.find(to_id(class)));
        let absorbed: Vec<(u32, Group)> = self
            .groups
            .extract_if(|&class, _| find(class) != class)
            .collect();
        for (class, group) in absorbed {
            self.groups.entry(find(class)).or_default().extend(group);
        }
        for entry in (self.groups.values_mut()).flat_map(|group| group.chunks_exact_mut(self.width))
        {
            for class in &mut entry[1..self.classes] {
                *class = find(*class);
            }
        }
    }

    fn put_down(&mut self) {
        if let Some(class) = self.class.take() {
            self.groups.insert(class, self.group.clone());
        }
    }

    fn take_up(&mut self, class: u32) {
        self.put_down();
        self.class = Some(class);
        let stored = self.groups.remove(&class).unwrap_or_default();
        // Clearing takes as long as the table has room, so one large group must not slow all others.
        if self.table.capacity() > 8 * self.table.len() + 64 {
            self.table = HashTable::new();
        }
        self.table.clear();
        self.group.clear();
        for entry in stored.chunks_exact(self.width) {
            if let Some(twin) = self.insert(&entry[1..], entry[0]) {
                self.group[twin] = self.group[twin].min(entry[0]);
            }
        }
    }

    /// Adds a match to the group in hand, or returns where an equal one starts.
    #[inline]
    fn insert(&mut self, rest: &[u32], epoch: u32) -> Option<usize> {
        let stored = |&start: &u32| &self.group[start as usize + 1..][..rest.len()];
        let equals = |start: &u32| stored(start).iter().eq(rest);
        match self
            .table
            .entry(hash(rest), equals, |start| hash(stored(start)))
        {
            Entry::Occupied(entry) => Some(*entry.get() as usize),
            Entry::Vacant(entry) => {
                entry.insert(self.group.len() as u32);
                self.group.push(epoch);
                self.group.extend(rest.iter().copied());
                None
            }
        }
    }
}

#[inline]
fn hash(registers: &[u32]) -> u64 {
    let mut hasher = FxHasher::default();
    for &register in registers {
        hasher.write_u32(register);
    }
    hasher.finish()
}
