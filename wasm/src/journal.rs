//! Analysis data lives in the host. This egg analysis only writes down additions and unions, in
//! order, for the host to replay.

use crate::node::{to_word, Node};
use egg::{Analysis, DidMerge, EGraph, Id};

pub type Graph = EGraph<Node, Journal>;

/// Starts a union, where a record of a node would have its component.
pub const UNION: u32 = u32::MAX;

/// Records are `component attribute class arity child...` and `UNION survivor absorbed`.
pub struct Journal {
    /// `None` if the host has no analysis to keep up.
    pub records: Option<Vec<u32>>,
    /// How many classes of the current snapshot have been absorbed, summed over all snapshots.
    pub renamings: u64,
    /// Ids below this one existed when the current snapshot was taken.
    pub snapshot_ids: usize,
    /// That of the current snapshot.
    pub epoch: u32,
}

#[derive(Debug)]
pub struct ClassState {
    id: Id,
    /// The first epoch that saw the class's present analysis data, or 0 if it never changed.
    pub data_epoch: u32,
    /// The first epoch that saw the class since it was made, or last absorbed another.
    pub grown_epoch: u32,
}

/// Appends a node's record, with canonical ids.
pub fn write_node(graph: &Graph, node: &Node, class: Id, records: &mut Vec<u32>) {
    let arity = node.children.len() as u32;
    records.extend([node.component, node.attribute, to_word(class), arity]);
    records.extend(node.children.iter().map(|&id| to_word(graph.find(id))));
}

impl Analysis<Node> for Journal {
    type Data = ClassState;

    fn make(graph: &mut Graph, node: &Node, id: Id) -> ClassState {
        if let Some(mut records) = graph.analysis.records.take() {
            write_node(graph, node, id, &mut records);
            graph.analysis.records = Some(records);
        }
        ClassState {
            id,
            data_epoch: 0,
            grown_epoch: graph.analysis.epoch + 1,
        }
    }

    fn merge(&mut self, survivor: &mut ClassState, absorbed: ClassState) -> DidMerge {
        if let Some(records) = &mut self.records {
            records.extend([UNION, to_word(survivor.id), to_word(absorbed.id)]);
        }
        self.renamings += u64::from(usize::from(absorbed.id) < self.snapshot_ids);
        survivor.data_epoch = survivor.data_epoch.max(absorbed.data_epoch);
        survivor.grown_epoch = self.epoch + 1;
        // Reporting no change keeps egg from calling `make` again: the host propagates.
        DidMerge(false, false)
    }
}
