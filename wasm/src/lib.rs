//! The core of Eggwright: an egg e-graph behind an interface of integer arrays.
//!
//! The host drives it. An iteration is `rebuild`, `take_snapshot`, and then for each rule
//! `start_search` and `search` until `is_searching` is false. Limits, schedules and analysis data
//! are the host's business, between those calls.

mod allocator;
mod children;
mod journal;
mod node;
mod offered;
mod query;
mod rule;
mod script;
mod search;
mod snapshot;
mod words;

use egg::{Id, Language};
use journal::{write_node, Graph, Journal};
use node::{to_id, to_word};
use rule::Rule;
use rustc_hash::FxHashMap;
use search::Search;
use snapshot::Snapshot;
use wasm_bindgen::prelude::wasm_bindgen;

/// Each level is a pass over the snapshot, and few patterns are deep enough to repay more.
const MOST_LEVELS: usize = 4;

#[wasm_bindgen]
pub struct Core {
    graph: Graph,
    snapshot: Snapshot,
    rules: Vec<Rule>,
    search: Option<(usize, Search)>,
    results: Vec<Id>,
    /// Ids issued, less nodes in the e-graph, at the last rebuild.
    duplicates: usize,
    /// Ids issued at the last rebuild.
    rebuilt_ids: usize,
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
                epoch: 0,
            }),
            snapshot: Snapshot::default(),
            rules: Vec::new(),
            search: None,
            results: Vec::new(),
            duplicates: 0,
            rebuilt_ids: 0,
        }
    }

    /// Returns the number of a new rule. A match is its first registers: so many classes, then so
    /// many attributes. If the rule `offers` them, `search` returns matches and does not apply them.
    #[wasm_bindgen(js_name = addRule)]
    pub fn add_rule(
        &mut self,
        query: &[u32],
        script: Vec<u32>,
        classes: usize,
        attributes: usize,
        offers: bool,
    ) -> usize {
        self.rules
            .push(Rule::new(query, script, classes, attributes, offers));
        self.rules.len() - 1
    }

    #[wasm_bindgen(js_name = dropLastRule)]
    pub fn drop_last_rule(&mut self) {
        self.search = None;
        self.rules.pop();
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
            self.rebuilt_ids = self.graph.nodes().len();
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
        self.graph.analysis.epoch = self.snapshot.epoch;
        self.graph.analysis.snapshot_ids = self.graph.nodes().len();
        self.snapshot.latest_stamp() == self.snapshot.epoch
    }

    /// False only if the rule has seen all its matches.
    #[wasm_bindgen(js_name = mayMatch)]
    pub fn may_match(&self, rule: usize) -> bool {
        let rule = &self.rules[rule];
        rule.query.may_be_newer(&self.snapshot, rule.watermark)
    }

    /// Begins to look for a rule's matches, all or only those that it has not seen, and abandons
    /// any other search.
    #[wasm_bindgen(js_name = startSearch)]
    pub fn start_search(&mut self, rule: usize, incremental: bool) {
        let Rule {
            query, watermark, ..
        } = &self.rules[rule];
        if query.joins() {
            self.snapshot.index_parents();
        }
        let since = if incremental { *watermark } else { 0 };
        self.search = Some((rule, Search::new(query, &self.snapshot, since)));
    }

    #[wasm_bindgen(js_name = isSearching)]
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Goes on with the search until it has spent `fuel`, and only counts. The rule stays as it was.
    pub fn count(&mut self, mut fuel: u32) -> u32 {
        let Some((rule, search)) = &mut self.search else {
            return 0;
        };
        let mut count = 0;
        while search
            .next(&self.rules[*rule].query, &self.snapshot, &mut fuel)
            .is_some()
        {
            count += 1;
        }
        if search.is_finished() {
            self.search = None;
        }
        count
    }

    /// Goes on with the search until it has spent `fuel`, or its matches could have added `room`
    /// nodes. Returns the matches that the host must see.
    ///
    /// The search ends only in a call that returns none, so the watermark never passes a match
    /// that the host has not come back from.
    pub fn search(&mut self, fuel: u32, room: u32) -> Vec<u32> {
        let Some((rule, search)) = &mut self.search else {
            return Vec::new();
        };
        let rule = &mut self.rules[*rule];
        let batch = rule.advance(search, &self.snapshot, &mut self.graph, fuel, room);
        if search.is_finished() && batch.is_empty() {
            rule.watermark = self.snapshot.epoch;
            self.search = None;
        }
        batch
    }

    /// Runs a rule's script on matches that `search` returned.
    pub fn apply(&mut self, rule: usize, matches: &[u32]) {
        let rule = &mut self.rules[rule];
        for registers in matches.chunks_exact(rule.width) {
            rule.apply(&mut self.graph, registers);
        }
    }

    /// How many matches a rule has applied or offered so far.
    #[wasm_bindgen(js_name = matchCount)]
    pub fn match_count(&self, rule: usize) -> f64 {
        self.rules[rule].matches as f64
    }

    /// Starts to keep the matches with which a rule's script unites classes, and returns those kept.
    #[wasm_bindgen(js_name = takeTrace)]
    pub fn take_trace(&mut self, rule: usize) -> Vec<u32> {
        self.rules[rule]
            .trace
            .replace(Vec::new())
            .unwrap_or_default()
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

    /// For each of `records`, the id under which the node was first added.
    #[wasm_bindgen(js_name = firstIds)]
    pub fn first_ids(&self) -> Vec<u32> {
        let mut first = FxHashMap::default();
        for (id, node) in (0..).zip(self.graph.nodes()) {
            let node = node.clone().map_children(|child| self.graph.find(child));
            first.entry(node).or_insert(id);
        }
        let nodes = self.graph.classes().flat_map(|class| &class.nodes);
        nodes.map(|node| first[node]).collect()
    }

    /// The record of each id's node as it was added, so its children have smaller ids.
    pub fn originals(&self) -> Vec<u32> {
        let mut records = Vec::new();
        for (id, node) in (0..).zip(self.graph.nodes()) {
            records.extend([
                node.component,
                node.attribute,
                id,
                node.children.len() as u32,
            ]);
            records.extend(node.children.iter().map(|&child| to_word(child)));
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

    /// The nodes added since the last rebuild, which the next one must visit.
    #[wasm_bindgen(js_name = pendingCount)]
    pub fn pending_count(&self) -> usize {
        self.graph.nodes().len() - self.rebuilt_ids
    }

    #[wasm_bindgen(js_name = bytesInUse)]
    pub fn bytes_in_use(&self) -> usize {
        allocator::bytes_in_use().saturating_sub(self.bytes_before)
    }
}
