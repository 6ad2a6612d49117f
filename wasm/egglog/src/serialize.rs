//! egglog's own egraph-serialize JSON, amended so that a reader extracts what `extract` may.

use crate::graph::Extractable;
use egglog::{ArcSort, Core, EGraph, SerializeConfig, SerializedNode, Value};

/// What has been extracted, with the elements of a container in its place. As part of the e-graph's
/// state, it follows `push` and `pop`.
#[derive(Clone, Default)]
pub struct Roots(Vec<(ArcSort, Value)>);

impl Roots {
    pub fn add(egraph: &mut EGraph, root: Option<(ArcSort, Value)>) {
        let Some((sort, value)) = root else { return };
        if !sort.is_container_sort() {
            return egraph
                .extension_state_or_default::<Self>()
                .0
                .push((sort, value));
        }
        for element in egraph.read(|state| sort.inner_values(state.container_values(), value)) {
            Self::add(egraph, Some(element));
        }
    }
}

pub fn to_json(egraph: &EGraph) -> String {
    let roots = egraph.extension_state::<Roots>().cloned();
    let config = SerializeConfig {
        root_eclasses: roots.unwrap_or_default().0,
        ..Default::default()
    };
    let mut graph = egraph.serialize(config).egraph;
    // A primitive is left out unless some row holds it.
    let classes = &graph.class_data;
    graph.root_eclasses.retain(|it| classes.contains_key(it));
    for (id, node) in &mut graph.nodes {
        match egraph.from_node_id(id) {
            // The format has no other mark for a node that must not be chosen.
            SerializedNode::Function { name, .. } => {
                node.subsumed |= !Extractable::has(egraph, &name);
            }
            SerializedNode::Primitive(_) => {
                let sort = classes[&node.eclass].typ.as_deref();
                let sort = sort.and_then(|name| egraph.get_sort_by_name(name));
                if sort.is_some_and(|sort| sort.is_container_sort()) {
                    node.cost = 0u8.into();
                }
            }
            _ => {}
        }
    }
    serde_json::to_string(&graph).expect("an e-graph is plain data")
}
