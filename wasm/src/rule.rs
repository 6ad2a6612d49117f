//! A rule in the core: its query, what it does with a match, and what it has seen.

use crate::graph::Graph;
use crate::offered::Offered;
use crate::query::Query;
use crate::script::{Script, MOST_SETS};
use crate::search::Search;

/// Adding a node takes about as long as trying this many rows.
const FUEL_FOR_A_NODE: u32 = 2;
/// The most matches that one call hands to the host.
const BATCH: u32 = 2048;
/// Matches that wait to be applied together stay in the first-level cache.
const MOST_WAITING_WORDS: usize = 2048;

#[derive(Clone, Copy)]
pub enum Audience {
    /// The core applies the matches itself.
    Core,
    /// The host sees each once. This is the rule's number in `Offered`.
    Once(u32),
    /// The host sees all that a search finds.
    Always,
}

/// A test on what the last analysis knows of two classes.
struct Guard {
    test: u32,
    registers: [u32; 2],
    /// The values that it last saw, and its answer. Of most classes nothing is known.
    last: Option<([u32; 2], bool)>,
}

pub struct Rule {
    pub query: Query,
    /// A match is the first `width`. The query and the script have the others.
    pub registers: Vec<u32>,
    pub width: usize,
    audience: Audience,
    guards: Vec<Guard>,
    /// The last epoch that the rule searched to the end.
    pub watermark: u32,
    pub matches: u64,
    /// If present, the matches that have united classes.
    pub trace: Option<Vec<u32>>,
    script: Script,
    /// Copies of the registers, for the matches that the script runs on together.
    sets: Vec<u32>,
    waiting: usize,
}

impl Rule {
    /// A guard is `test register register`.
    pub fn new(
        [query, guards, script]: [&[u32]; 3],
        width: usize,
        audience: Audience,
        graph: &mut Graph,
    ) -> Rule {
        let mut registers = Vec::new();
        let query = Query::read(query, graph, &mut registers);
        if !guards.is_empty() || matches!(audience, Audience::Once(_)) {
            graph.analyses.are_read = true;
            for atom in &query.atoms {
                graph.tables[atom.table as usize].is_watched = true;
            }
        }
        let guards = guards.chunks_exact(3).map(|words| Guard {
            test: words[0],
            registers: [words[1], words[2]],
            last: None,
        });
        Rule {
            query,
            script: Script::read(script, graph, &mut registers),
            registers,
            width,
            audience,
            guards: guards.collect(),
            watermark: 0,
            matches: 0,
            trace: None,
            sets: Vec::new(),
            waiting: 0,
        }
    }

    /// Applies matches, or returns them for the host, until `fuel` or the `room` for nodes is spent.
    #[inline(never)]
    pub fn advance(
        &mut self,
        search: &mut Search,
        graph: &mut Graph,
        offered: &mut Offered,
        mut fuel: i32,
        room: u32,
    ) -> Vec<u32> {
        let mut batch = Vec::new();
        let nodes = self.script.results.len().max(1) as u32;
        let last_id = graph.ids().saturating_add(room);
        let mut quota = room.div_ceil(nodes).clamp(1, BATCH);
        while search.next(&mut self.query, graph, &mut self.registers, &mut fuel) {
            fuel -= (nodes * FUEL_FOR_A_NODE) as i32;
            self.matches += 1;
            if !self.guards.is_empty() && !self.passes_guards(graph) {
                continue;
            }
            let found = &self.registers[..self.width];
            match self.audience {
                Audience::Core => self.apply_soon(graph),
                Audience::Once(rule) if !offered.admit(rule, found, graph, search.watermark) => {
                    self.matches -= 1;
                    continue;
                }
                _ => batch.extend(found.iter().copied()),
            }
            quota -= 1;
            if quota == 0 {
                self.apply_now(graph);
                quota = last_id
                    .saturating_sub(graph.ids())
                    .div_ceil(nodes)
                    .min(BATCH);
                if quota == 0 || !batch.is_empty() {
                    break;
                }
            }
        }
        self.apply_now(graph);
        batch
    }

    /// Runs the script on matches that the host has let through.
    pub fn apply(&mut self, matches: &[u32], graph: &mut Graph) {
        for found in matches.chunks_exact(self.width) {
            self.registers[..self.width].copy_from_slice(found);
            self.apply_soon(graph);
        }
        self.apply_now(graph);
    }

    #[inline(always)]
    fn apply_soon(&mut self, graph: &mut Graph) {
        let width = self.registers.len();
        if self.sets.len() < (self.waiting + 1) * width {
            self.sets.extend_from_slice(&self.registers);
        }
        let set = &mut self.sets[self.waiting * width..][..self.width];
        for (copy, &register) in set.iter_mut().zip(&self.registers) {
            *copy = register;
        }
        self.waiting += 1;
        if self.waiting == MOST_SETS || self.waiting * width > MOST_WAITING_WORDS {
            self.apply_now(graph);
        }
    }

    #[inline(never)]
    fn apply_now(&mut self, graph: &mut Graph) {
        let width = self.registers.len();
        let sets = &mut self.sets[..std::mem::take(&mut self.waiting) * width];
        let united = self.script.run(graph, sets, width);
        if let Some(trace) = &mut self.trace {
            for (set, registers) in sets.chunks_exact(width).enumerate() {
                if united >> set & 1 == 1 {
                    trace.extend_from_slice(&registers[..self.width]);
                }
            }
        }
    }

    #[inline(always)]
    fn passes_guards(&mut self, graph: &mut Graph) -> bool {
        let Some(knowledge) = graph.analyses.all.last_mut() else {
            return false;
        };
        self.guards.iter_mut().all(|guard| {
            let value = |at: usize| self.registers[guard.registers[at] as usize] as usize;
            let values = [knowledge.values[value(0)], knowledge.values[value(1)]];
            match guard.last {
                Some((last, holds)) if last[0] == values[0] && last[1] == values[1] => holds,
                _ => {
                    let holds = knowledge.oracle.holds(guard.test, values[0], values[1]);
                    guard.last.insert((values, holds)).1
                }
            }
        })
    }
}
