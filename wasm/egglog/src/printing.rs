//! An extracted term as text. Written as a tree, one with much sharing fits into no memory.

use crate::host::{Event, tell};
use egglog::util::SymbolGen;
use egglog::{Term, TermDag, TermId};

const MOST_BYTES: usize = 64 << 20;

pub fn text_of_term(terms: &TermDag, term: TermId) -> String {
    // A term is made after its children.
    let mut lengths = Vec::<usize>::new();
    for id in 0..=term {
        lengths.push(match terms.get(id) {
            Term::App(name, children) => children
                .iter()
                .fold(name.len() + 2 + children.len(), |sum, &child| {
                    sum.saturating_add(lengths[child])
                }),
            _ => terms.to_string(id).len(),
        });
    }
    if lengths[term] <= MOST_BYTES {
        return terms.to_string(term);
    }
    tell(&Event::Warning {
        text: "As a tree this term is longer than 64 MiB, so its shared parts are named with `let`.",
    });
    terms.to_string_with_let(&mut SymbolGen::new("$".to_owned()), term)
}
