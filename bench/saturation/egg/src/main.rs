//! Runs one workload with stock egg. Prints its measurement, and then its nodes.
//!
//! Standard input has lines `rule NAME LEFT RIGHT GUARD...`, `term TERM`, `analysis NAME`,
//! `iterations COUNT` and `runs COUNT`, with tabs between the cells.

mod languages;
#[path = "../../measure.rs"]
mod measure;
mod numbers;
mod scopes;

use egg::{Analysis, ConditionalApplier, EGraph, FromOp, Id, Language, MultiPattern, Pattern};
use egg::{RecExpr, Rewrite, Runner, SimpleScheduler, StopReason, Subst, Var};
use languages::Plain;
use measure::{Outcome, count, measure, rows};
use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::time::{Duration, Instant};

/// Tests the classes of a guard's first and last variable.
type Test<L, A> = fn(&EGraph<L, A>, Id, Id) -> bool;
/// Finds a guard by its name.
type Guards<L, A> = fn(&str) -> Option<Test<L, A>>;

trait Operators: Language + FromOp<Error: std::error::Error> + Display + Send + Sync + 'static {}
impl Operators for Plain {}
impl Operators for languages::Numeric {}

fn read_rule<L: Operators, A: Analysis<L> + 'static>(
    row: &[&str],
    guards: Guards<L, A>,
) -> Outcome<Rewrite<L, A>> {
    let (name, left, right) = (row[0], row[1], row[2]);
    if left.contains(" = ") {
        let (left, right): (MultiPattern<L>, MultiPattern<L>) = (left.parse()?, right.parse()?);
        return Ok(Rewrite::new(name, left, right)?);
    }
    let (left, applier): (Pattern<L>, Pattern<L>) = (left.parse()?, right.parse()?);
    let mut tests: Vec<(Test<L, A>, Var, Var)> = Vec::new();
    for guard in &row[3..] {
        let words: Vec<_> = guard.trim_matches(['(', ')']).split(' ').collect();
        let test = guards(words[0]).ok_or(format!("there is no guard {guard}"))?;
        tests.push((test, words[1].parse()?, words[words.len() - 1].parse()?));
    }
    if tests.is_empty() {
        return Ok(Rewrite::new(name, left, applier)?);
    }
    let condition = move |egraph: &mut EGraph<L, A>, _: Id, found: &Subst| {
        (tests.iter()).all(|&(test, one, other)| test(egraph, found[one], found[other]))
    };
    let guarded = ConditionalApplier { condition, applier };
    Ok(Rewrite::new(name, left, guarded)?)
}

fn run<L: Operators, A: Analysis<L> + Default + 'static>(
    input: &str,
    guards: Guards<L, A>,
) -> Outcome<()> {
    let rules = rows(input, "rule").map(|row| read_rule(&row, guards));
    let rules = rules.collect::<Outcome<Vec<_>>>()?;
    let terms = rows(input, "term").map(|row| row[0].parse());
    let terms = terms.collect::<Result<Vec<RecExpr<L>>, _>>()?;
    let iterations = count(input, "iterations").unwrap_or(usize::MAX);

    let create = || {
        Ok(Runner::<L, A>::default()
            .with_scheduler(SimpleScheduler)
            .with_iter_limit(iterations)
            .with_node_limit(usize::MAX)
            .with_time_limit(Duration::MAX))
    };
    let runner = measure(count(input, "runs").unwrap_or(1), create, |empty| {
        let mut runner = terms.iter().fold(empty, Runner::with_expr);
        runner.egraph.rebuild();
        let start = Instant::now();
        let runner = runner.run(&rules);
        let seconds = start.elapsed().as_secs_f64();
        match &runner.stop_reason {
            Some(StopReason::Saturated | StopReason::IterationLimit(_)) => Ok((runner, seconds)),
            other => Err(format!("egg stopped with {other:?}").into()),
        }
    })?;

    let mut output = BufWriter::new(std::io::stdout());
    for class in runner.egraph.classes() {
        for node in class.iter() {
            write!(output, "{}\t{node}", class.id)?;
            node.try_for_each(|operand| write!(output, "\t{operand}"))?;
            writeln!(output)?;
        }
    }
    Ok(output.flush()?)
}

fn main() -> Outcome<()> {
    let input = std::io::read_to_string(std::io::stdin())?;
    match rows(&input, "analysis").next().as_deref() {
        None => run::<Plain, ()>(&input, |_| None),
        Some(["numbers"]) => run::<_, numbers::Numbers>(&input, numbers::guard),
        Some(["scopes"]) => run::<_, scopes::Scopes>(&input, scopes::guard),
        Some(other) => Err(format!("there is no analysis {other:?}").into()),
    }
}
