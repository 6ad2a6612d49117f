//! The nodes of one operator, which is a component with a number of operands, as flat rows.
//!
//! A row is `attribute child... class node`, and its *key* is the attribute and the children. Rules
//! see only the first rows, which are frozen. When one of those changes, it is written again at the
//! end. So rows are in order of age, and what is new to a rule is a range of them.

use crate::index::{Group, Index};
use crate::memo::Memo;

/// In the last cell of a row that no rule may match.
pub const HIDDEN: u32 = 1 << 31;
/// The last cell of a row that is no longer any node's.
pub const VACATED: u32 = u32::MAX;

pub struct Table {
    pub component: u32,
    pub arity: usize,
    pub cells: Vec<u32>,
    pub rows: u32,
    /// How many rows the snapshot has.
    pub frozen: u32,
    pub nodes: u32,
    /// From keys to nodes. A key that names an absorbed class is never asked for again.
    pub memo: Memo,
    pub indexes: Vec<Index>,
    /// Whether a rule that reads analysis data matches here.
    pub is_watched: bool,
    pub is_touched: bool,
    /// Each epoch that brought rows, with the first of them.
    pub ages: Vec<(u32, u32)>,
}

impl Table {
    pub fn new(component: u32, arity: usize) -> Table {
        Table {
            component,
            arity,
            cells: Vec::new(),
            rows: 0,
            frozen: 0,
            nodes: 0,
            memo: Memo::new(arity + 1, 0),
            indexes: Vec::new(),
            is_watched: false,
            is_touched: false,
            ages: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &[u32] {
        let width = self.arity + 3;
        &self.cells[row as usize * width..][..width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: u32) -> &mut [u32] {
        let width = self.arity + 3;
        &mut self.cells[row as usize * width..][..width]
    }

    #[inline(always)]
    pub fn last_cell(&mut self, row: u32) -> &mut u32 {
        &mut self.cells[(row as usize + 1) * (self.arity + 3) - 1]
    }

    #[inline(always)]
    pub fn push(&mut self, key: &[u32], class: u32, node: u32) -> u32 {
        self.cells.extend(key.iter().copied());
        self.cells.extend([class, node]);
        self.rows += 1;
        self.rows - 1
    }

    /// How many of the snapshot's rows were there in an earlier epoch.
    pub fn rows_in(&self, epoch: u32) -> u32 {
        let later = self.ages.partition_point(|&(age, _)| age <= epoch);
        self.ages.get(later).map_or(self.frozen, |&(_, row)| row)
    }

    pub fn index_on(&mut self, columns: &[u32]) -> usize {
        let known = (self.indexes.iter()).position(|index| *index.columns == *columns);
        known.unwrap_or_else(|| {
            self.indexes.push(Index::new(columns));
            self.indexes.len() - 1
        })
    }

    /// The rows with a key. It has all those below `end`, and may have later ones.
    #[inline(always)]
    pub fn group(&mut self, index: usize, key: u32, end: u32) -> Group {
        if self.indexes[index].earlier.len() < end as usize {
            self.extend_index(index, end as usize);
        }
        self.indexes[index].group(key)
    }

    #[cold]
    fn extend_index(&mut self, index: usize, end: usize) {
        let (index, width) = (&mut self.indexes[index], self.arity + 3);
        let rows = self.cells[index.earlier.len() * width..end * width].chunks_exact(width);
        index.extend(rows.map(|row| (row[width - 1] < HIDDEN).then_some(row)));
    }

    pub fn clear_indexes(&mut self) {
        for index in &mut self.indexes {
            *index = Index::new(&index.columns);
        }
    }

    /// Freezes all rows, and says whether any is new. It hears where each node has `moved` to.
    pub fn freeze(&mut self, epoch: u32, moved: impl FnMut(u32, u32)) -> bool {
        self.ages.push((epoch, self.frozen));
        // Closing the gaps among older rows costs their indexes, so it waits until there are many.
        let was_dense = self.rows == self.nodes;
        let is_sparse = self.rows - self.nodes > self.nodes / 2;
        if !was_dense {
            self.close_gaps(if is_sparse { 0 } else { self.ages.len() - 1 }, moved);
        }
        if is_sparse {
            self.clear_indexes();
        }
        self.frozen = self.rows;
        self.is_touched = false;
        (self.ages.pop_if(|&mut (_, row)| row == self.rows)).is_none()
    }

    /// From the start of one of `ages` on. Those that are left without rows go, but for the last.
    fn close_gaps(&mut self, first: usize, mut moved: impl FnMut(u32, u32)) {
        let width = self.arity + 3;
        let ages = self.ages.split_off(first);
        let mut kept = ages[0].1;
        for (number, &(epoch, start)) in ages.iter().enumerate() {
            self.ages.pop_if(|&mut (_, row)| number > 0 && row == kept);
            self.ages.push((epoch, kept));
            for row in start..ages.get(number + 1).map_or(self.rows, |&(_, end)| end) {
                let node = *self.last_cell(row);
                if node == VACATED {
                    continue;
                }
                if kept != row {
                    for cell in 0..width {
                        self.cells[kept as usize * width + cell] =
                            self.cells[row as usize * width + cell];
                    }
                    moved(node & !HIDDEN, kept);
                }
                kept += 1;
            }
        }
        self.rows = kept;
        self.cells.truncate(kept as usize * width);
    }
}
