//! A flat copy of the rebuilt e-graph, which rules match against for one iteration.
//!
//! Because it is frozen, a match can be applied to the live e-graph as soon as it is found, and a
//! search can pause anywhere. No list of matches is ever held.
//!
//! Snapshots are numbered by *epoch*. A *row* is a node with its class, and its *stamp* is the epoch
//! since which it, and the analysis data of the classes that it names, have been as they are now.
//! A match made only of rows stamped at or before some epoch was also a match in that epoch.

use crate::journal::Graph;
use crate::node::{to_id, to_word, Node};
use std::cmp::Ordering;
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Row {
    pub component: u32,
    pub attribute: u32,
    pub class: u32,
    pub stamp: u32,
    first_child: u32,
    arity: u32,
}

#[derive(Clone, Copy, Default)]
struct Class {
    start: u32,
    end: u32,
    data_epoch: u32,
}

#[derive(Default)]
pub struct Snapshot {
    pub epoch: u32,
    /// The rows of a class are consecutive, and sorted as nodes are.
    pub rows: Vec<Row>,
    children: Vec<u32>,
    /// By id. An id that is not canonical has no rows.
    classes: Vec<Class>,
    by_component: Vec<Vec<u32>>,
    /// By component, the latest stamp of its rows, or 0.
    latest: Vec<u32>,
    /// Row numbers, grouped by a class that they have as a child. Empty unless it was asked for.
    pub parents: Vec<u32>,
    first_parent: Vec<u32>,
    /// `newest[h][class]` is the latest stamp of a row at most `h` edges below the class.
    newest: Vec<Vec<u32>>,
}

impl Snapshot {
    /// Copies `graph`, which must be rebuilt, and stamps its rows by comparing them with ours.
    /// `levels` is how many heights `may_be_newer` can answer for.
    pub fn next(&self, graph: &Graph, levels: usize) -> Snapshot {
        let mut next = Snapshot {
            epoch: self.epoch + 1,
            rows: Vec::with_capacity(graph.total_number_of_nodes()),
            children: Vec::with_capacity(self.children.len() + self.children.len() / 8),
            classes: vec![Class::default(); graph.nodes().len()],
            by_component: (self.by_component.iter())
                .map(|rows| Vec::with_capacity(rows.len() + rows.len() / 8))
                .collect(),
            ..Snapshot::default()
        };
        let mut data_changed = false;
        for class in graph.classes() {
            let id = to_word(class.id);
            let start = next.rows.len() as u32;
            let mut earlier = self.class_rows(id);
            let rows = &self.rows[earlier.start as usize..earlier.end as usize];
            if class.data.grown_epoch < next.epoch && self.are_canonical(rows, graph) {
                // The class is as it was, so its nodes, which are scattered in memory, stay unread.
                for row in rows {
                    next.push(*row, self.children(row).iter().copied());
                }
            } else {
                for node in &class.nodes {
                    let row = Row {
                        component: node.component,
                        attribute: node.attribute,
                        class: id,
                        stamp: self.seek(&mut earlier, node).unwrap_or(next.epoch),
                        first_child: 0,
                        arity: node.children.len() as u32,
                    };
                    next.push(row, node.children.iter().map(|&id| to_word(id)));
                }
            }
            let data_epoch = class.data.data_epoch;
            data_changed |= data_epoch == next.epoch;
            next.classes[id as usize] = Class {
                start,
                end: next.rows.len() as u32,
                data_epoch,
            };
        }
        if data_changed {
            next.stamp_changed_data();
        }
        next.latest = vec![0; next.by_component.len()];
        for row in &next.rows {
            let latest = &mut next.latest[row.component as usize];
            *latest = row.stamp.max(*latest);
        }
        for _ in 0..levels {
            next.add_level();
        }
        next
    }

    pub fn children(&self, row: &Row) -> &[u32] {
        &self.children[row.first_child as usize..][..row.arity as usize]
    }

    pub fn class_rows(&self, class: u32) -> Range<u32> {
        let class = self.classes.get(class as usize);
        class.map_or(0..0, |class| class.start..class.end)
    }

    /// The rows of one class that have a component.
    pub fn class_rows_with(&self, class: u32, component: u32) -> Range<u32> {
        let Range { start, end } = self.class_rows(class);
        let rows = &self.rows[start as usize..end as usize];
        let before = rows.partition_point(|row| row.component < component);
        let count = rows[before..].partition_point(|row| row.component == component);
        start + before as u32..start + (before + count) as u32
    }

    /// The numbers of all rows that have a component.
    pub fn rows_with(&self, component: u32) -> &[u32] {
        self.by_component
            .get(component as usize)
            .map_or(&[], Vec::as_slice)
    }

    pub fn data_epoch(&self, class: u32) -> u32 {
        self.classes[class as usize].data_epoch
    }

    /// False only if no row within `height` edges below `class` is stamped after `epoch`.
    pub fn may_be_newer(&self, class: u32, height: usize, epoch: u32) -> bool {
        self.newest
            .get(height)
            .is_none_or(|level| level[class as usize] > epoch)
    }

    pub fn latest_stamp(&self) -> u32 {
        self.latest.iter().copied().max().unwrap_or(0)
    }

    pub fn latest_stamp_of(&self, component: u32) -> u32 {
        self.latest.get(component as usize).copied().unwrap_or(0)
    }

    /// Places in `parents`.
    pub fn parents_of(&self, class: u32) -> Range<u32> {
        self.first_parent[class as usize]..self.first_parent[class as usize + 1]
    }

    pub fn index_parents(&mut self) {
        if !self.first_parent.is_empty() {
            return;
        }
        let mut uses: Vec<(u32, u32)> = Vec::with_capacity(self.children.len());
        for (number, row) in (0..).zip(&self.rows) {
            uses.extend(self.children(row).iter().map(|&child| (child, number)));
        }
        uses.sort_unstable();
        uses.dedup();
        self.first_parent = vec![0; self.classes.len() + 1];
        for &(child, _) in &uses {
            self.first_parent[child as usize + 1] += 1;
        }
        for class in 0..self.classes.len() {
            self.first_parent[class + 1] += self.first_parent[class];
        }
        self.parents = uses.into_iter().map(|(_, number)| number).collect();
    }

    /// Advances through sorted `rows` to `node`, and returns its stamp if it is there.
    fn seek(&self, rows: &mut Range<u32>, node: &Node) -> Option<u32> {
        while rows.start < rows.end {
            let row = &self.rows[rows.start as usize];
            let children = node.children.iter().map(|&id| to_word(id));
            let order = (row.component, row.attribute)
                .cmp(&(node.component, node.attribute))
                .then_with(|| self.children(row).iter().copied().cmp(children));
            if order == Ordering::Greater {
                break;
            }
            rows.start += 1;
            if order == Ordering::Equal {
                return Some(row.stamp);
            }
        }
        None
    }

    #[inline]
    fn are_canonical(&self, rows: &[Row], graph: &Graph) -> bool {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            return false;
        };
        self.children[first.first_child as usize..(last.first_child + last.arity) as usize]
            .iter()
            .all(|&child| graph.find(to_id(child)) == to_id(child))
    }

    #[inline(always)]
    fn push(&mut self, row: Row, children: impl Iterator<Item = u32>) {
        let component = row.component as usize;
        if self.by_component.len() <= component {
            self.by_component.resize(component + 1, Vec::new());
        }
        self.by_component[component].push(self.rows.len() as u32);
        self.rows.push(Row {
            first_child: self.children.len() as u32,
            ..row
        });
        for child in children {
            self.children.push(child);
        }
    }

    fn stamp_changed_data(&mut self) {
        for number in 0..self.rows.len() {
            let row = &self.rows[number];
            let changed = |&class: &u32| self.data_epoch(class) == self.epoch;
            if changed(&row.class) || self.children(row).iter().any(changed) {
                self.rows[number].stamp = self.epoch;
            }
        }
    }

    fn add_level(&mut self) {
        let mut level = vec![0; self.classes.len()];
        for row in &self.rows {
            let mut stamp = row.stamp.max(level[row.class as usize]);
            if let Some(below) = self.newest.last() {
                for &child in self.children(row) {
                    stamp = stamp.max(below[child as usize]);
                }
            }
            level[row.class as usize] = stamp;
        }
        self.newest.push(level);
    }
}
