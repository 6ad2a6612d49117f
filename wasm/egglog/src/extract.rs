//! Lets the host choose a term in the place of egglog's, and prints that as egglog would.

use crate::graph::Graph;
use crate::host::{Event, ask};
use crate::printing::text_of_term;
use egglog::{ArcSort, EGraph, Term, TermDag, TermId, Value};

/// The text of the host's term, and its cost as a tree. Without a `root`, egglog's term shows
/// which class is meant, if a constructor is at its top.
pub async fn choose(
    egraph: &EGraph,
    root: Option<(ArcSort, Value)>,
    terms: &TermDag,
    term: TermId,
) -> Option<(String, u64)> {
    let graph = match (root, terms.get(term)) {
        (Some(root), _) => Graph::reached_from(egraph, vec![root]),
        (None, Term::App(name, _)) => {
            let sort = &egraph.get_function(name)?.func_type().output;
            Graph::of_sorts(egraph, std::iter::once(sort))
        }
        (None, _) => return None,
    };
    // egglog keeps its choices to itself. They are the nodes that make the subterms of its term.
    let mut scratch = terms.clone();
    let own = build(&graph, &mut scratch, |_, made| made < terms.size());
    let root = own
        .iter()
        .position(|it| it.is_some_and(|it| it.term == term))?;
    let choices: Vec<_> = own
        .iter()
        .map(|it| it.map_or(-1, |it| it.node as i32))
        .collect();

    let event = Event::Choose {
        graph: graph.priced(Some(root)),
        choices: &choices,
    };
    let choices: Vec<i32> = ask(event).await;
    let is_chosen = |node: usize, _| choices[graph.nodes[node].class] == node as i32;
    let chosen = build(&graph, &mut scratch, is_chosen)[root].expect("the choice is valid");
    Some((text_of_term(&scratch, chosen.term), chosen.tree_cost))
}

#[derive(Clone, Copy)]
struct Built {
    node: usize,
    term: TermId,
    tree_cost: u64,
}

/// From the leaves up, gives each class the first of its nodes that `suits`, with the term made.
fn build(
    graph: &Graph,
    terms: &mut TermDag,
    suits: impl Fn(usize, TermId) -> bool,
) -> Vec<Option<Built>> {
    let mut built: Vec<Option<Built>> = vec![None; graph.classes.len()];
    let mut parents = vec![vec![]; built.len()];
    let mut missing: Vec<_> = graph.nodes.iter().map(|it| it.children.len()).collect();
    for (number, node) in graph.nodes.iter().enumerate() {
        for &child in &node.children {
            parents[child].push(number);
        }
    }
    let mut ready: Vec<_> = (0..missing.len()).filter(|&it| missing[it] == 0).collect();
    while let Some(number) = ready.pop() {
        let node = &graph.nodes[number];
        if built[node.class].is_some() {
            continue;
        }
        let operands = || node.children.iter().filter_map(|&child| built[child]);
        let term = graph.term(node, operands().map(|it| it.term).collect(), terms);
        if !suits(number, term) {
            continue;
        }
        built[node.class] = Some(Built {
            node: number,
            term,
            tree_cost: operands().fold(node.cost, |sum, it| sum.saturating_add(it.tree_cost)),
        });
        for &parent in &parents[node.class] {
            missing[parent] -= 1;
            if missing[parent] == 0 {
                ready.push(parent);
            }
        }
    }
    built
}
