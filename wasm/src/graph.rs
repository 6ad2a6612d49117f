//! The e-graph that rules work on: a table for each operator, a union-find, and congruence that
//! visits only what a union touched. `record.rs` writes it through to egg.
//!
//! Each node has an id, and a class is known by the id of one of the nodes that it has had.

use crate::analysis::Analyses;
use crate::memo::Vacancy;
use crate::mentions::{Mention, Mentions};
use crate::snapshot::Snapshot;
use crate::table::{Table, VACATED};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// What is noted of an id. The first two are also the host's.
pub mod flag {
    pub const UNMATCHED: u8 = 1;
    pub const UNEXTRACTED: u8 = 2;
    pub const SUBSUMED: u8 = UNMATCHED | UNEXTRACTED;
    /// Congruence found the node equal to another.
    pub const DUPLICATE: u8 = 4;
    /// It waits to be repaired.
    pub const QUEUED: u8 = 8;
    /// It waits for its data to be made again.
    pub const STALE: u8 = 16;
    /// It is no class of the snapshot.
    pub const ABSORBED: u8 = 32;
}

#[derive(Clone, Copy)]
pub struct Place {
    pub table: u32,
    /// For a duplicate, the node that it equals.
    pub row: u32,
}

/// Evaluates `$work` with room for a key. A short one is an array, so a function that is generic over
/// it has its loops unrolled, and only the versions that a search needs are ever optimized.
#[macro_export]
macro_rules! with_key {
    ($length:expr, |$key:ident| $work:expr) => {
        match $length {
            1 => with_key!([0_u32; 1], $key, $work),
            2 => with_key!([0_u32; 2], $key, $work),
            3 => with_key!([0_u32; 3], $key, $work),
            4 => with_key!([0_u32; 4], $key, $work),
            length => with_key!(vec![0_u32; length], $key, $work),
        }
    };
    ($words:expr, $key:ident, $work:expr) => {{
        let $key = $words;
        $work
    }};
}

pub struct Leaders(Vec<u32>);

impl Leaders {
    #[inline(always)]
    pub fn find(&mut self, id: u32) -> u32 {
        let leader = self.0[id as usize];
        if self.is_class(leader) {
            return leader;
        }
        self.shorten(id)
    }

    /// Nearly always what `find` gives, and with no branch.
    #[inline(always)]
    pub fn guess(&self, id: u32) -> u32 {
        self.0[id as usize]
    }

    #[inline(always)]
    pub fn is_class(&self, id: u32) -> bool {
        self.0[id as usize] == id
    }

    #[inline(never)]
    fn shorten(&mut self, mut id: u32) -> u32 {
        let mut class = id;
        while !self.is_class(class) {
            class = self.0[class as usize];
        }
        while id != class {
            id = std::mem::replace(&mut self.0[id as usize], class);
        }
        class
    }
}

pub struct Graph {
    pub tables: Vec<Table>,
    by_operator: FxHashMap<(u32, usize), u32>,
    pub leaders: Leaders,
    pub places: Vec<Place>,
    pub flags: Vec<u8>,
    pub mentions: Mentions,
    queue: VecDeque<u32>,
    pub snapshot: Snapshot,
    pub analyses: Analyses,
    /// If present, the record of each node as it was added.
    pub originals: Option<Vec<u32>>,
    pub nodes: usize,
    pub classes: usize,
    /// Those that were asked for, and not those that congruence found.
    pub unions: u32,
}

impl Graph {
    pub fn new(keeps_originals: bool) -> Graph {
        Graph {
            tables: Vec::new(),
            by_operator: FxHashMap::default(),
            leaders: Leaders(Vec::new()),
            places: Vec::new(),
            flags: Vec::new(),
            mentions: Mentions::new(),
            queue: VecDeque::new(),
            snapshot: Snapshot::default(),
            analyses: Analyses::default(),
            originals: keeps_originals.then(Vec::new),
            nodes: 0,
            classes: 0,
            unions: 0,
        }
    }

    pub fn ids(&self) -> u32 {
        self.places.len() as u32
    }

    pub fn table_of(&mut self, component: u32, arity: usize) -> u32 {
        *(self.by_operator.entry((component, arity))).or_insert_with(|| {
            self.tables.push(Table::new(component, arity));
            self.tables.len() as u32 - 1
        })
    }

    /// The component and key of a node that is no duplicate.
    pub fn node(&self, node: u32) -> (u32, &[u32]) {
        let Place { table, row } = self.places[node as usize];
        let table = &self.tables[table as usize];
        (table.component, &table.row(row)[..=table.arity])
    }

    /// The node that has taken the place of a duplicate, or else the node itself.
    pub fn survivor(&mut self, mut node: u32) -> u32 {
        let mut last = node;
        while self.flags[last as usize] & flag::DUPLICATE != 0 {
            last = self.places[last as usize].row;
        }
        while node != last {
            node = std::mem::replace(&mut self.places[node as usize].row, last);
        }
        last
    }

    /// Finds or makes a node, whose children must be classes, and puts it `into` a class. Also says
    /// whether that united two.
    #[inline(always)]
    pub fn add(&mut self, table: u32, key: &[u32], into: Option<u32>) -> (u32, bool) {
        match self.tables[table as usize].memo.get(key) {
            Ok(node) => (node, into.is_some_and(|class| self.unite(class, node))),
            Err(vacancy) => (self.create(table, key, vacancy, into), into.is_some()),
        }
    }

    #[inline(always)]
    pub fn unite(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.leaders.find(one), self.leaders.find(other));
        if one != other {
            self.unions = self.unions.wrapping_add(1);
            self.merge(one, other);
        }
        one != other
    }

    /// Restores congruence. The snapshot stays as it is, so a search can go on afterwards.
    #[inline(never)]
    pub fn rebuild(&mut self) {
        while let Some(node) = self.queue.pop_front() {
            self.flags[node as usize] &= !flag::QUEUED;
            let place = self.places[node as usize];
            let width = self.tables[place.table as usize].arity + 1;
            with_key!(width, |key| self.repair(node, place, key));
        }
    }

    #[inline(never)]
    fn create(&mut self, table: u32, words: &[u32], vacancy: Vacancy, into: Option<u32>) -> u32 {
        let node = self.ids();
        let class = into.map_or(node, |class| self.leaders.find(class));
        self.leaders.0.push(class);
        self.flags
            .push(if class == node { 0 } else { flag::ABSORBED });
        self.mentions.add_class();
        self.mentions.add(class, Mention::member(node));
        self.nodes += 1;
        self.classes += usize::from(class == node);
        self.unions = self.unions.wrapping_add(u32::from(class != node));
        for &child in &words[1..] {
            self.mentions.add(child, Mention::parent(node));
        }
        self.touch(table);
        let home = &mut self.tables[table as usize];
        let row = home.push(words, class, node);
        home.nodes += 1;
        self.places.push(Place { table, row });
        if let Some(records) = &mut self.originals {
            records.extend([home.component, words[0], node, home.arity as u32]);
            records.extend(&words[1..]);
        }
        self.analyses.added(home.component, words, node, class);
        self.remember(table, vacancy, words, node);
        node
    }

    #[inline(always)]
    fn remember(&mut self, table: u32, vacancy: Vacancy, key: &[u32], node: u32) {
        let memo = &mut self.tables[table as usize].memo;
        memo.fill(vacancy, key, node);
        if memo.is_full() {
            with_key!(key.len(), |key| self.make_room(table, key));
        }
    }

    #[inline(never)]
    fn make_room(&mut self, table: u32, key: impl AsRef<[u32]>) {
        let table = &mut self.tables[table as usize];
        let is_live = |key: &[u32]| key[1..].iter().all(|&id| self.leaders.is_class(id));
        (table.memo).resize(key.as_ref().len(), table.nodes as usize, is_live);
    }

    /// The class that fewer nodes mention gives up its id, so a node is repaired log n times at most.
    #[inline(never)]
    fn merge(&mut self, one: u32, other: u32) {
        let (survivor, absorbed) = if self.mentions.count(one) < self.mentions.count(other) {
            (other, one)
        } else {
            (one, other)
        };
        self.leaders.0[absorbed as usize] = survivor;
        self.classes -= 1;
        self.snapshot.absorbed(absorbed, &mut self.flags);
        let is_news = self.analyses.merged(survivor, absorbed, &self.snapshot);
        self.mentions.transfer(absorbed, survivor, |mention| {
            let flags = &mut self.flags[mention.node() as usize];
            if *flags & (flag::QUEUED | flag::DUPLICATE) == 0 {
                *flags |= flag::QUEUED;
                self.queue.push_back(mention.node());
            }
            if is_news {
                self.analyses.tell(mention, flags);
            }
            *flags & flag::DUPLICATE == 0
        });
    }

    /// Brings a node's row up to date, or finds that the node is a duplicate. `key` is room to work in.
    #[inline(never)]
    fn repair(&mut self, node: u32, Place { table, row }: Place, mut key: impl AsMut<[u32]>) {
        let key = key.as_mut();
        let home = &self.tables[table as usize];
        let cells = &home.row(row)[..key.len() + 2];
        let mut has_new_key = false;
        key[0] = cells[0];
        for column in 1..key.len() {
            key[column] = self.leaders.find(cells[column]);
            has_new_key |= key[column] != cells[column];
        }
        let class = self.leaders.find(node);
        if has_new_key {
            match home.memo.get(key) {
                Ok(twin) => return self.give_way(node, twin),
                Err(vacancy) => self.remember(table, vacancy, key, node),
            }
        } else if class == cells[key.len()] {
            return;
        }
        self.rewrite(node, key, class);
    }

    #[inline(never)]
    fn give_way(&mut self, node: u32, twin: u32) {
        let place = self.places[node as usize];
        self.vacate(place);
        self.tables[place.table as usize].nodes -= 1;
        self.nodes -= 1;
        self.places[node as usize].row = twin;
        self.flags[node as usize] |= flag::DUPLICATE;
        self.subsume(twin, self.flags[node as usize] & flag::SUBSUMED);
        let (one, other) = (self.leaders.find(twin), self.leaders.find(node));
        if one != other {
            self.merge(one, other);
        }
    }

    /// Gives a node a row that the next snapshot will show as new.
    #[inline(always)]
    pub fn rewrite(&mut self, node: u32, key: &[u32], class: u32) {
        let place = self.places[node as usize];
        let table = &mut self.tables[place.table as usize];
        if place.row < table.frozen {
            let last = *table.last_cell(place.row);
            self.places[node as usize].row = table.push(key, class, last);
            self.vacate(place);
        } else {
            let cells = &mut table.row_mut(place.row)[..=key.len()];
            for (cell, &word) in cells.iter_mut().zip(key) {
                *cell = word;
            }
            cells[key.len()] = class;
        }
    }

    #[inline(always)]
    fn vacate(&mut self, place: Place) {
        self.touch(place.table);
        let table = &mut self.tables[place.table as usize];
        if place.row < table.frozen {
            self.snapshot.vacated.push(place);
        } else {
            *table.last_cell(place.row) = VACATED;
        }
    }

    #[inline(always)]
    fn touch(&mut self, table: u32) {
        if !std::mem::replace(&mut self.tables[table as usize].is_touched, true) {
            self.snapshot.touched.push(table);
        }
    }

    /// A subsumed node stays in its class, so congruence holds and no rule can add it again.
    pub fn subsume(&mut self, node: u32, from: u8) {
        if from & !self.flags[node as usize] & flag::UNMATCHED != 0 {
            self.snapshot.to_hide.push(node);
            self.snapshot.has_hidden = true;
        }
        self.flags[node as usize] |= from;
    }
}
