//! Hands the commands of a program to egglog one at a time, so that what has been printed is safe
//! when a later one fails or is stopped.

use crate::failure::{Failure, Reason};
use crate::graph::{Extractable, Graph};
use crate::host::{Event, ask, tell};
use crate::printing::text_of_term;
use crate::serialize::Roots;
use crate::spans::{self, Position};
use crate::{extract, input};
use egglog::ast::{Command, Expr, Literal, Span};
use egglog::{CommandOutput, EGraph, Error};

type Outcome<Value = ()> = Result<Value, Failure>;

pub struct Session {
    pub egraph: EGraph,
    /// The program, and within it those that are being included.
    files: Vec<String>,
    command: Option<Span>,
    shares_graphs: bool,
    has_extracted: bool,
}

impl Session {
    pub fn new(proofs: bool) -> Self {
        Self {
            egraph: match proofs {
                true => EGraph::new_with_proofs(),
                false => EGraph::default(),
            },
            files: vec![],
            command: None,
            shares_graphs: false,
            has_extracted: false,
        }
    }

    pub async fn run(&mut self, file: String, text: &str, shares: bool, surveys: bool) -> Outcome {
        (self.shares_graphs, self.has_extracted) = (shares, false);
        self.files.clear();
        let outcome = self.run_file(file, text).await;
        if surveys && !self.has_extracted {
            let graph = Graph::whole(&self.egraph);
            tell(&Event::Survey {
                graph: graph.priced(None),
            });
        }
        outcome
    }

    async fn run_file(&mut self, file: String, text: &str) -> Outcome {
        let parsed = self.egraph.parse_program(Some(file.clone()), text);
        let commands = parsed.map_err(|error| Failure::of(error, &file, None))?;
        self.files.push(file.clone());
        let mut at = Position { file, offset: 0 };
        for command in commands {
            self.command = spans::of_command(&command).cloned();
            let offset = self.command.as_ref().and_then(spans::offset);
            at.offset = offset.unwrap_or(at.offset);
            tell(&Event::Command { at: &at });
            match is_ours(&command) {
                true => Box::pin(self.run_ours(command)).await?,
                false => self.run_theirs(command)?.iter().for_each(print),
            }
        }
        self.files.pop();
        Ok(())
    }

    fn run_theirs(&mut self, command: Command) -> Outcome<Vec<CommandOutput>> {
        let declared = Extractable::declared_by(&command);
        let outputs = self.egraph.run_program(vec![command]);
        let outputs = outputs.map_err(|error| self.failure(error))?;
        Extractable::add(&mut self.egraph, declared);
        Ok(outputs)
    }

    async fn run_ours(&mut self, command: Command) -> Outcome {
        match command {
            Command::Include(_, path) if self.files.contains(&path) => Err(Failure::new(
                Reason::Program,
                format!("{path} includes itself"),
            )),
            Command::Include(_, path) => {
                let text = read(&path, true).await?;
                self.run_file(path, &text).await
            }
            // With proofs egglog refuses the command, and says why.
            Command::Input { name, file, .. } if !self.egraph.are_proofs_enabled() => {
                let text = read(&file, false).await?;
                input::insert(&mut self.egraph, &name, &file, &text)
            }
            Command::Output { span, file, exprs } => {
                let mut text = String::new();
                for expr in exprs {
                    let best = Expr::Lit(span.clone(), Literal::Int(0));
                    text += &self.extract(span.clone(), expr, best).await?;
                }
                write(&file, &text, true).await
            }
            Command::Extract(span, expr, variants) => {
                let text = self.extract(span, expr, variants).await?;
                tell(&Event::Output { text: &text });
                Ok(())
            }
            Command::PrintFunction(span, name, count, Some(path), mode) => {
                let command = Command::PrintFunction(span, name, count, None, mode);
                let text: String = self.run_theirs(command)?.iter().map(text_of).collect();
                write(&path, &text, false).await
            }
            Command::PrintOverallStatistics(_, Some(path)) => {
                let json = serde_json::to_string(self.egraph.get_overall_run_report());
                write(&path, &json.expect("statistics are plain data"), false).await
            }
            Command::Fail(span, command) => match Box::pin(self.run_ours(*command)).await {
                Ok(()) => Err(self.failure(Error::ExpectFail(span))),
                Err(failure) if failure.reason == Reason::Program => Err(failure),
                Err(_) => Ok(()),
            },
            command => self.run_theirs(command).map(drop),
        }
    }

    /// The text of the output. egglog always extracts first, and so checks the command.
    async fn extract(&mut self, span: Span, expr: Expr, variants: Expr) -> Outcome<String> {
        let command = Command::Extract(span, expr.clone(), variants);
        let mut text = String::new();
        for output in self.run_theirs(command)? {
            let CommandOutput::ExtractBest(terms, cost, term) = output else {
                text += &text_of(&output);
                continue;
            };
            // Under the encoding for proofs, an expression is several commands and has no value.
            let root = match self.egraph.are_proofs_enabled() {
                true => None,
                false => self.egraph.eval_expr(&expr).ok(),
            };
            Roots::add(&mut self.egraph, root.clone());
            let chosen = match self.shares_graphs {
                true => extract::choose(&self.egraph, root, &terms, term).await,
                false => None,
            };
            self.has_extracted |= chosen.is_some();
            let (term, tree_cost) = chosen.unwrap_or_else(|| (text_of_term(&terms, term), cost));
            tell(&Event::Extracted {
                term: &term,
                tree_cost,
            });
            text = text + &term + "\n";
        }
        Ok(text)
    }

    fn failure(&self, error: Error) -> Failure {
        let file = self.files.last().expect("a command stands in a file");
        Failure::of(error, file, self.command.as_ref())
    }
}

fn is_ours(command: &Command) -> bool {
    matches!(command, Command::Include(..) | Command::Extract(..)) || has_data_file(command)
}

fn has_data_file(command: &Command) -> bool {
    match command {
        Command::Input { .. } | Command::Output { .. } => true,
        Command::PrintFunction(_, _, _, path, _) | Command::PrintOverallStatistics(_, path) => {
            path.is_some()
        }
        Command::Fail(_, command) => has_data_file(command),
        _ => false,
    }
}

fn text_of(output: &CommandOutput) -> String {
    output.to_string()
}

fn print(output: &CommandOutput) {
    let text = text_of(output);
    if !text.is_empty() {
        tell(&Event::Output { text: &text });
    }
}

async fn read(path: &str, is_program: bool) -> Outcome<String> {
    let answer: Result<_, String> = ask(Event::Read { path, is_program }).await;
    answer.map_err(|message| Failure::new(Reason::File, message))
}

async fn write(path: &str, text: &str, appends: bool) -> Outcome {
    let event = Event::Write {
        path,
        text,
        appends,
    };
    let answer: Result<_, String> = ask(event).await;
    answer.map_err(|message| Failure::new(Reason::File, message))
}
