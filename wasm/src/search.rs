//! Backtracking over a query, with an explicit stack so that it can pause after any row.
//!
//! egg's own matcher cannot pause, bind an attribute, or skip the matches that it has seen.

use crate::query::{Atom, Query, ANY};
use crate::snapshot::Snapshot;
use std::ops::Range;

struct Frame {
    /// Row numbers, or for a scan, places in a list of rows.
    candidates: Range<u32>,
    /// Whether an earlier atom stands on a row newer than the watermark.
    fresh: bool,
}

/// The matches of one query that have a row stamped after the watermark.
pub struct Search {
    pub watermark: u32,
    frames: Vec<Frame>,
    registers: Vec<u32>,
}

impl Search {
    pub fn new(query: &Query, snapshot: &Snapshot, watermark: u32) -> Search {
        let mut search = Search {
            watermark,
            frames: Vec::with_capacity(query.atoms.len()),
            registers: vec![0; query.registers],
        };
        search.open(&query.atoms[0], snapshot, false);
        search
    }

    pub fn is_finished(&self) -> bool {
        self.frames.is_empty()
    }

    /// The registers of the next match. `None` if the search is finished or out of fuel, of which
    /// it spends one unit for each row that it tries.
    #[inline]
    pub fn next(&mut self, query: &Query, snapshot: &Snapshot, fuel: &mut u32) -> Option<&[u32]> {
        while *fuel > 0 {
            let depth = self.frames.len();
            let frame = self.frames.last_mut()?;
            let Some(candidate) = frame.candidates.next() else {
                self.frames.pop();
                continue;
            };
            *fuel -= 1;
            let atom = &query.atoms[depth - 1];
            let number = if atom.joins.is_some() {
                snapshot.parents[candidate as usize]
            } else if atom.scans && atom.component != ANY {
                snapshot.rows_with(atom.component)[candidate as usize]
            } else {
                candidate
            };
            let row = &snapshot.rows[number as usize];
            let fresh = frame.fresh || row.stamp > self.watermark;
            let accepted = if atom.component == ANY {
                self.registers[atom.class] = row.class;
                snapshot.class_rows(row.class).start == number
            } else {
                row.component == atom.component && atom.accepts(snapshot, row, &mut self.registers)
            };
            if !accepted || !(fresh || self.may_become_fresh(atom, snapshot)) {
                continue;
            }
            match query.atoms.get(depth) {
                Some(next) => self.open(next, snapshot, fresh),
                None => return Some(&self.registers),
            }
        }
        None
    }

    fn may_become_fresh(&self, atom: &Atom, snapshot: &Snapshot) -> bool {
        atom.frontier.as_ref().is_none_or(|frontier| {
            frontier.iter().any(|&(register, height)| {
                snapshot.may_be_newer(self.registers[register], height, self.watermark)
            })
        })
    }

    fn open(&mut self, atom: &Atom, snapshot: &Snapshot, fresh: bool) {
        let candidates = match (atom.joins, atom.scans, atom.component) {
            (Some(child), ..) => snapshot.parents_of(self.registers[child]),
            (_, _, ANY) => 0..snapshot.rows.len() as u32,
            (_, true, component) => 0..snapshot.rows_with(component).len() as u32,
            (_, false, component) => {
                snapshot.class_rows_with(self.registers[atom.class], component)
            }
        };
        self.frames.push(Frame { candidates, fresh });
    }
}
