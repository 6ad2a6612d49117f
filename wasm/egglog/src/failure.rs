//! Why a program ended early: whose fault it is, egglog's words without its quotations, and where.

use crate::spans::{self, Position};
use egglog::Error;
use egglog::ast::Span;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    /// The program does not parse or type-check, or the like.
    Program,
    /// A file that it names is missing or malformed.
    File,
    /// A `check`, `prove` or `fail` does not hold.
    Check,
    /// Another command could not be carried out.
    Failed,
}

#[derive(Serialize)]
pub struct Failure {
    pub reason: Reason,
    pub message: String,
    /// If there is none, the place is the present command.
    pub at: Option<Position>,
}

impl Failure {
    pub fn new(reason: Reason, message: String) -> Self {
        let at = None;
        Self {
            reason,
            message,
            at,
        }
    }

    /// `command` is the one that ran, or none if the file did not parse.
    pub fn of(error: Error, file: &str, command: Option<&Span>) -> Self {
        let spans = spans::of_error(&error);
        let offset = spans.iter().find_map(|span| match command {
            Some(command) => spans::offset_within(span, command),
            None => spans::offset(span),
        });
        let mut message = error.to_string();
        for span in &spans {
            message = message.replace(&format!("{span}\n"), "");
        }
        let reason = match error {
            Error::ProofError { .. } if message.contains("--proofs") => Reason::Program,
            Error::CheckError(..) | Error::ExpectFail(_) | Error::ProofError { .. } => {
                Reason::Check
            }
            Error::BackendError(_) | Error::ExtractError(_) | Error::NotFoundError(_) => {
                Reason::Failed
            }
            _ => Reason::Program,
        };
        let file = file.to_owned();
        Self {
            at: offset.map(|offset| Position { file, offset }),
            ..Self::new(reason, message)
        }
    }
}
