//! Saturates one workload with stock egg, and prints its measurements as JSON.
//!
//! Standard input has a line `rule NAME LEFT RIGHT` or `term TERM` for each, with tabs between.

use egg::{Id, RecExpr, Rewrite, Runner, SimpleScheduler, StopReason, Symbol};
use egg::{Pattern, define_language};
use std::error::Error;
use std::time::{Duration, Instant};

// Fixed arities, as an author would write for speed: `SymbolLang` allocates for every node.
define_language! {
    enum Operator {
        "add" = Add([Id; 2]),
        "multiply" = Multiply([Id; 2]),
        "subtract" = Subtract([Id; 2]),
        "negate" = Negate(Id),
        "both" = Both([Id; 2]),
        "either" = Either([Id; 2]),
        "invert" = Invert(Id),
        "product" = Product([Id; 2]),
        "transpose" = Transpose(Id),
        "cons" = Cons([Id; 2]),
        "append" = Append([Id; 2]),
        "reverse" = Reverse(Id),
        "successor" = Successor(Id),
        "plus" = Plus([Id; 2]),
        "times" = Times([Id; 2]),
        Leaf(Symbol),
    }
}

/// `None` where there is no `/proc`.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? / 1024.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut rules: Vec<Rewrite<Operator, ()>> = Vec::new();
    let mut runner = Runner::default()
        .with_scheduler(SimpleScheduler)
        .with_iter_limit(usize::MAX)
        .with_node_limit(usize::MAX)
        .with_time_limit(Duration::MAX);
    for line in std::io::stdin().lines() {
        let line = line?;
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["rule", name, left, right] => {
                let (left, right): (Pattern<_>, Pattern<_>) = (left.parse()?, right.parse()?);
                rules.push(Rewrite::new(name, left, right)?);
            }
            ["term", term] => runner = runner.with_expr(&term.parse::<RecExpr<_>>()?),
            _ => return Err(format!("cannot read the line {line:?}").into()),
        }
    }
    runner.egraph.rebuild();

    let start = Instant::now();
    let runner = runner.run(&rules);
    let seconds = start.elapsed().as_secs_f64();
    if !matches!(runner.stop_reason, Some(StopReason::Saturated)) {
        return Err(format!("egg stopped with {:?}", runner.stop_reason).into());
    }
    println!(
        r#"{{"seconds":{seconds},"classes":{},"nodes":{},"iterations":{}{}}}"#,
        runner.egraph.number_of_classes(),
        runner.egraph.total_number_of_nodes(),
        runner.iterations.len(),
        peak_megabytes().map_or(String::new(), |peak| format!(r#","megabytes":{peak}"#)),
    );
    Ok(())
}
