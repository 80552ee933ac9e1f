//! The large tables that a statement reads whole, from the program that `EXPLAIN` lists. Nothing is run.
//!
//! `EXPLAIN QUERY PLAN` is no use here: it names aliases rather than tables, and shows neither filters nor limits.

use std::collections::BTreeSet;

use askgate_domain::{Scan, TableName};
use sqlx::{AssertSqlSafe, SqliteConnection};

use super::introspect::{NAMESPACE, count_rows};
use crate::scans::large_scans;

/// The table behind a root page. A partial index is not the whole of one.
const OWNER: &str = "SELECT tbl_name FROM sqlite_schema s
    WHERE rootpage = ?1 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(s.tbl_name) WHERE name = s.name AND partial)";

const ADVANCES: [&str; 2] = ["Next", "Prev"];
const FILTERS: [&str; 12] =
    ["Eq", "Ne", "Lt", "Le", "Gt", "Ge", "If", "IfNot", "IsNull", "NotNull", "Found", "NotFound"];
/// A limit, the single row of `min` or `max`, or the upper end of a range.
const EXITS: [&str; 10] = ["DecrJumpZero", "Goto", "Lt", "Le", "Gt", "Ge", "IdxLT", "IdxLE", "IdxGT", "IdxGE"];

struct Step {
    opcode: String,
    cursor: i64,
    /// Where a jump goes, or the root page that a cursor is opened on.
    target: usize,
}

pub(super) async fn find(connection: &mut SqliteConnection, text: &str) -> sqlx::Result<Vec<Scan>> {
    let explain = sqlx::query_as(AssertSqlSafe(format!("EXPLAIN {text}"))).persistent(false);
    let listing: Vec<(i64, String, i64, i64)> = explain.fetch_all(&mut *connection).await?;
    let step = |(_, opcode, cursor, target)| Step { opcode, cursor, target: usize::try_from(target).unwrap_or(0) };
    let program: Vec<Step> = listing.into_iter().map(step).collect();
    let mut tables: BTreeSet<String> = BTreeSet::new();
    for page in (0..program.len()).filter_map(|address| page_read_whole(&program, address)) {
        tables.extend(sqlx::query_scalar(OWNER).bind(page as i64).fetch_optional(&mut *connection).await?);
    }
    let mut sizes = Vec::new();
    for name in tables {
        let rows = count_rows(connection, &name).await?;
        sizes.push((TableName { namespace: NAMESPACE.to_owned(), name }, rows));
    }
    Ok(large_scans(sizes))
}

/// The root page of the table or index that the step at `address` sets out to read whole.
fn page_read_whole(program: &[Step], address: usize) -> Option<usize> {
    let start = &program[address];
    let reads_whole = match &*start.opcode {
        "Count" => true,
        "Rewind" | "Last" => loops_to_the_end(program, address),
        _ => false,
    };
    let opens = |step: &&Step| matches!(&*step.opcode, "OpenRead" | "ReopenIdx") && step.cursor == start.cursor;
    reads_whole.then(|| program.iter().find(opens).map(|step| step.target))?
}

/// Whether the loop that begins at `start` has no way out, or skips rows before it comes to one.
fn loops_to_the_end(program: &[Step], start: usize) -> bool {
    let advances = |step: &Step| ADVANCES.contains(&&*step.opcode);
    let closes = |step: &Step| advances(step) && step.cursor == program[start].cursor;
    let Some(end) = (start..program.len()).find(|&address| closes(&program[address])) else { return false };
    let exits = |step: &Step| step.target > end && EXITS.contains(&&*step.opcode);
    let skips = |step: &Step| FILTERS.contains(&&*step.opcode) && program.get(step.target).is_some_and(advances);
    !program[start..end].iter().find(|step| exits(step) || skips(step)).is_some_and(exits)
}
