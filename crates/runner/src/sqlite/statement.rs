//! From a checked query to a statement that SQLite has prepared.

use std::fmt::Write;
use std::sync::Arc;

use askgate_domain::{Code, OutputColumn, Problem, Result};
use askgate_guard::{CheckedQuery, Piece};
use sqlx::sqlite::SqliteColumn;
use sqlx::{AssertSqlSafe, Column, Executor, SqlSafeStr, SqlStr, SqliteConnection, Statement};

use super::introspect::column_names;
use super::pool::unreadable;
use super::values::Declared;
use super::{GENERAL_ERROR, result_code};
use crate::{Plan, RunError};

pub(super) struct Prepared {
    pub text: SqlStr,
    /// Where each of the plan's columns now stands in a row.
    pub pinned: Vec<(usize, Declared)>,
}

impl Prepared {
    pub async fn new(connection: &mut SqliteConnection, plan: &Plan) -> Result<Self, RunError> {
        let (text, columns) = describe(connection, plan.query(), &plan.pieces).await.map_err(|problem| {
            if problem.code == Code::QueryRefused { RunError::SchemaChanged } else { RunError::Unreachable(problem) }
        })?;
        for (table, approved) in &plan.whole_rows {
            let present = column_names(connection, &table.name).await;
            if present.map_err(|_| RunError::Unreachable(unreadable()))? != *approved {
                return Err(RunError::SchemaChanged);
            }
        }
        let find = |name: &str| {
            let mut named = columns.iter().enumerate().filter(|(_, column)| column.name == name);
            let (position, column) = named.next().filter(|_| named.next().is_none())?;
            Some((position, Declared::new(&column.type_name)))
        };
        let pinned: Option<Vec<_>> = plan.columns.iter().map(|column| find(&column.name)).collect();
        Ok(Self { text, pinned: pinned.ok_or(RunError::SchemaChanged)? })
    }
}

/// Prepares the rendered `pieces` of `query`, and gives their text and output columns.
pub(super) async fn describe(
    connection: &mut SqliteConnection,
    query: &CheckedQuery,
    pieces: &[Piece],
) -> Result<(SqlStr, Vec<OutputColumn>)> {
    // A file cannot define functions, so any that the guard does not know is one of SQLite's own.
    if !query.own_functions().is_empty() {
        return Err(Code::QueryRefused.because("The query calls a function that is unknown or not allowed on SQLite."));
    }
    // SQLite also answers to table names of its own, some of which show our paths.
    for relation in query.relations() {
        let listed = sqlx::query("SELECT 1 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE").bind(&relation.name);
        if listed.fetch_optional(&mut *connection).await.map_err(explain)?.is_none() {
            return Err(refused(NO_SUCH_TABLE));
        }
    }
    let text = AssertSqlSafe(Arc::<str>::from(write_text(pieces))).into_sql_str();
    let statement = connection.prepare(text.clone()).await.map_err(explain)?;
    let mut columns = Vec::new();
    for column in statement.columns() {
        let type_name = declared_type(connection, column).await.map_err(explain)?;
        columns.push(OutputColumn { name: column.name().to_owned(), type_name });
    }
    Ok((text, columns))
}

/// An expression has no declared type; `any` is SQLite's word for that.
async fn declared_type(connection: &mut SqliteConnection, column: &SqliteColumn) -> sqlx::Result<String> {
    let origin = column.origin();
    let declared = match origin.table_column() {
        Some(origin) => {
            sqlx::query_scalar("SELECT lower(type) FROM pragma_table_xinfo(?1) WHERE name = ?2 AND type <> ''")
                .bind(&*origin.table)
                .bind(&*origin.name)
                .fetch_optional(connection)
                .await?
        }
        None => None,
    };
    Ok(declared.unwrap_or_else(|| "any".to_owned()))
}

fn write_text(pieces: &[Piece]) -> String {
    let mut text = String::new();
    let mut slots = 0;
    for piece in pieces {
        match piece {
            Piece::Text(piece) => text.push_str(piece),
            Piece::Slot(_) => {
                slots += 1;
                write!(text, "?{slots}").expect("a string accepts every write");
            }
        }
    }
    backquote_names(&text)
}

/// SQLite reads `"name"` as a string when there is no such column, so a misspelt or dropped column would give wrong
/// rows. It never does so with backquotes. Rendered text has no comments, so quotes are all there is to track.
fn backquote_names(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    let mut after_name = false;
    while let Some(start) = rest.find(['"', '\'', '`', '[']) {
        let opening = &rest[start..=start];
        let closing = if opening == "[" { "]" } else { opening };
        let Some((quoted, after)) = rest[start + 1..].split_once(closing) else { break };
        text.push_str(&rest[..start]);
        if opening == "\"" {
            // Two quoted stretches that touch are one name with a doubled quote in it.
            let continues = after_name && start == 0 && text.pop().is_some();
            text.extend([if continues { "\"" } else { "`" }, &quoted.replace('`', "``"), "`"]);
        } else {
            text.extend([opening, quoted, closing]);
        }
        after_name = opening == "\"";
        rest = after;
    }
    text + rest
}

const NO_SUCH_TABLE: &str = "it names a table that the file does not have";

/// SQLite has one code for every fault in a statement, so its message picks our words. It is never passed on.
fn explain(error: sqlx::Error) -> Problem {
    const CAUSES: [(&str, &str); 7] = [
        ("no such table", NO_SUCH_TABLE),
        ("no such column", "it names a column that its tables do not have (text goes in single quotes)"),
        ("no such function", "it calls a function that SQLite does not have"),
        ("ambiguous column", "it names a column that more than one of its tables has; put the table's name first"),
        ("wrong number of arguments", "it calls a function with the wrong number of arguments"),
        ("misuse of", "it uses an aggregate or window function where none is allowed"),
        ("syntax error", "it uses syntax that SQLite does not have"),
    ];
    let Some(fault) = error.as_database_error().filter(|_| result_code(&error) == Some(GENERAL_ERROR)) else {
        return unreadable();
    };
    let cause = CAUSES.iter().find(|(sign, _)| fault.message().contains(sign));
    refused(cause.map_or("it is not valid for this file; the sqlite3 shell will show why", |(_, cause)| cause))
}

fn refused(cause: &str) -> Problem {
    Code::QueryRefused.because(format!("SQLite refused the query: {cause}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_change_their_quotes() {
        let text = r#"SELECT "a""b", "c`d", 'it''s "x"', [e"f], `g"h` FROM "t"."u""#;
        assert_eq!(backquote_names(text), r#"SELECT `a"b`, `c``d`, 'it''s "x"', [e"f], `g"h` FROM `t`.`u`"#);
    }
}
