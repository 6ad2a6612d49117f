//! Free variables beside constant folding, and the guards that read them.

use crate::Test;
use crate::languages::Numeric;
use crate::numbers::{self, Folding, Value};
use egg::{Analysis, DidMerge, EGraph, Id, Language, merge_max};

#[derive(Debug)]
pub struct Facts {
    value: Value,
    /// The classes of names, which never merge. There are few, so a sorted list beats a hash set.
    free: Vec<Id>,
}

#[derive(Default)]
pub struct Scopes;

type Graph = EGraph<Numeric, Scopes>;

impl Folding for Scopes {
    fn value(egraph: &Graph, class: Id) -> Value {
        egraph[class].data.value
    }
}

impl Analysis<Numeric> for Scopes {
    type Data = Facts;

    fn make(egraph: &mut Graph, node: &Numeric, class: Id) -> Facts {
        let of = |&operand: &Id| egraph[operand].data.free.iter().copied();
        let without = |&name: &Id, body| of(body).filter(move |&it| it != name);
        let mut free: Vec<Id> = match node {
            Numeric::Leaf(_) | Numeric::Prime(_) => vec![class],
            Numeric::Lambda([name, body]) | Numeric::Fix([name, body]) => {
                without(name, body).collect()
            }
            Numeric::Let([name, value, body]) => without(name, body).chain(of(value)).collect(),
            _ => node.children().iter().flat_map(of).collect(),
        };
        free.sort_unstable();
        free.dedup();
        let value = Self::fold(egraph, node);
        Facts { value, free }
    }

    fn merge(&mut self, kept: &mut Facts, other: Facts) -> DidMerge {
        let before = kept.free.len();
        kept.free.retain(|name| other.free.contains(name));
        let after = kept.free.len();
        DidMerge(after < before, after < other.free.len()) | merge_max(&mut kept.value, other.value)
    }

    fn modify(egraph: &mut Graph, class: Id) {
        Self::add_numeral(egraph, class);
    }
}

fn is_free(egraph: &Graph, name: Id, class: Id) -> bool {
    egraph[class].data.free.contains(&name)
}

pub fn guard(name: &str) -> Option<Test<Numeric, Scopes>> {
    Some(match name {
        "free" => is_free,
        "not-free" => |egraph, name, class| !is_free(egraph, name, class),
        "prime-not-free" => |egraph, name, class| {
            let primed = egraph.lookup(Numeric::Prime(name));
            primed.is_none_or(|primed| !is_free(egraph, primed, class))
        },
        _ => return numbers::guard(name),
    })
}
