//! Runs one workload with stock egglog on one thread. Prints its measurement, and then its nodes.
//!
//! Standard input is what egglog.ts writes: lines `declare COMMAND`, `node CONSTRUCTOR OPERAND...`,
//! `prepare COMMAND`, `run COMMAND` and `runs COUNT`, with tabs between the cells.

#[path = "../../measure.rs"]
mod measure;

use egglog::sort::{F, S};
use egglog::{EGraph, Enode, RawValues, Value, Write as _};
use measure::{Outcome, count, measure, rows};
use std::io::{BufWriter, Write as _};
use std::time::Instant;

/// Every constructor but the two kinds of leaf starts so, since `+` and `let` are taken.
const OPERATOR: &str = "op";

enum Node<'a> {
    Leaf(&'a str),
    Number(f64),
    /// The operands are the positions of earlier nodes.
    Operation(&'a str, Vec<usize>),
}

fn read_node<'a>(row: &[&'a str]) -> Outcome<Node<'a>> {
    Ok(match row[0] {
        "Leaf" => Node::Leaf(row[1]),
        "Number" => Node::Number(row[1].parse()?),
        name => {
            let operands = row[1..].iter().map(|cell| cell.parse());
            Node::Operation(name, operands.collect::<Result<_, _>>()?)
        }
    })
}

/// Not as text, because egglog takes minutes to check the types of large literal terms.
fn add(egraph: &mut EGraph, nodes: &[Node]) -> Outcome<()> {
    Ok(egraph.update(|mut state| {
        let mut classes: Vec<Value> = Vec::with_capacity(nodes.len());
        for node in nodes {
            classes.push(match node {
                Node::Leaf(name) => state.add("Leaf", *name),
                Node::Number(value) => state.add("Number", *value),
                Node::Operation(name, operands) => {
                    let operands = operands.iter().map(|&at| classes[at]);
                    state.add(name, RawValues(operands.collect()))
                }
            }?);
        }
        Ok(())
    })?)
}

fn describe(egraph: &EGraph, name: &str, node: Enode) -> String {
    let id = |value: &Value| format!("{value:?}").replace(|it: char| !it.is_ascii_digit(), "");
    let (head, operands) = match (name, node.children) {
        ("Leaf", &[name]) => (egraph.value_to_base::<S>(name).0, &[][..]),
        ("Number", &[value]) => (egraph.value_to_base::<F>(value).0.to_string(), &[][..]),
        (name, operands) => (name[OPERATOR.len()..].to_owned(), operands),
    };
    let mut cells = vec![id(&node.eclass), head];
    cells.extend(operands.iter().map(id));
    cells.join("\t")
}

fn main() -> Outcome<()> {
    let input = std::io::read_to_string(std::io::stdin())?;
    let program = |kind| rows(&input, kind).flatten().collect::<Vec<_>>().join("\n");
    let [declare, prepare, run] = ["declare", "prepare", "run"].map(program);
    let nodes = rows(&input, "node").map(|row| read_node(&row));
    let nodes = nodes.collect::<Outcome<Vec<_>>>()?;

    let create = || {
        let mut egraph = EGraph::new(1);
        // Its `--no-decomp`: up to 1.6 times as fast as the default here, and nowhere much slower.
        egraph.no_decomp = true;
        egraph.parse_and_run_program(None, &declare)?;
        Ok(egraph)
    };
    let egraph = measure(count(&input, "runs").unwrap_or(1), create, |mut egraph| {
        add(&mut egraph, &nodes)?;
        egraph.parse_and_run_program(None, &prepare)?;
        let schedule = egraph.parse_program(None, &run)?;
        let start = Instant::now();
        egraph.run_program(schedule)?;
        Ok((egraph, start.elapsed().as_secs_f64()))
    })?;

    let mut output = BufWriter::new(std::io::stdout());
    for name in egraph.get_function_names() {
        if name.starts_with(OPERATOR) || name == "Leaf" || name == "Number" {
            let mut lines = Vec::new();
            egraph.constructor_enodes(&name, |node| lines.push(describe(&egraph, &name, node)))?;
            lines.iter().try_for_each(|it| writeln!(output, "{it}"))?;
        }
    }
    Ok(output.flush()?)
}
