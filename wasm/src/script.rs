//! Straight-line scripts that add nodes and unite classes. Specifications, right-hand sides and the
//! results of computed rules all arrive in this form, children first, so nothing recurses.
//!
//! An instruction is `component attribute arity child...`, whose result is the node's class, or
//! `UNION left right`, which has none. Attributes, children and sides are operands.

use crate::children::Children;
use crate::journal::{Graph, UNION};
use crate::node::{to_id, Node};
use crate::words::{Operand, Words};
use egg::Id;

/// Runs a script and leaves its results in `results`. `outer` resolves `Operand::Outer`.
/// Returns whether it united two classes.
#[inline]
pub fn run(
    graph: &mut Graph,
    script: &[u32],
    outer: impl Fn(u32) -> u32,
    results: &mut Vec<Id>,
) -> bool {
    results.clear();
    let mut united = false;
    let mut words = Words(script);
    while !words.is_empty() {
        match words.take() {
            UNION => {
                let left = class(words.take(), results, &outer);
                let right = class(words.take(), results, &outer);
                // On a tie egg keeps the left id: the matched class, whose rows then stay old.
                if graph.find(left) != graph.find(right) {
                    united |= graph.union(left, right);
                }
            }
            component => {
                let mut node = node(component, &mut words, results, &outer);
                // Most nodes are there already, and `add` would copy them before it looked.
                let known = graph.lookup(&mut node);
                results.push(known.unwrap_or_else(|| graph.add(node)));
            }
        }
    }
    united
}

/// The class of the last node of a script without unions, if the e-graph holds all its nodes.
pub fn look_up(graph: &Graph, script: &[u32]) -> Option<Id> {
    let mut results = Vec::new();
    let mut words = Words(script);
    while !words.is_empty() {
        let node = node(words.take(), &mut words, &results, &|class| class);
        results.push(graph.lookup(node)?);
    }
    results.pop()
}

/// The most nodes that one run of a script can add.
pub fn count_nodes(script: &[u32]) -> u32 {
    let mut words = Words(script);
    let mut count = 0;
    while !words.is_empty() {
        let is_union = words.take() == UNION;
        words.take();
        if is_union {
            words.take();
        } else {
            words.list();
            count += 1;
        }
    }
    count
}

#[inline]
fn node(component: u32, words: &mut Words, results: &[Id], outer: &impl Fn(u32) -> u32) -> Node {
    let attribute = match Operand::from(words.take()) {
        Operand::Inner(attribute) => attribute,
        Operand::Outer(register) => outer(register),
    };
    Node {
        component,
        attribute,
        children: Children::from_words(words.list(), |word| class(word, results, outer)),
    }
}

#[inline]
fn class(word: u32, results: &[Id], outer: &impl Fn(u32) -> u32) -> Id {
    match Operand::from(word) {
        Operand::Inner(instruction) => results[instruction as usize],
        Operand::Outer(number) => to_id(outer(number)),
    }
}
