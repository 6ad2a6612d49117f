//! Finds the matches of a query that have a row newer than a watermark, each once, with an explicit
//! stack so that it can pause after any row.
//!
//! It is semi-naive: in round k, atom k takes a new row, those before it old rows, and those after
//! it any. Within a round, each partial match goes on with the atom that has the fewest rows left
//! for it. That makes the join worst-case optimal: those rows are no more than the AGM bound of the
//! remaining atoms, and these bounds add up to no more than that of the stage before.

use crate::graph::Graph;
use crate::index::key_of;
use crate::query::{Query, Step};
use crate::table::HIDDEN;

/// So few rows are quicker to test than to look up by more columns.
const FEW: u32 = 2;
/// A scan that nothing joins multiplies all later work, so it must be this many times shorter.
const SCAN_PENALTY: u32 = 8;

/// The rows that a step has yet to try.
#[derive(Clone, Copy)]
struct Frame {
    step: usize,
    /// With an index, `next` is a row plus one, and goes down its group. Without, it counts up.
    index: Option<usize>,
    next: u32,
    start: u32,
    end: u32,
}

pub struct Search {
    pub watermark: u32,
    /// For each atom, how many rows of its table are old, and which it may take in this round.
    old: Vec<u32>,
    ranges: Vec<(u32, u32)>,
    round: usize,
    frames: Vec<Frame>,
}

impl Search {
    pub fn new(query: &Query, graph: &mut Graph, watermark: u32) -> Search {
        // In the written order, each round could cost as much as the whole search.
        let since = if query.is_free() { watermark } else { 0 };
        if let Some(table) = query.classes {
            graph.list_classes(table, since);
        }
        let old = |table: u32| graph.tables[table as usize].rows_in(since);
        Search {
            watermark,
            old: query.atoms.iter().map(|atom| old(atom.table)).collect(),
            ranges: Vec::new(),
            round: 0,
            frames: Vec::new(),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.frames.is_empty() && self.round == self.old.len()
    }

    /// Puts the next match in the registers. False if the search is finished or out of fuel, of
    /// which it spends one unit for each row that it tries.
    #[inline(always)]
    pub fn next(
        &mut self,
        query: &mut Query,
        graph: &mut Graph,
        registers: &mut [u32],
        fuel: &mut i32,
    ) -> bool {
        while *fuel > 0 {
            let Some(frame) = self.frames.last_mut() else {
                if self.start_round(query, graph, registers) {
                    continue;
                }
                break;
            };
            let (number, step) = (frame.step, &query.steps[frame.step]);
            let table = &graph.tables[step.table];
            let row = match frame.index {
                None if frame.next < frame.end => {
                    frame.next += 1;
                    frame.next - 1
                }
                Some(index) if frame.next > frame.start => {
                    let row = frame.next - 1;
                    frame.next = table.indexes[index].earlier[row as usize];
                    row
                }
                _ => {
                    self.frames.pop();
                    continue;
                }
            };
            *fuel -= 1;
            if row >= frame.end || !accepts(step, table.row(row), registers) {
                continue;
            }
            if step.is_last {
                return true;
            }
            let steps = query.after(number, graph);
            self.open(query, steps, graph, registers);
        }
        false
    }

    #[inline(never)]
    fn start_round(&mut self, query: &mut Query, graph: &mut Graph, registers: &[u32]) -> bool {
        if self.round == self.old.len() {
            return false;
        }
        self.ranges.clear();
        for (number, (atom, &old)) in query.atoms.iter().zip(&self.old).enumerate() {
            let all = graph.tables[atom.table as usize].frozen;
            let start = if number == self.round { old } else { 0 };
            let end = if number < self.round { old } else { all };
            if start == end {
                break;
            }
            self.ranges.push((start, end));
        }
        self.round += 1;
        if self.ranges.len() == self.old.len() {
            let steps = query.steps_of(0, graph);
            self.open(query, steps, graph, registers);
        }
        true
    }

    /// Takes the step with the fewest rows, or none if some atom has no row left.
    #[inline(always)]
    fn open(&mut self, query: &Query, steps: (usize, usize), graph: &mut Graph, registers: &[u32]) {
        let mut best = None;
        let mut least = u32::MAX;
        for number in steps.0..steps.1 {
            let step = &query.steps[number];
            let (start, end) = self.ranges[step.atom];
            let mut frame = Frame {
                step: number,
                index: None,
                next: start,
                start,
                end,
            };
            let mut cost = (end - start).saturating_mul(SCAN_PENALTY);
            for probe in &step.probes {
                let key = key_of(&probe.registers, registers);
                let group = graph.tables[step.table].group(probe.index, key, end);
                if group.last <= start {
                    return;
                }
                // A group is left where its old rows begin, but its new ones must be passed.
                let walk = group
                    .count
                    .min(if start > 0 { end - start } else { u32::MAX });
                if walk <= end - start {
                    (frame.index, frame.next) = (Some(probe.index), group.last);
                }
                cost = walk.min(end - start);
                if self.frames.is_empty() {
                    cost = cost.saturating_mul(SCAN_PENALTY);
                }
                if cost <= FEW {
                    break;
                }
            }
            if cost < least || best.is_none() {
                (least, best) = (cost, Some(frame));
            }
            if least <= 1 {
                break;
            }
        }
        self.frames.extend(best);
    }
}

#[inline(always)]
fn accepts(step: &Step, cells: &[u32], registers: &mut [u32]) -> bool {
    if cells[cells.len() - 1] >= HIDDEN {
        return false;
    }
    for &(column, register) in &step.binds {
        registers[register as usize] = cells[column as usize];
    }
    (step.tests.iter())
        .all(|&(column, register)| registers[register as usize] == cells[column as usize])
}
