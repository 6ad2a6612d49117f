//! What egglog's `extract` chooses from, at its prices: the rows of constructors that are neither
//! `:unextractable` nor subsumed, at their `:cost`. A primitive costs 1, and a container nothing.

use egglog::ast::{Command, Subdatatypes, Variant};
use egglog::extract::{CostModel, TreeAdditiveCostModel};
use egglog::{ArcSort, Core, EGraph, Enode, Function, Term, TermDag, TermId, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use std::borrow::Cow;

/// The constructors that may be extracted, which egglog does not tell. As part of the e-graph's
/// state, they follow `push` and `pop`.
#[derive(Clone, Default)]
pub struct Extractable(FxHashSet<String>);

impl Extractable {
    pub fn declared_by(command: &Command) -> Vec<String> {
        let among = |variants: &[Variant]| -> Vec<String> {
            let kept = variants.iter().filter(|variant| !variant.unextractable);
            kept.map(|variant| variant.name.clone()).collect()
        };
        match command {
            Command::Relation { name, .. }
            | Command::Constructor {
                name,
                unextractable: false,
                hidden: false,
                ..
            } => vec![name.clone()],
            Command::Datatype { variants, .. } => among(variants),
            Command::Datatypes { datatypes, .. } => datatypes
                .iter()
                .flat_map(|(_, _, datatype)| match datatype {
                    Subdatatypes::Variants(variants) => among(variants),
                    Subdatatypes::NewSort(..) => vec![],
                })
                .collect(),
            _ => vec![],
        }
    }

    pub fn add(egraph: &mut EGraph, names: Vec<String>) {
        egraph.extension_state_or_default::<Self>().0.extend(names);
    }

    pub fn has(egraph: &EGraph, name: &str) -> bool {
        let known = egraph.extension_state::<Self>();
        known.is_some_and(|known| known.0.contains(name))
    }
}

/// A constructor's rows. For proofs they are in a view, whose last argument is the class.
struct Table<'a> {
    function: &'a Function,
    name: &'a str,
    operands: &'a [ArcSort],
    sort: &'a ArcSort,
}

fn tables(egraph: &EGraph) -> impl Iterator<Item = Table<'_>> {
    egraph.functions_iter().filter_map(|(name, function)| {
        let signature = function.func_type();
        let (name, (sort, operands)) = match function.term_constructor() {
            Some(name) => (name, signature.input.split_last()?),
            None => (&name[..], (&signature.output, &signature.input[..])),
        };
        (!function.is_hidden() && Extractable::has(egraph, name)).then_some(Table {
            function,
            name,
            operands,
            sort,
        })
    })
}

struct Row<'a> {
    name: &'a str,
    cost: u64,
    sorts: &'a [ArcSort],
    values: Vec<Value>,
}

fn rows_of<'a>(egraph: &'a EGraph, sort: &str) -> FxHashMap<Value, Vec<Row<'a>>> {
    let mut rows = FxHashMap::<_, Vec<_>>::default();
    for table in tables(egraph).filter(|table| table.sort.name() == sort) {
        let function = table.function;
        let mut add = |node: Enode| {
            if !node.subsumed {
                rows.entry(node.eclass).or_default().push(Row {
                    name: table.name,
                    cost: TreeAdditiveCostModel {}.enode_cost(egraph, function, &node),
                    sorts: table.operands,
                    values: node.children.to_vec(),
                });
            }
        };
        let scanned = match function.term_constructor() {
            None => egraph.constructor_enodes(function.name(), add),
            Some(_) => egraph.function_entries(function.name(), |entry| {
                let (children, class) = entry.inputs.split_at(table.operands.len());
                add(Enode {
                    children,
                    eclass: class[0],
                    subsumed: entry.subsumed,
                })
            }),
        };
        scanned.expect("egglog has listed the table");
    }
    rows
}

pub struct Node<'a> {
    pub class: usize,
    /// A primitive or a container has none.
    constructor: Option<&'a str>,
    pub cost: u64,
    pub children: Vec<usize>,
}

/// The classes that some values reach. The nodes of a class are consecutive.
pub struct Graph<'a> {
    egraph: &'a EGraph,
    pub classes: Vec<(ArcSort, Value)>,
    pub nodes: Vec<Node<'a>>,
    first_node: Vec<usize>,
}

/// A `NamedGraph` of the extractors, less the ids of nodes.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Priced<'a> {
    first_node: &'a [usize],
    first_child: Vec<usize>,
    children: Vec<usize>,
    costs: Vec<u64>,
    roots: Vec<usize>,
    class_ids: Vec<String>,
    ops: Vec<Cow<'a, str>>,
}

impl<'a> Graph<'a> {
    pub fn whole(egraph: &'a EGraph) -> Self {
        let mut seen = FxHashSet::default();
        let sorts = tables(egraph).map(|table| table.sort);
        Self::of_sorts(egraph, sorts.filter(|sort| seen.insert(sort.name())))
    }

    pub fn of_sorts(egraph: &'a EGraph, sorts: impl Iterator<Item = &'a ArcSort>) -> Self {
        let classes = sorts.flat_map(|sort| {
            let values = rows_of(egraph, sort.name()).into_keys();
            values.map(|value| (sort.clone(), value))
        });
        Self::reached_from(egraph, classes.collect())
    }

    /// The given classes, which must differ, come first.
    pub fn reached_from(egraph: &'a EGraph, mut classes: Vec<(ArcSort, Value)>) -> Self {
        let mut numbers = FxHashMap::<String, FxHashMap<Value, usize>>::default();
        for (number, (sort, value)) in classes.iter().enumerate() {
            let of_sort = numbers.entry(sort.name().to_owned()).or_default();
            of_sort.insert(*value, number);
        }
        let mut rows = FxHashMap::default();
        let (mut nodes, mut first_node) = (vec![], vec![0]);
        while let Some((sort, value)) = classes.get(first_node.len() - 1).cloned() {
            let class = first_node.len() - 1;
            let mut number = |(sort, value): (&ArcSort, &Value)| {
                let of_sort = numbers.entry(sort.name().to_owned()).or_default();
                *of_sort.entry(*value).or_insert_with(|| {
                    classes.push((sort.clone(), *value));
                    classes.len() - 1
                })
            };
            if sort.is_eq_sort() {
                let of_sort = rows.entry(sort.name().to_owned());
                let of_sort = of_sort.or_insert_with(|| rows_of(egraph, sort.name()));
                let of_class = of_sort.remove(&value).unwrap_or_default();
                nodes.extend(of_class.iter().map(|row| Node {
                    class,
                    constructor: Some(row.name),
                    cost: row.cost,
                    children: row.sorts.iter().zip(&row.values).map(&mut number).collect(),
                }));
            } else {
                let inner = egraph.read(|state| sort.inner_values(state.container_values(), value));
                nodes.push(Node {
                    class,
                    constructor: None,
                    cost: u64::from(!sort.is_container_sort()),
                    children: inner.iter().map(|(of, it)| number((of, it))).collect(),
                });
            }
            first_node.push(nodes.len());
        }
        Self {
            egraph,
            classes,
            nodes,
            first_node,
        }
    }

    /// The term that egglog makes of a node, given those of its children.
    pub fn term(&self, node: &Node, operands: Vec<TermId>, terms: &mut TermDag) -> TermId {
        let (sort, value) = &self.classes[node.class];
        match node.constructor {
            Some(name) => terms.app(name.to_owned(), operands),
            None => self.egraph.read(|state| match sort.is_container_sort() {
                true => sort.reconstruct_termdag_container(
                    state.container_values(),
                    *value,
                    terms,
                    operands,
                ),
                false => sort.reconstruct_termdag_base(state.base_values(), *value, terms),
            }),
        }
    }

    fn label(&self, node: &Node<'a>) -> Cow<'a, str> {
        if let Some(name) = node.constructor {
            return name.into();
        }
        let mut terms = TermDag::default();
        let holes = node.children.iter().map(|it| terms.var(it.to_string()));
        let term = self.term(node, holes.collect(), &mut terms);
        match terms.get(term) {
            Term::App(name, _) if !node.children.is_empty() => name.clone().into(),
            _ => terms.to_string(term).into(),
        }
    }

    pub fn priced(&self, root: Option<usize>) -> Priced<'_> {
        let (mut first_child, mut children) = (vec![0], vec![]);
        for node in &self.nodes {
            children.extend(&node.children);
            first_child.push(children.len());
        }
        let id = |(sort, value): &(_, _)| self.egraph.value_to_class_id(sort, *value).to_string();
        Priced {
            first_node: &self.first_node,
            first_child,
            children,
            costs: self.nodes.iter().map(|node| node.cost).collect(),
            roots: root.into_iter().collect(),
            class_ids: self.classes.iter().map(id).collect(),
            ops: self.nodes.iter().map(|node| self.label(node)).collect(),
        }
    }
}
