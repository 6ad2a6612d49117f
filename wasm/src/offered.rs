//! The matches that a rule has handed to the host.
//!
//! Stamps alone would offer a match again whenever one of its classes is renamed by a union. That
//! costs a pattern rule a few look-ups, but a computed rule may run a whole search for each call.

use crate::journal::Graph;
use crate::node::{to_id, to_word};
use crate::snapshot::Snapshot;
use hashbrown::hash_table::{Entry, HashTable};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

pub struct Offered {
    /// A match is `width` registers, of which the first `classes` hold classes.
    width: usize,
    classes: usize,
    matches: Vec<u32>,
    /// When each match was last offered.
    epochs: Vec<u32>,
    table: HashTable<u32>,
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
        let mut renamed = false;
        for registers in self.matches.chunks_exact_mut(self.width) {
            for class in &mut registers[..self.classes] {
                let canonical = to_word(graph.find(to_id(*class)));
                renamed |= canonical != *class;
                *class = canonical;
            }
        }
        if !renamed {
            return;
        }
        self.table.clear();
        let matches = std::mem::take(&mut self.matches);
        let epochs = std::mem::take(&mut self.epochs);
        for (registers, epoch) in matches.chunks_exact(self.width).zip(epochs) {
            if let Some(twin) = self.insert(registers, epoch) {
                self.epochs[twin] = self.epochs[twin].min(epoch);
            }
        }
    }

    /// Adds a match, or returns the number of an equal one.
    fn insert(&mut self, registers: &[u32], epoch: u32) -> Option<usize> {
        let stored = |&number: &u32| &self.matches[number as usize * self.width..][..self.width];
        match self.table.entry(
            FxBuildHasher.hash_one(registers),
            |number| stored(number).iter().eq(registers),
            |number| FxBuildHasher.hash_one(stored(number)),
        ) {
            Entry::Occupied(entry) => Some(*entry.get() as usize),
            Entry::Vacant(entry) => {
                entry.insert(self.epochs.len() as u32);
                self.matches.extend_from_slice(registers);
                self.epochs.push(epoch);
                None
            }
        }
    }
}
