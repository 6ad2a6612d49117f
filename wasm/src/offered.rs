//! The matches that a rule has handed to the host.
//!
//! Stamps alone would offer a match again whenever one of its classes is renamed by a union. That
//! costs a pattern rule a few look-ups, but a computed rule may run a whole search for each call.

use crate::journal::Graph;
use crate::node::{to_id, to_word};
use crate::snapshot::Snapshot;
use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::FxHasher;
use std::hash::Hasher;

/// The hash of a match and its number. With the hash at hand, the table grows without reading matches.
type Slot = (u32, u32);

pub struct Offered {
    /// A match is `width` registers, of which the first `classes` hold classes.
    width: usize,
    classes: usize,
    matches: Vec<u32>,
    /// When each match was last offered.
    epochs: Vec<u32>,
    table: HashTable<Slot>,
    renamings: u64,
}

impl Offered {
    pub fn new(classes: usize, attributes: usize) -> Offered {
        Offered {
            width: classes + attributes,
            classes,
            matches: Vec::new(),
            epochs: Vec::new(),
            table: HashTable::new(),
            renamings: 0,
        }
    }

    /// Records a match, and says whether the host has yet to see it with its present data.
    pub fn admit(&mut self, registers: &[u32], snapshot: &Snapshot, watermark: u32) -> bool {
        let Some(number) = self.insert(&registers[..self.width], snapshot.epoch) else {
            return true;
        };
        let last = self.epochs[number];
        // An offer after the watermark belongs to a search that was cut short, perhaps before the
        // host got to it.
        let due = last < snapshot.epoch
            && (last > watermark
                || (registers[..self.classes].iter())
                    .any(|&class| snapshot.data_epoch(class) > watermark));
        if due {
            self.epochs[number] = snapshot.epoch;
        }
        due
    }

    /// Renames classes to the ids that the next snapshot of `graph` will use.
    pub fn canonicalize(&mut self, graph: &Graph) {
        if self.renamings == graph.analysis.renamings {
            return;
        }
        self.renamings = graph.analysis.renamings;
        let is_stale = |&class: &u32| to_word(graph.find(to_id(class))) != class;
        let stale: Vec<u32> = (0..)
            .zip(self.matches.chunks_exact(self.width))
            .filter(|(_, registers)| registers[..self.classes].iter().any(is_stale))
            .map(|(number, _)| number)
            .collect();
        // From the last down, so that the match that fills a gap is never one that is to go.
        let mut renamed = Vec::with_capacity(stale.len() * (self.width + 1));
        let afresh = stale.len() > self.epochs.len() / 4;
        for &number in stale.iter().rev() {
            let registers = self.registers(number);
            let (classes, attributes) = registers.split_at(self.classes);
            renamed.push(self.epochs[number as usize]);
            renamed.extend(classes.iter().map(|&id| to_word(graph.find(to_id(id)))));
            renamed.extend(attributes.iter().copied());
            self.remove(number, !afresh);
        }
        if afresh {
            self.table.clear();
            for (number, registers) in (0..).zip(self.matches.chunks_exact(self.width)) {
                let key = hash(registers);
                self.table.insert_unique(spread(key), (key, number), rehash);
            }
        }
        for entry in renamed.chunks_exact(self.width + 1) {
            if let Some(twin) = self.insert(&entry[1..], entry[0]) {
                self.epochs[twin] = self.epochs[twin].min(entry[0]);
            }
        }
    }

    fn registers(&self, number: u32) -> &[u32] {
        &self.matches[number as usize * self.width..][..self.width]
    }

    /// Drops a match, whose number the last one takes.
    fn remove(&mut self, number: u32, keeps_table: bool) {
        let last = self.epochs.len() as u32 - 1;
        if keeps_table {
            let (gone, moved) = (hash(self.registers(number)), hash(self.registers(last)));
            if let Ok(entry) = self.table.find_entry(spread(gone), |slot| slot.1 == number) {
                entry.remove();
            }
            if let Some(slot) = self.table.find_mut(spread(moved), |slot| slot.1 == last) {
                slot.1 = number;
            }
        }
        let (to, from) = (number as usize * self.width, last as usize * self.width);
        for offset in 0..self.width {
            self.matches[to + offset] = self.matches[from + offset];
        }
        self.matches.truncate(from);
        self.epochs.swap_remove(number as usize);
    }

    /// Adds a match, or returns the number of an equal one.
    #[inline]
    fn insert(&mut self, registers: &[u32], epoch: u32) -> Option<usize> {
        let key = hash(registers);
        let stored = |number: u32| &self.matches[number as usize * self.width..][..self.width];
        let equals = |slot: &Slot| slot.0 == key && stored(slot.1).iter().eq(registers);
        match self.table.entry(spread(key), equals, rehash) {
            Entry::Occupied(entry) => Some(entry.get().1 as usize),
            Entry::Vacant(entry) => {
                entry.insert((key, self.epochs.len() as u32));
                self.matches.extend(registers.iter().copied());
                self.epochs.push(epoch);
                None
            }
        }
    }
}

#[inline]
fn hash(registers: &[u32]) -> u32 {
    let mut hasher = FxHasher::default();
    for &register in registers {
        hasher.write_u32(register);
    }
    hasher.finish() as u32
}

/// The table takes its tag from the top bits of a machine word, whichever size that is.
#[inline]
fn spread(key: u32) -> u64 {
    u64::from(key) << 32 | u64::from(key)
}

fn rehash(slot: &Slot) -> u64 {
    spread(slot.0)
}
