//! Which kinds of node meet in a class, and which are operands of which. Type-based independence
//! starts from this.

use crate::graph::Graph;
use crate::table::{Table, VACATED};

/// `kinds` has a number below `count` for each component. For each kind that has nodes, the result
/// has `kind length other... length operand...`, where a class is known by the kind of one of its
/// nodes. The e-graph must be rebuilt.
pub fn outline(graph: &Graph, kinds: &[u32], count: usize) -> Vec<u32> {
    let kind_of = |table: &Table| kinds[table.component as usize];
    let mut tables: Vec<&Table> = graph.tables.iter().filter(|it| it.nodes > 0).collect();
    tables.sort_by_key(|table| kind_of(table));
    let mut last_seen_by = vec![[u32::MAX; 2]; count];
    let mut words = Vec::new();
    for tables in tables.chunk_by(|a, b| kind_of(a) == kind_of(b)) {
        let kind = kind_of(tables[0]);
        let mut lists = [Vec::new(), Vec::new()];
        for table in tables {
            let rows = table.cells.chunks_exact(table.arity + 3);
            for row in rows.filter(|row| row[table.arity + 2] != VACATED) {
                for (column, &class) in row[1..table.arity + 2].iter().enumerate() {
                    let other = kind_of(&graph.tables[graph.places[class as usize].table as usize]);
                    let list = usize::from(column < table.arity);
                    if std::mem::replace(&mut last_seen_by[other as usize][list], kind) != kind {
                        lists[list].push(other);
                    }
                }
            }
        }
        words.push(kind);
        for list in lists {
            words.push(list.len() as u32);
            words.extend(list);
        }
    }
    words
}
