//! `(input table "file")`: one row on each line, with tabs between its fields.

use crate::failure::{Failure, Reason};
use crate::spans::Position;
use egglog::api::RawValues;
use egglog::ast::FunctionSubtype;
use egglog::sort::{F, S};
use egglog::{EGraph, Value, Write};

pub fn insert(egraph: &mut EGraph, table: &str, file: &str, text: &str) -> Result<(), Failure> {
    let refuse = |message| Failure::new(Reason::File, message);
    let function = egraph.get_function(table);
    let function = function.ok_or_else(|| refuse(format!("Unbound function {table}")))?;
    let signature = function.func_type();
    let has_output = signature.subtype == FunctionSubtype::Custom;
    let output = has_output.then_some(&signature.output);
    let columns = signature.input.iter().chain(output);
    let sorts: Vec<&str> = columns.map(|sort| sort.name()).collect();
    let is_readable = |sort: &str| matches!(sort, "i64" | "f64" | "String" | "Unit");
    if let Some(sort) = sorts.iter().find(|sort| !is_readable(sort)) {
        return Err(refuse(format!("Unsupported type {sort} for input")));
    }

    let malformed = |part: &str, message| Failure {
        at: Some(Position {
            file: file.to_owned(),
            offset: part.as_ptr().addr() - text.as_ptr().addr(),
        }),
        ..refuse(message)
    };
    let mut rows = vec![];
    for line in text.lines().filter(|_| !sorts.is_empty()) {
        let fields: Vec<&str> = line.split('\t').map(str::trim).collect();
        let row = if fields.len() == sorts.len() {
            let values = fields.iter().zip(&sorts).map(|(field, sort)| {
                let message = || format!("{table} takes an {sort} here, and not {field:?}");
                value_of(egraph, sort, field).ok_or_else(|| malformed(field, message()))
            });
            values.collect::<Result<Vec<_>, _>>()
        } else {
            let (wanted, found) = (sorts.join(", "), fields.len());
            let message = format!(
                "a row of {table} is {wanted}, with tabs between, but this line has {found} field{}",
                if found == 1 { "" } else { "s" }
            );
            Err(malformed(line, message))
        };
        // In a table of strings a blank line is a row. In others it does no harm.
        if row.is_ok() || !line.trim().is_empty() {
            rows.push(row?);
        }
    }

    let inserted = egraph.update(|mut state| {
        for mut row in rows {
            match row.pop_if(|_| has_output) {
                Some(output) => state.set(table, RawValues(row), output)?,
                None => drop(state.add(table, RawValues(row))?),
            }
        }
        Ok(())
    });
    inserted.map_err(|error| Failure::new(Reason::Failed, error.to_string()))
}

fn value_of(egraph: &EGraph, sort: &str, field: &str) -> Option<Value> {
    Some(match sort {
        "i64" => egraph.base_to_value::<i64>(field.parse().ok()?),
        "f64" => egraph.base_to_value(F::new(field.parse::<f64>().ok()?.into())),
        "String" => egraph.base_to_value(S::new(field.to_owned())),
        _ => egraph.base_to_value(()),
    })
}
