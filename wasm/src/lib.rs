//! The core of Eggwright, behind an interface of integer arrays.
//!
//! The host drives it. An iteration is `take_snapshot`, then for each rule `start_search` and
//! `search` until `is_searching` is false, and then `propagate` until it is false. Limits and
//! schedules are the host's business, between those calls.
//!
//! The *record* of a node is `component attribute class arity child...`.

mod allocator;
mod analysis;
mod children;
mod fraction;
mod graph;
mod index;
mod memo;
mod mentions;
mod node;
mod offered;
mod oracle;
mod outline;
mod query;
mod record;
mod rule;
mod script;
mod search;
mod snapshot;
mod table;
mod words;

use analysis::Analysis;
use graph::Graph;
use offered::Offered;
use oracle::Host;
use record::Record;
use rule::{Audience, Rule};
use script::Script;
use search::Search;
use table::Table;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub struct Core {
    graph: Graph,
    record: Record,
    rules: Vec<Rule>,
    offered: Offered,
    search: Option<(usize, Search)>,
    bytes_before: usize,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(keeps_originals: bool) -> Core {
        Core {
            bytes_before: allocator::bytes_in_use(),
            graph: Graph::new(keeps_originals),
            record: Record::default(),
            rules: Vec::new(),
            offered: Offered::default(),
            search: None,
        }
    }

    /// Returns the number of a new rule. A match is its first registers: so many classes, then so
    /// many attributes. If the rule `offers` them, `search` returns each once and does not apply it.
    #[wasm_bindgen(js_name = addRule)]
    pub fn add_rule(
        &mut self,
        query: &[u32],
        guards: &[u32],
        script: &[u32],
        classes: usize,
        attributes: usize,
        offers: bool,
    ) -> usize {
        let width = classes + attributes;
        let audience = if offers {
            Audience::Once(self.offered.enrol(classes, width))
        } else {
            Audience::Core
        };
        let rule = Rule::new([query, guards, script], width, audience, &mut self.graph);
        self.rules.push(rule);
        self.rules.len() - 1
    }

    /// Begins a search that returns all matches of a query. `drop_query` ends it.
    #[wasm_bindgen(js_name = startQuery)]
    pub fn start_query(&mut self, query: &[u32], width: usize) {
        let rule = Rule::new([query, &[], &[]], width, Audience::Always, &mut self.graph);
        self.rules.push(rule);
        self.start_search(self.rules.len() - 1, false);
    }

    #[wasm_bindgen(js_name = dropQuery)]
    pub fn drop_query(&mut self) {
        self.search = None;
        self.rules.pop();
    }

    /// Runs a script whose outer operands are classes, and returns the classes of its results.
    pub fn run(&mut self, script: &[u32]) -> Vec<u32> {
        let mut registers = Vec::new();
        let script = Script::read(script, &mut self.graph, &mut registers);
        let width = registers.len().max(1);
        script.run(&mut self.graph, &mut registers, width);
        let class = |register: u32| self.graph.leaders.find(registers[register as usize]);
        script.results.into_iter().map(class).collect()
    }

    #[wasm_bindgen(js_name = lookUp)]
    pub fn look_up(&mut self, script: &[u32]) -> Option<u32> {
        let mut registers = Vec::new();
        let script = Script::read(script, &mut self.graph, &mut registers);
        script.look_up(&mut self.graph, &mut registers)
    }

    pub fn find(&mut self, class: u32) -> u32 {
        self.graph.leaders.find(class)
    }

    /// Restores congruence. A search that is under way can go on afterwards.
    pub fn rebuild(&mut self) {
        self.graph.rebuild();
    }

    /// Starts an epoch, and says whether it can hold any match that the last one did not.
    #[wasm_bindgen(js_name = takeSnapshot)]
    pub fn take_snapshot(&mut self) -> bool {
        self.search = None;
        let absorbed = self.graph.take_snapshot();
        self.offered.rename(&absorbed, &mut self.graph);
        self.graph.snapshot.latest == self.graph.snapshot.epoch
    }

    /// False only if the rule has seen all its matches.
    #[wasm_bindgen(js_name = mayMatch)]
    pub fn may_match(&self, rule: usize) -> bool {
        let rule = &self.rules[rule];
        rule.query.may_be_newer(&self.graph, rule.watermark)
    }

    /// Begins to look for a rule's matches, all or only those that it has not seen, and abandons
    /// any other search.
    #[wasm_bindgen(js_name = startSearch)]
    pub fn start_search(&mut self, number: usize, incremental: bool) {
        let rule = &self.rules[number];
        let since = if incremental { rule.watermark } else { 0 };
        self.search = Some((number, Search::new(&rule.query, &mut self.graph, since)));
    }

    #[wasm_bindgen(js_name = isSearching)]
    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    /// Goes on with the search until it has spent `fuel`, and only counts. The rule stays as it was.
    pub fn count(&mut self, mut fuel: i32) -> u32 {
        let Some((rule, search)) = &mut self.search else {
            return 0;
        };
        let Rule {
            query, registers, ..
        } = &mut self.rules[*rule];
        let mut count = 0;
        while search.next(query, &mut self.graph, registers, &mut fuel) {
            count += 1;
        }
        if search.is_finished() {
            self.search = None;
        }
        count
    }

    /// Goes on with the search until it has spent `fuel` or added `room` nodes, and restores
    /// congruence. Returns the matches that the host must see.
    ///
    /// The search ends only in a call that returns none, so the watermark never passes a match
    /// that the host has not come back from.
    pub fn search(&mut self, fuel: i32, room: u32) -> Option<Vec<u32>> {
        let (rule, search) = self.search.as_mut()?;
        let rule = &mut self.rules[*rule];
        let batch = rule.advance(search, &mut self.graph, &mut self.offered, fuel, room);
        self.graph.rebuild();
        if search.is_finished() && batch.is_empty() {
            rule.watermark = self.graph.snapshot.epoch;
            self.search = None;
        }
        (!batch.is_empty()).then_some(batch)
    }

    /// Runs a rule's script on matches that `search` returned.
    pub fn apply(&mut self, rule: usize, matches: &[u32]) {
        self.rules[rule].apply(matches, &mut self.graph);
    }

    /// How many matches a rule has been given so far.
    #[wasm_bindgen(js_name = matchCount)]
    pub fn match_count(&self, rule: usize) -> f64 {
        self.rules[rule].matches as f64
    }

    /// Starts to keep the matches with which a rule's script unites classes, and returns those kept.
    #[wasm_bindgen(js_name = takeTrace)]
    pub fn take_trace(&mut self, rule: usize) -> Vec<u32> {
        (self.rules[rule].trace.replace(Vec::new())).unwrap_or_default()
    }

    /// Returns the number of a new analysis. The e-graph must be empty. Guards read the last one.
    #[wasm_bindgen(js_name = addAnalysis)]
    pub fn add_analysis(
        &mut self,
        host: Host,
        merges: bool,
        modifies: bool,
        subsumes: bool,
    ) -> usize {
        let analyses = &mut self.graph.analyses;
        analyses.push(Analysis::new(host, merges, modifies, subsumes));
        analyses.all.len() - 1
    }

    pub fn value(&self, analysis: usize, id: u32) -> u32 {
        self.graph.analyses.all[analysis].values[id as usize]
    }

    /// Adds to what is known of a class.
    pub fn learn(&mut self, analysis: usize, id: u32, value: u32) {
        let class = self.find(id);
        self.graph.analyses.learn(analysis, class, value);
    }

    /// Restores congruence, carries changes of data one level up, and says whether there were any.
    pub fn propagate(&mut self) -> bool {
        self.graph.propagate()
    }

    /// The ids that `modify` has not seen with their present values.
    #[wasm_bindgen(js_name = takeUnmodified)]
    pub fn take_unmodified(&mut self, analysis: usize) -> Option<Vec<u32>> {
        let ids = self.graph.analyses.all[analysis].take_unmodified(&mut self.graph.leaders);
        (!ids.is_empty()).then_some(ids)
    }

    /// Notes that `modify` has nothing for a shared value.
    #[wasm_bindgen(js_name = markInert)]
    pub fn mark_inert(&mut self, analysis: usize, value: u32) {
        self.graph.analyses.all[analysis].mark_inert(value);
    }

    /// Lets the analysis subsume nodes.
    pub fn review(&mut self) {
        self.graph.review();
    }

    /// Whether any node is subsumed from matching.
    #[wasm_bindgen(js_name = hasHidden)]
    pub fn has_hidden(&self) -> bool {
        self.graph.snapshot.has_hidden
    }

    /// See `outline.rs`.
    pub fn outline(&mut self, kinds: &[u32], count: usize) -> Vec<u32> {
        self.graph.rebuild();
        outline::outline(&self.graph, kinds, count)
    }

    /// Brings egg up to date, as every reading of it does.
    #[wasm_bindgen(js_name = updateRecord)]
    pub fn update_record(&mut self) {
        // egg can use their memory, and a search makes them again in less time than a reading takes.
        if self.search.is_none() {
            self.graph.tables.iter_mut().for_each(Table::clear_indexes);
        }
        self.record.catch_up(&mut self.graph);
    }

    /// The records of all nodes, class by class.
    pub fn records(&mut self) -> Vec<u32> {
        self.update_record();
        let mut records = Vec::new();
        (self.record).read(&mut self.graph, |_, component, key, class| {
            records.extend([component, key[0], class, key.len() as u32 - 1]);
            records.extend(key[1..].iter().copied());
        });
        records
    }

    /// For each of `records`, the id under which the node was first added.
    #[wasm_bindgen(js_name = firstIds)]
    pub fn first_ids(&mut self) -> Vec<u32> {
        self.record.first_ids(&mut self.graph)
    }

    /// For each of `records`, what the node is subsumed from. Empty if none is subsumed.
    pub fn subsumptions(&mut self) -> Vec<u8> {
        self.record.subsumptions(&mut self.graph)
    }

    /// The record of each id's node as it was added, so its children have smaller ids.
    pub fn originals(&self) -> Vec<u32> {
        self.graph.originals.clone().unwrap_or_default()
    }

    /// Exact after a rebuild. Until then it includes nodes that congruence will find equal.
    #[wasm_bindgen(js_name = nodeCount)]
    pub fn node_count(&self) -> usize {
        self.graph.nodes
    }

    #[wasm_bindgen(js_name = classCount)]
    pub fn class_count(&self) -> usize {
        self.graph.classes
    }

    /// Every id is below this.
    #[wasm_bindgen(js_name = idCount)]
    pub fn id_count(&self) -> u32 {
        self.graph.ids()
    }

    /// Not counting those that congruence made.
    #[wasm_bindgen(js_name = unionCount)]
    pub fn union_count(&self) -> u32 {
        self.graph.unions
    }

    /// With those that the e-graph of record will take when it is next read.
    #[wasm_bindgen(js_name = bytesInUse)]
    pub fn bytes_in_use(&self) -> f64 {
        let used = allocator::bytes_in_use().saturating_sub(self.bytes_before);
        used as f64 + self.record.bytes_owed(&self.graph) as f64
    }
}
