//! What rules match against for one iteration: the frozen rows of the tables. It is no copy.
//! Changes to those rows are noted here and made when the next snapshot is taken, which therefore
//! costs what has changed. Snapshots are numbered by *epoch*.
//!
//! So a match can be applied as soon as it is found, a search can pause anywhere, and no list of
//! matches is ever held.

use crate::graph::{flag, Graph, Place};
use crate::table::{HIDDEN, VACATED};
use std::mem::take;

#[derive(Default)]
pub struct Snapshot {
    pub epoch: u32,
    /// The last epoch that had a new row.
    pub latest: u32,
    /// For each epoch after 0, the ids that had been issued.
    ids: Vec<u32>,
    pub touched: Vec<u32>,
    pub vacated: Vec<Place>,
    pub to_hide: Vec<u32>,
    pub has_hidden: bool,
    /// Its classes that have since been absorbed.
    renamed: Vec<u32>,
}

impl Snapshot {
    pub fn ids_in(&self, epoch: u32) -> u32 {
        epoch.checked_sub(1).map_or(0, |at| self.ids[at as usize])
    }

    #[inline]
    pub fn has(&self, id: u32) -> bool {
        self.ids.last().is_some_and(|&ids| id < ids)
    }

    #[inline]
    pub fn absorbed(&mut self, class: u32, flags: &mut [u8]) {
        if self.has(class) {
            self.renamed.push(class);
        } else {
            flags[class as usize] |= flag::ABSORBED;
        }
    }
}

impl Graph {
    /// Starts an epoch. Returns the classes of the last one that have another id in this.
    pub fn take_snapshot(&mut self) -> Vec<u32> {
        self.rebuild();
        for class in self.analyses.take_surprises(&mut self.leaders) {
            self.renew_mentions(class);
        }
        let snapshot = &mut self.snapshot;
        snapshot.epoch += 1;
        snapshot.ids.push(self.places.len() as u32);
        for Place { table, row } in take(&mut snapshot.vacated) {
            *self.tables[table as usize].last_cell(row) = VACATED;
        }
        for node in snapshot.to_hide.drain(..) {
            if self.flags[node as usize] & flag::DUPLICATE == 0 {
                let Place { table, row } = self.places[node as usize];
                *self.tables[table as usize].last_cell(row) |= HIDDEN;
            }
        }
        for table in snapshot.touched.drain(..) {
            let moved = |node: u32, row| self.places[node as usize].row = row;
            if self.tables[table as usize].freeze(snapshot.epoch, moved) {
                snapshot.latest = snapshot.epoch;
            }
        }
        for &class in &snapshot.renamed {
            self.flags[class as usize] |= flag::ABSORBED;
        }
        take(&mut snapshot.renamed)
    }

    /// Fills a table with a row for each class of the snapshot, for a pattern that is only a
    /// variable. Those that were there in `epoch`, with their present data, come first.
    pub fn list_classes(&mut self, table: u32, epoch: u32) {
        let is_new =
            |class| class >= self.snapshot.ids_in(epoch) || self.analyses.age(class) > epoch;
        let (new, old): (Vec<u32>, Vec<u32>) = (0..self.snapshot.ids_in(self.snapshot.epoch))
            .filter(|&id| self.flags[id as usize] & flag::ABSORBED == 0)
            .partition(|&class| is_new(class));
        let table = &mut self.tables[table as usize];
        table.cells = (old.iter().chain(&new))
            .flat_map(|&class| [0, class, 0])
            .collect();
        table.frozen = (old.len() + new.len()) as u32;
        table.ages = vec![(epoch + 1, old.len() as u32)];
    }

    /// Lets the rules that read data look again at the rows that name a class.
    fn renew_mentions(&mut self, class: u32) {
        let mut nodes = Vec::new();
        self.mentions.transfer(class, class, |mention| {
            let is_live = self.flags[mention.node() as usize] & flag::DUPLICATE == 0;
            nodes.extend(is_live.then_some(mention.node()));
            is_live
        });
        // A rule on any class has no row to find it by.
        self.snapshot.latest = self.snapshot.epoch + 1;
        let mut key = Vec::new();
        for node in nodes {
            let Place { table, row } = self.places[node as usize];
            let table = &self.tables[table as usize];
            if table.is_watched && row < table.frozen {
                key.clear();
                key.extend(self.node(node).1.iter().copied());
                let class = self.leaders.find(node);
                self.rewrite(node, &key, class);
            }
        }
    }
}
