//! Where commands and errors stand in the source. egglog keeps that in each variant.

use egglog::ast::{Action, Command, Schedule, Span};
use egglog::{Error, TypeError};
use serde::Serialize;

#[derive(Clone, Serialize)]
pub struct Position {
    pub file: String,
    /// In bytes of UTF-8.
    pub offset: usize,
}

/// Where `span` begins, if it lies within `outer`. Others point into egglog's own Rust, into code
/// that it has generated, or at an earlier command.
pub fn offset_within(span: &Span, outer: &Span) -> Option<usize> {
    let (Span::Egglog(span), Span::Egglog(outer)) = (span, outer) else {
        return None;
    };
    (span.file == outer.file && (outer.i..=outer.j).contains(&span.i)).then_some(span.i)
}

pub fn offset(span: &Span) -> Option<usize> {
    match span {
        Span::Egglog(span) => Some(span.i),
        _ => None,
    }
}

pub fn of_command(command: &Command) -> Option<&Span> {
    Some(match command {
        Command::Push(_) => return None,
        Command::Rule { rule } => &rule.span,
        Command::Rewrite(_, rewrite, _) | Command::BiRewrite(_, rewrite) => &rewrite.span,
        Command::Sort { span, .. }
        | Command::Datatype { span, .. }
        | Command::Datatypes { span, .. }
        | Command::Constructor { span, .. }
        | Command::Relation { span, .. }
        | Command::Function { span, .. }
        | Command::Input { span, .. }
        | Command::Output { span, .. }
        | Command::AddRuleset(span, ..)
        | Command::UnstableCombinedRuleset(span, ..)
        | Command::Extract(span, ..)
        | Command::PrintOverallStatistics(span, ..)
        | Command::Check(span, ..)
        | Command::Prove(span, ..)
        | Command::ProveExists(span, ..)
        | Command::PrintFunction(span, ..)
        | Command::PrintSize(span, ..)
        | Command::Pop(span, ..)
        | Command::Fail(span, ..)
        | Command::Include(span, ..)
        | Command::UserDefined(span, ..)
        | Command::Action(
            Action::Let(span, ..)
            | Action::Set(span, ..)
            | Action::Change(span, ..)
            | Action::Union(span, ..)
            | Action::Panic(span, ..)
            | Action::Expr(span, ..),
        )
        | Command::RunSchedule(
            Schedule::Saturate(span, ..)
            | Schedule::Repeat(span, ..)
            | Schedule::Run(span, ..)
            | Schedule::Sequence(span, ..),
        ) => span,
    })
}

/// Those that the error's text quotes, the most telling first.
pub fn of_error(error: &Error) -> Vec<Span> {
    match error {
        Error::ParseError(error) => vec![error.0.clone()],
        Error::TypeError(error) => of_type_error(error),
        Error::TypeErrors(errors) => errors.iter().flat_map(of_type_error).collect(),
        Error::Shadowing(_, earlier, later) => vec![later.clone(), earlier.clone()],
        Error::CheckError(_, span)
        | Error::NoSuchRuleset(_, span)
        | Error::CombinedRulesetError(_, span)
        | Error::Pop(span)
        | Error::ExpectFail(span)
        | Error::SubsumeMergeError(_, span)
        | Error::ProofError { span, .. }
        | Error::CommandAlreadyExists(_, span)
        | Error::RuleAlreadyExists(_, span)
        | Error::UnsupportedInputType(_, span)
        | Error::DesugarError(span, _) => vec![span.clone()],
        _ => vec![],
    }
}

fn of_type_error(error: &TypeError) -> Vec<Span> {
    use TypeError::*;
    match error {
        FunctionTypeMismatch(..) => vec![],
        AllAlternativeFailed(errors) => errors.iter().flat_map(of_type_error).collect(),
        Arity { expr, .. } | Mismatch { expr, .. } | InferenceFailure(expr) => vec![expr.span()],
        Unbound(_, span)
        | Ungrounded(_, span)
        | UndefinedSort(_, span)
        | UnboundFunction(_, span)
        | ProveExistsRequiresConstructor(_, span)
        | FunctionAlreadyBound(_, span)
        | SortAlreadyBound(_, span)
        | PrimitiveAlreadyBound(_, span)
        | PresortNotFound(_, span)
        | BadPresortArguments(_, span)
        | AlreadyDefined(_, span)
        | ConstructorOutputNotSort(_, span)
        | LookupInRuleDisallowed(_, span)
        | SetConstructorDisallowed(_, span)
        | NonEqsortUnion(_, span)
        | NonUnionableSort(_, span)
        | TermConstructorNoInputs(_, span)
        | NonGlobalPrefixed { span, .. }
        | GlobalMissingPrefix { span, .. }
        | AmbiguousPrimitive { span, .. }
        | UnresolvedPrimitive { span, .. } => vec![span.clone()],
    }
}
