//! Constant folding, and the guards that read it.

use crate::Test;
use crate::languages::Numeric;
use egg::{Analysis, DidMerge, EGraph, Id, Symbol, merge_max};
use ordered_float::NotNan;

pub type Value = Option<NotNan<f64>>;

/// An analysis that knows the values of constant classes.
pub trait Folding: Analysis<Numeric> {
    fn value(egraph: &EGraph<Numeric, Self>, class: Id) -> Value;

    fn fold(egraph: &EGraph<Numeric, Self>, node: &Numeric) -> Value {
        let of = |class| Self::value(egraph, class);
        Some(match *node {
            Numeric::Number(value) => value,
            Numeric::Add([a, b]) => of(a)? + of(b)?,
            Numeric::Subtract([a, b]) => of(a)? - of(b)?,
            Numeric::Multiply([a, b]) => of(a)? * of(b)?,
            Numeric::Divide([a, b]) => of(a)? / of(b).filter(|divisor| *divisor != 0.0)?,
            _ => return None,
        })
    }

    fn add_numeral(egraph: &mut EGraph<Numeric, Self>, class: Id) {
        if let Some(value) = Self::value(egraph, class) {
            let numeral = egraph.add(Numeric::Number(value));
            egraph.union(class, numeral);
        }
    }
}

#[derive(Default)]
pub struct Numbers;

impl Folding for Numbers {
    fn value(egraph: &EGraph<Numeric, Self>, class: Id) -> Value {
        egraph[class].data
    }
}

impl Analysis<Numeric> for Numbers {
    type Data = Value;

    fn make(egraph: &mut EGraph<Numeric, Self>, node: &Numeric, _: Id) -> Value {
        Self::fold(egraph, node)
    }

    fn merge(&mut self, kept: &mut Value, other: Value) -> DidMerge {
        merge_max(kept, other)
    }

    fn modify(egraph: &mut EGraph<Numeric, Self>, class: Id) {
        Self::add_numeral(egraph, class);
    }
}

fn symbols<A: Folding>(egraph: &EGraph<Numeric, A>, class: Id) -> impl Iterator<Item = Symbol> {
    // A rebuild sorts the nodes of a class, with these last.
    egraph[class]
        .nodes
        .iter()
        .rev()
        .filter_map(|node| match node {
            Numeric::Leaf(name) => Some(*name),
            _ => None,
        })
}

pub fn guard<A: Folding>(name: &str) -> Option<Test<Numeric, A>> {
    Some(match name {
        "constant" => |egraph, a, _| A::value(egraph, a).is_some(),
        "maybe-nonzero" => |egraph, a, _| A::value(egraph, a).is_none_or(|value| value != 0.0),
        "distinct" => |egraph, a, b| {
            (A::value(egraph, a).zip(A::value(egraph, b))).is_some_and(|(a, b)| a != b)
        },
        "symbol" => |egraph, a, _| symbols(egraph, a).next().is_some(),
        "different-symbols" => |egraph, a, b| {
            symbols(egraph, b).any(|one| symbols(egraph, a).any(|other| one != other))
        },
        _ => return None,
    })
}
