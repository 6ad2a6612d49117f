//! A rule in the core: its query, what it does with a match, and what it has seen.

use crate::journal::Graph;
use crate::offered::Offered;
use crate::query::Query;
use crate::script;
use crate::search::Search;
use crate::snapshot::Snapshot;
use egg::Id;

/// Adding a node takes about as long as trying this many rows.
const FUEL_FOR_A_NODE: u32 = 8;
/// The most matches that one call hands to the host.
const BATCH: u32 = 2048;

pub struct Rule {
    pub query: Query,
    /// The registers that make up a match.
    pub width: usize,
    /// Present if the host must see the matches.
    pub offered: Option<Offered>,
    /// The last epoch that the rule searched to the end.
    pub watermark: u32,
    pub matches: u64,
    /// If present, the matches that have united classes.
    pub trace: Option<Vec<u32>>,
    /// The right-hand side and its unions. Empty if the host computes it.
    script: Vec<u32>,
    script_nodes: u32,
    results: Vec<Id>,
}

impl Rule {
    pub fn new(
        query: &[u32],
        script: Vec<u32>,
        classes: usize,
        attributes: usize,
        offers: bool,
    ) -> Rule {
        Rule {
            query: Query::read(query),
            width: classes + attributes,
            offered: offers.then(|| Offered::new(classes, attributes)),
            watermark: 0,
            matches: 0,
            trace: None,
            script_nodes: script::count_nodes(&script),
            script,
            results: Vec::new(),
        }
    }

    /// Applies matches, or returns them for the host, until `fuel` or the `room` for nodes is spent.
    pub fn advance(
        &mut self,
        search: &mut Search,
        snapshot: &Snapshot,
        graph: &mut Graph,
        mut fuel: u32,
        room: u32,
    ) -> Vec<u32> {
        let mut batch = Vec::new();
        let nodes = self.script_nodes.max(1);
        let mut quota = room.div_ceil(nodes).max(1);
        if self.offered.is_some() {
            quota = quota.min(BATCH);
        }
        let since = search.watermark;
        while quota > 0 {
            let Some(registers) = search.next(&self.query, snapshot, &mut fuel) else {
                break;
            };
            fuel = fuel.saturating_sub(nodes.saturating_mul(FUEL_FOR_A_NODE));
            if let Some(offered) = &mut self.offered {
                if !offered.admit(registers, snapshot, since) {
                    continue;
                }
                batch.extend(registers[..self.width].iter().copied());
            } else {
                self.apply(graph, registers);
            }
            self.matches += 1;
            quota -= 1;
        }
        batch
    }

    #[inline]
    pub fn apply(&mut self, graph: &mut Graph, registers: &[u32]) {
        let outer = |register| registers[register as usize];
        let united = script::run(graph, &self.script, outer, &mut self.results);
        if let (true, Some(trace)) = (united, &mut self.trace) {
            trace.extend_from_slice(&registers[..self.width]);
        }
    }
}
