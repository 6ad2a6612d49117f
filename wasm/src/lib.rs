//! The core of Eggwright: an egg e-graph behind an interface of integer arrays.
//!
//! The host drives it. An iteration is `rebuild`, `take_snapshot`, and then for each rule
//! `start_search` and `search` until `is_searching` is false. Limits, schedules and analysis data
//! are the host's business, between those calls.

mod allocator;
mod journal;
mod node;
mod offered;
mod query;
mod script;
mod search;
mod snapshot;
mod words;

use egg::Id;
use journal::{write_node, Graph, Journal};
use node::{to_id, to_word};
use offered::Offered;
use query::Query;
use search::Search;
use snapshot::Snapshot;
use wasm_bindgen::prelude::wasm_bindgen;

/// Each level is a pass over the snapshot, and few patterns are deep enough to repay more.
const MOST_LEVELS: usize = 4;
/// Adding a node takes about as long as trying this many rows.
const FUEL_FOR_A_NODE: u32 = 8;
/// The most matches that one call hands to the host.
const BATCH: u32 = 2048;

struct Rule {
    query: Query,
    /// The right-hand side and its union. Empty if the host computes it.
    script: Vec<u32>,
    script_nodes: u32,
    /// Present if the host must see the matches.
    offered: Option<Offered>,
    /// The last epoch that the rule searched to the end.
    watermark: u32,
}

#[wasm_bindgen]
pub struct Core {
    graph: Graph,
    snapshot: Snapshot,
    rules: Vec<Rule>,
    search: Option<(usize, Search)>,
    results: Vec<Id>,
    /// Ids issued, less nodes in the e-graph, at the last rebuild.
    duplicates: usize,
    bytes_before: usize,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(keeps_journal: bool) -> Core {
        Core {
            bytes_before: allocator::bytes_in_use(),
            graph: Graph::new(Journal {
                records: keeps_journal.then(Vec::new),
                renamings: 0,
                snapshot_ids: 0,
            }),
            snapshot: Snapshot::default(),
            rules: Vec::new(),
            search: None,
            results: Vec::new(),
            duplicates: 0,
        }
    }

    /// Returns the number of a new rule, which the core applies by itself.
    #[wasm_bindgen(js_name = addRule)]
    pub fn add_rule(&mut self, query: &[u32], script: Vec<u32>) -> usize {
        self.rules.push(Rule {
            query: Query::read(query),
            script_nodes: script::count_nodes(&script),
            script,
            offered: None,
            watermark: 0,
        });
        self.rules.len() - 1
    }

    /// Makes `search` return a rule's matches, and not apply them. A match is the rule's first
    /// registers: so many classes, then so many attributes.
    #[wasm_bindgen(js_name = offerMatches)]
    pub fn offer_matches(&mut self, rule: usize, classes: usize, attributes: usize) {
        self.rules[rule].offered = Some(Offered::new(classes, attributes));
    }

    /// Runs a script whose outer operands are classes, and returns its results.
    pub fn run(&mut self, script: &[u32]) -> Vec<u32> {
        script::run(&mut self.graph, script, |class| class, &mut self.results);
        self.results.iter().map(|&id| to_word(id)).collect()
    }

    #[wasm_bindgen(js_name = lookUp)]
    pub fn look_up(&self, script: &[u32]) -> Option<u32> {
        script::look_up(&self.graph, script).map(to_word)
    }

    pub fn find(&self, class: u32) -> u32 {
        to_word(self.graph.find(to_id(class)))
    }

    /// Restores congruence. A search that is under way can go on afterwards.
    pub fn rebuild(&mut self) {
        if !self.graph.clean {
            self.graph.rebuild();
            self.duplicates = self.graph.nodes().len() - self.graph.total_number_of_nodes();
        }
    }

    /// Starts an epoch, and says whether it can hold any match that the last one did not.
    #[wasm_bindgen(js_name = takeSnapshot)]
    pub fn take_snapshot(&mut self) -> bool {
        self.rebuild();
        self.search = None;
        for offered in self.rules.iter_mut().flat_map(|rule| &mut rule.offered) {
            offered.canonicalize(&self.graph);
        }
        let levels = self.rules.iter().map(|rule| rule.query.levels()).max();
        let levels = levels.unwrap_or(0).min(MOST_LEVELS);
        self.snapshot = self.snapshot.next(&self.graph, levels);
        self.graph.analysis.snapshot_ids = self.graph.nodes().len();
        self.snapshot.has_news()
    }

    /// Begins to look for the matches that a rule has not seen, and abandons any other search.
    #[wasm_bindgen(js_name = startSearch)]
    pub fn start_search(&mut self, rule: usize) {
        let Rule {
            query, watermark, ..
        } = &self.rules[rule];
        self.search = Some((rule, Search::new(query, &self.snapshot, *watermark)));
    }

    #[wasm_bindgen(js_name = isSearching)]
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Goes on with the search until it has spent `fuel`, or its matches could have added `room`
    /// nodes. Returns the matches that the host must see.
    ///
    /// The search ends only in a call that returns none, so the watermark never passes a match
    /// that the host has not come back from.
    pub fn search(&mut self, mut fuel: u32, room: u32) -> Vec<u32> {
        let mut batch = Vec::new();
        let Some((rule, search)) = &mut self.search else {
            return batch;
        };
        let rule = &mut self.rules[*rule];
        let nodes = rule.script_nodes.max(1);
        let mut quota = room.div_ceil(nodes).max(1);
        if rule.offered.is_some() {
            quota = quota.min(BATCH);
        }
        while quota > 0 {
            let Some(registers) = search.next(&rule.query, &self.snapshot, &mut fuel) else {
                break;
            };
            fuel = fuel.saturating_sub(nodes.saturating_mul(FUEL_FOR_A_NODE));
            if let Some(offered) = &mut rule.offered {
                if !offered.admit(registers, &self.snapshot, rule.watermark) {
                    continue;
                }
                batch.extend_from_slice(&registers[..offered.width]);
            } else {
                let outer = |register| registers[register as usize];
                script::run(&mut self.graph, &rule.script, outer, &mut self.results);
            }
            quota -= 1;
        }
        if search.is_finished() && batch.is_empty() {
            rule.watermark = self.snapshot.epoch;
            self.search = None;
        }
        batch
    }

    /// Runs a rule's script on matches that `search` returned.
    pub fn apply(&mut self, rule: usize, matches: &[u32]) {
        let rule = &self.rules[rule];
        let offered = rule.offered.as_ref().expect("the rule offers its matches");
        for registers in matches.chunks_exact(offered.width) {
            let outer = |register| registers[register as usize];
            script::run(&mut self.graph, &rule.script, outer, &mut self.results);
        }
    }

    /// The additions and unions since the last call.
    #[wasm_bindgen(js_name = takeJournal)]
    pub fn take_journal(&mut self) -> Vec<u32> {
        let records = self.graph.analysis.records.as_mut();
        records.map(std::mem::take).unwrap_or_default()
    }

    /// Notes that the analysis data of these classes has changed, so that rules look at them again.
    /// Returns the records of the nodes that read them.
    #[wasm_bindgen(js_name = markChanged)]
    pub fn mark_changed(&mut self, classes: &[u32]) -> Vec<u32> {
        let mut classes: Vec<u32> = classes.iter().map(|&class| self.find(class)).collect();
        classes.sort_unstable();
        classes.dedup();
        let mut parents = Vec::new();
        for class in classes {
            let class = &mut self.graph[to_id(class)];
            class.data.data_epoch = self.snapshot.epoch + 1;
            parents.extend(class.parents());
        }
        parents.sort_unstable();
        parents.dedup();
        let mut records = Vec::new();
        for id in parents {
            let node = self.graph.id_to_node(id);
            write_node(&self.graph, node, self.graph.find(id), &mut records);
        }
        records
    }

    /// The records of all nodes, class by class. The e-graph must be rebuilt.
    pub fn records(&self) -> Vec<u32> {
        let mut records = Vec::new();
        for class in self.graph.classes() {
            for node in &class.nodes {
                write_node(&self.graph, node, class.id, &mut records);
            }
        }
        records
    }

    /// Exact after a rebuild. Until then it includes nodes that congruence will find equal.
    #[wasm_bindgen(js_name = nodeCount)]
    pub fn node_count(&self) -> usize {
        self.graph.nodes().len() - self.duplicates
    }

    #[wasm_bindgen(js_name = classCount)]
    pub fn class_count(&self) -> usize {
        self.graph.number_of_classes()
    }

    /// Every class id is below this.
    #[wasm_bindgen(js_name = idCount)]
    pub fn id_count(&self) -> usize {
        self.graph.nodes().len()
    }

    #[wasm_bindgen(js_name = bytesInUse)]
    pub fn bytes_in_use(&self) -> usize {
        allocator::bytes_in_use().saturating_sub(self.bytes_before)
    }
}
