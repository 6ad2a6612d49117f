//! The rows of a table, grouped by what they hold in some columns. An index is made when a search
//! first needs it, and takes in new rows only when a search needs those.

use crate::memo::{hash, home};

/// A list of rows, from the newest to the oldest.
#[derive(Clone, Copy, Default)]
pub struct Group {
    key: u32,
    /// The number of the newest row, plus one.
    pub last: u32,
    pub count: u32,
}

pub struct Index {
    pub columns: Box<[u32]>,
    groups: Vec<Group>,
    used: usize,
    /// For each row that has been taken in: the one before it in its group, plus one.
    pub earlier: Vec<u32>,
}

/// One value is its own key. Several may share a key by chance, so their rows must be tested.
#[inline(always)]
pub fn key_of(places: &[u32], values: &[u32]) -> u32 {
    match *places {
        [place] => values[place as usize],
        _ => hash(places.iter().map(|&place| values[place as usize])),
    }
}

impl Index {
    pub fn new(columns: &[u32]) -> Index {
        Index {
            columns: columns.into(),
            groups: vec![Group::default(); 4],
            used: 0,
            earlier: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn group(&self, key: u32) -> Group {
        self.groups[self.place(key)]
    }

    /// Takes in the next rows. `None` stands for one that cannot match.
    pub fn extend<'a>(&mut self, rows: impl ExactSizeIterator<Item = Option<&'a [u32]>>) {
        self.earlier.reserve(rows.len());
        for row in rows {
            let Some(row) = row else {
                self.earlier.push(0);
                continue;
            };
            let key = key_of(&self.columns, row);
            let place = self.place(key);
            let Group { last, count, .. } = self.groups[place];
            self.earlier.push(last);
            self.groups[place] = Group {
                key,
                last: self.earlier.len() as u32,
                count: count + 1,
            };
            self.used += usize::from(count == 0);
            if 3 * self.used > 2 * self.groups.len() {
                self.grow();
            }
        }
    }

    #[inline(always)]
    fn place(&self, key: u32) -> usize {
        let mut place = home(key.wrapping_mul(0x9e37_79b9), self.groups.len());
        while self.groups[place].last != 0 && self.groups[place].key != key {
            place = (place + 1) & (self.groups.len() - 1);
        }
        place
    }

    fn grow(&mut self) {
        let larger = vec![Group::default(); 2 * self.groups.len()];
        for group in std::mem::replace(&mut self.groups, larger) {
            if group.last != 0 {
                let place = self.place(group.key);
                self.groups[place] = group;
            }
        }
    }
}
