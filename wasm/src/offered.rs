//! The matches that rules have handed to the host.
//!
//! A match is found again whenever a union renames one of its classes. That costs a pattern rule a
//! few look-ups, but a computed rule may run a whole search for each call.

use crate::graph::Graph;
use crate::memo::hash;
use hashbrown::hash_table::{Entry, HashTable};

/// The epoch of an entry that a union has made equal to another.
const MERGED: u32 = u32::MAX;

#[derive(Default)]
pub struct Offered {
    /// For each match: the epoch in which it was last offered, its rule, and its registers.
    entries: Vec<u32>,
    /// Where each entry starts, and its hash, without which growing would read them all.
    table: HashTable<(u32, u32)>,
    /// By rule, how many registers hold classes, and how many there are.
    shapes: Vec<(usize, usize)>,
    /// By class, the first entry that names it. Unions mostly absorb young classes, so renaming
    /// reads only the last entries.
    first_entries: Vec<u32>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Offered {
    /// Returns the number by which a rule is known here.
    pub fn enrol(&mut self, classes: usize, width: usize) -> u32 {
        self.shapes.push((classes, width));
        self.shapes.len() as u32 - 1
    }

    /// Records a match, and says whether the host has yet to see it with its present data.
    pub fn admit(&mut self, rule: u32, registers: &[u32], graph: &Graph, watermark: u32) -> bool {
        let (start, epoch) = (self.entries.len(), graph.snapshot.epoch);
        self.entries.extend([epoch, rule]);
        self.entries.extend(registers.iter().copied());
        let Some(twin) = self.insert(start) else {
            return true;
        };
        self.entries.truncate(start);
        let last = self.entries[twin];
        // An offer after the watermark belongs to a search that was cut short, perhaps before the
        // host got to it.
        let classes = &registers[..self.shapes[rule as usize].0];
        let due = last < epoch
            && (last > watermark || (classes.iter()).any(|&id| graph.analyses.age(id) > watermark));
        if due {
            self.entries[twin] = epoch;
        }
        due
    }

    /// Gives classes the ids that a new snapshot uses.
    pub fn rename(&mut self, absorbed: &[u32], graph: &mut Graph) {
        let firsts = (absorbed.iter()).filter_map(|&id| self.first_entries.get(id as usize));
        let mut start = firsts.min().map_or(usize::MAX, |&first| first as usize);
        while start < self.entries.len() {
            let (classes, width) = self.shapes[self.entries[start + 1] as usize];
            let entry = &mut self.entries[start..start + 2 + width];
            let is_current = |id: &u32| graph.leaders.is_class(*id);
            if entry[0] != MERGED && !entry[2..2 + classes].iter().all(is_current) {
                let hash = spread(hash(entry[1..].iter().copied()));
                if let Ok(found) = self.table.find_entry(hash, |&(at, _)| at as usize == start) {
                    found.remove();
                }
                for id in &mut entry[2..2 + classes] {
                    *id = graph.leaders.find(*id);
                }
                if let Some(twin) = self.insert(start) {
                    self.entries[twin] = self.entries[twin].min(self.entries[start]);
                    self.entries[start] = MERGED;
                }
            }
            start += 2 + width;
        }
    }

    /// Puts an entry in the table, or returns where an equal one starts.
    fn insert(&mut self, start: usize) -> Option<usize> {
        let (classes, width) = self.shapes[self.entries[start + 1] as usize];
        let key = &self.entries[start + 1..start + 2 + width];
        let hash = hash(key.iter().copied());
        let equals = |&(at, other): &(u32, u32)| {
            let stored = &self.entries[at as usize + 1..];
            other == hash && key.iter().zip(stored).all(|(a, b)| a == b)
        };
        match (self.table).entry(spread(hash), equals, |&(_, hash)| spread(hash)) {
            Entry::Occupied(entry) => return Some(entry.get().0 as usize),
            Entry::Vacant(entry) => entry.insert((start as u32, hash)),
        };
        for &class in &key[1..=classes] {
            let firsts = &mut self.first_entries;
            firsts.resize(firsts.len().max(class as usize + 1), u32::MAX);
            firsts[class as usize] = firsts[class as usize].min(start as u32);
        }
        None
    }
}
