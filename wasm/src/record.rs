//! The e-graph of record, which is egg's. Extraction, inspection and export read it, and nothing else.
//!
//! egg's `rebuild` passes over every class, so the record is not kept up while rules run. When it is
//! read, it takes in the nodes that have lasted and the unions, and is rebuilt once. It must then
//! have the size that the tables have, so each read also checks their congruence against egg's.

use crate::children::Children;
use crate::graph::{flag, Graph};
use crate::node::{to_id, to_word, Node};
use egg::{EGraph, Id};

/// About what egg will take for a node.
const BYTES_FOR_A_NODE: usize = 160;
const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub struct Record {
    egraph: EGraph<Node, ()>,
    /// By an id of ours, one of egg's in the same class.
    theirs: Vec<u32>,
    /// By an id of egg's, one of ours.
    ours: Vec<u32>,
    /// The ids and unions of the graph at the last reading.
    seen: (u32, u32),
}

impl Record {
    pub fn bytes_owed(&self, graph: &Graph) -> usize {
        let missing = graph.nodes.saturating_sub(self.ours.len());
        missing.saturating_mul(BYTES_FOR_A_NODE)
    }

    /// Calls `visit` with each node, class by class: its component, its key, and its class.
    pub fn read(&mut self, graph: &mut Graph, mut visit: impl FnMut(&mut Graph, u32, &[u32], u32)) {
        self.catch_up(graph);
        let mut key = Vec::new();
        let ours = |id: Id| self.ours[usize::from(id)];
        // In order of age, children lie near their parents, which halves the time of extraction.
        let mut classes = vec![None; graph.ids() as usize];
        for class in self.egraph.classes() {
            classes[ours(class.id) as usize] = Some(class);
        }
        for class in classes.into_iter().flatten() {
            for node in &class.nodes {
                key.clear();
                key.push(node.attribute);
                key.extend(node.children.iter().map(|&id| ours(id)));
                visit(graph, node.component, &key, ours(class.id));
            }
        }
    }

    pub fn catch_up(&mut self, graph: &mut Graph) {
        graph.rebuild();
        if self.seen == (graph.ids(), graph.unions) {
            return;
        }
        let known = self.seen.0;
        self.seen = (graph.ids(), graph.unions);
        self.theirs.resize(graph.ids() as usize, ABSENT);
        let mut is_written = vec![false; graph.ids() as usize];
        // The children of a node were there before it, so this order writes them first.
        for id in 0..graph.ids() {
            let node = graph.survivor(id);
            let class = graph.leaders.find(id);
            if std::mem::replace(&mut is_written[node as usize], true) && id >= known {
                continue;
            }
            if id >= known {
                let (component, key) = graph.node(node);
                let child = |class: u32| to_id(self.theirs[class as usize]);
                let added = self.egraph.add(Node {
                    component,
                    attribute: key[0],
                    children: Children::from_words(&key[1..], child),
                });
                self.join(class, to_word(added));
            } else if self.theirs[id as usize] != ABSENT {
                self.join(class, self.theirs[id as usize]);
            }
        }
        self.egraph.rebuild();
        let size = (
            self.egraph.total_number_of_nodes(),
            self.egraph.number_of_classes(),
        );
        assert!(size == (graph.nodes, graph.classes));
        self.ours.resize(self.egraph.nodes().len(), ABSENT);
        for class in (0..graph.ids()).filter(|&id| graph.leaders.is_class(id)) {
            let theirs = self.egraph.find(to_id(self.theirs[class as usize]));
            self.ours[usize::from(theirs)] = class;
        }
    }

    fn join(&mut self, class: u32, theirs: u32) {
        match self.theirs[class as usize] {
            ABSENT => self.theirs[class as usize] = theirs,
            other => _ = self.egraph.union(to_id(other), to_id(theirs)),
        }
    }

    /// For each node that `read` visits, the id of the node in the tables.
    pub fn nodes(&mut self, graph: &mut Graph) -> Vec<u32> {
        let mut nodes = Vec::with_capacity(graph.nodes);
        self.read(graph, |graph, component, key, _| {
            let table = graph.table_of(component, key.len() - 1);
            nodes.extend(graph.tables[table as usize].memo.get(key));
        });
        nodes
    }

    /// For each node that `read` visits, what it is subsumed from. Empty if none is subsumed.
    pub fn subsumptions(&mut self, graph: &mut Graph) -> Vec<u8> {
        if graph.flags.iter().all(|flags| flags & flag::SUBSUMED == 0) {
            return Vec::new();
        }
        (self.nodes(graph).into_iter())
            .map(|node| graph.flags[node as usize] & flag::SUBSUMED)
            .collect()
    }

    /// For each node that `read` visits, the id under which it was first added.
    pub fn first_ids(&mut self, graph: &mut Graph) -> Vec<u32> {
        let nodes = self.nodes(graph);
        let mut first = vec![0; graph.ids() as usize];
        for id in (0..graph.ids()).rev() {
            first[graph.survivor(id) as usize] = id;
        }
        nodes.into_iter().map(|node| first[node as usize]).collect()
    }
}
