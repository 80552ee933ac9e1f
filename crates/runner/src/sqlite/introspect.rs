//! The tables and views of a SQLite file.

use askgate_domain::{Field, FieldKind, ForeignKey, Index, Schema, Table, TableKind};
use sqlx::{AssertSqlSafe, SqliteConnection};

use super::values::Declared;
use super::{GENERAL_ERROR, result_code};
use crate::snapshot::sorted_schema;

pub(super) const NAMESPACE: &str = "main";
/// SQLite keeps no row counts, so rows are counted, up to a number that already means "large".
const MOST_ROWS_COUNTED: u32 = 1_000_000;

const TABLES: &str = r"SELECT name, type = 'view' FROM pragma_table_list
    WHERE schema = 'main' AND type <> 'shadow' AND name NOT LIKE 'sqlite\_%' ESCAPE '\'";
const VIEW: &str = "SELECT sql FROM sqlite_schema WHERE type = 'view' AND name = ?1";
const COLUMNS: &str = "SELECT name, lower(type), `notnull` FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid";
const PRIMARY_KEY: &str = "SELECT name FROM pragma_table_info(?1) WHERE pk > 0 ORDER BY pk";

/// A key may spell its target in another letter case, and names no columns when it means the primary key.
const FOREIGN_KEYS: &str = "SELECT k.id, k.`from`, t.name, c.name
    FROM pragma_foreign_key_list(?1) k
    JOIN sqlite_schema t ON t.type = 'table' AND t.name = k.`table` COLLATE NOCASE
    JOIN pragma_table_xinfo(t.name) c ON iif(k.`to` IS NULL, c.pk = k.seq + 1, c.name = k.`to` COLLATE NOCASE)
    ORDER BY k.id, k.seq";

const INDEXES: &str = "SELECT i.seq, coalesce(c.name, '<expr>'), i.`unique` AND NOT i.partial
    FROM pragma_index_list(?1) i, pragma_index_info(i.name) c ORDER BY i.seq, c.seqno";

pub(super) async fn read_schema(connection: &mut SqliteConnection) -> sqlx::Result<Schema> {
    let mut tables = Vec::new();
    for (name, is_view) in sqlx::query_as::<_, (String, bool)>(TABLES).fetch_all(&mut *connection).await? {
        match read_table(connection, name, is_view).await {
            // A view over a dropped table, or a table that needs an extension, cannot be queried either.
            Err(error) if result_code(&error) == Some(GENERAL_ERROR) => {}
            table => tables.push(table?),
        }
    }
    Ok(sorted_schema(vec![NAMESPACE.to_owned()], tables))
}

async fn read_table(connection: &mut SqliteConnection, name: String, is_view: bool) -> sqlx::Result<Table> {
    let columns: Vec<(String, String, bool)> = sqlx::query_as(COLUMNS).bind(&name).fetch_all(&mut *connection).await?;
    let primary_key: Vec<String> = sqlx::query_scalar(PRIMARY_KEY).bind(&name).fetch_all(&mut *connection).await?;
    let field = |(name, type_name, not_null): (String, String, bool)| {
        let kind: FieldKind = Declared::new(&type_name).kind;
        let is_row_id = type_name == "integer" && primary_key == [name.as_str()];
        Field { name, kind, type_name, nullable: !not_null && !is_row_id, ..Field::default() }
    };
    let fields = columns.into_iter().map(field).collect();
    let mut table = Table { namespace: NAMESPACE.to_owned(), name, fields, primary_key, ..Table::default() };
    if is_view {
        let statement: String = sqlx::query_scalar(VIEW).bind(&table.name).fetch_one(connection).await?;
        return Ok(Table { kind: TableKind::View, definition: view_query(&statement).map(str::to_owned), ..table });
    }
    table.foreign_keys = read_foreign_keys(connection, &table.name).await?;
    table.indexes = read_indexes(connection, &table.name).await?;
    // An integer primary key is the table's own order, and is not listed as an index.
    if !table.primary_key.is_empty() {
        table.indexes.push(Index { columns: table.primary_key.clone(), unique: true });
    }
    table.estimated_rows = Some(count_rows(connection, &table.name).await?);
    Ok(table)
}

pub(super) async fn count_rows(connection: &mut SqliteConnection, table: &str) -> sqlx::Result<u64> {
    let quoted = table.replace('`', "``");
    let count = format!("SELECT count(*) FROM (SELECT 1 FROM `{quoted}` LIMIT {MOST_ROWS_COUNTED})");
    sqlx::query_scalar(AssertSqlSafe(count)).persistent(false).fetch_one(connection).await
}

/// What follows the first `AS` of a `CREATE VIEW` that is outside quotes and comments.
fn view_query(mut rest: &str) -> Option<&str> {
    const SKIPPED: [(&str, &str); 6] = [("\"", "\""), ("'", "'"), ("`", "`"), ("[", "]"), ("--", "\n"), ("/*", "*/")];
    let ends_word = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !matches!(c, '_' | '$');
    loop {
        if let Some((opening, closing)) = SKIPPED.iter().find(|(opening, _)| rest.starts_with(opening)) {
            rest = rest[opening.len()..].split_once(closing)?.1;
            continue;
        }
        let word;
        (word, rest) = rest.split_at(rest.find(ends_word)?.max(1));
        if word.eq_ignore_ascii_case("as") {
            return Some(rest.trim());
        }
    }
}

async fn read_foreign_keys(connection: &mut SqliteConnection, table: &str) -> sqlx::Result<Vec<ForeignKey>> {
    let parts: Vec<(i64, String, String, String)> =
        sqlx::query_as(FOREIGN_KEYS).bind(table).fetch_all(connection).await?;
    let keys = parts.chunk_by(|a, b| a.0 == b.0).map(|parts| ForeignKey {
        columns: parts.iter().map(|(_, column, _, _)| column.clone()).collect(),
        target_namespace: NAMESPACE.to_owned(),
        target_table: parts[0].2.clone(),
        target_columns: parts.iter().map(|(_, _, _, column)| column.clone()).collect(),
    });
    Ok(keys.collect())
}

async fn read_indexes(connection: &mut SqliteConnection, table: &str) -> sqlx::Result<Vec<Index>> {
    let parts: Vec<(i64, String, bool)> = sqlx::query_as(INDEXES).bind(table).fetch_all(connection).await?;
    let indexes = parts.chunk_by(|a, b| a.0 == b.0).map(|parts| Index {
        columns: parts.iter().map(|(_, column, _)| column.clone()).collect(),
        unique: parts[0].2,
    });
    Ok(indexes.collect())
}

pub(super) async fn column_names(connection: &mut SqliteConnection, table: &str) -> sqlx::Result<Vec<String>> {
    sqlx::query_scalar(COLUMNS).bind(table).fetch_all(connection).await
}
