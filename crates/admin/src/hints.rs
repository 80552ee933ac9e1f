//! Reading the table and column names that an admin types.

use askgate_domain::{ColumnName, Problem, Result, Schema, Table, TableName, check_text};

/// `orders` or `sales.orders`, exactly or else in any letter case.
pub(crate) fn find_table<'a>(schema: &'a Schema, typed: &str) -> Result<&'a Table> {
    check_text("table", typed, 1..=300)?;
    let typed = typed.trim().replace('"', "");
    let qualified = typed.split_once('.').and_then(|(namespace, name)| schema.table(Some(namespace), name));
    if let Some(table) = qualified.or_else(|| schema.table(None, &typed)) {
        return Ok(table);
    }
    let mut alike = schema.tables.iter().filter(|table| {
        table.name.eq_ignore_ascii_case(&typed) || TableName::from(*table).to_string().eq_ignore_ascii_case(&typed)
    });
    match (alike.next(), alike.next()) {
        (Some(table), None) => Ok(table),
        (Some(one), Some(other)) => {
            Err(Problem::invalid(format!("`{typed}` could be {} or {}.", TableName::from(one), TableName::from(other))))
        }
        (None, _) => Err(Problem::invalid(format!("The login can read no table named `{typed}`."))),
    }
}

/// `table.column`, where the table is as for [`find_table`].
pub(crate) fn find_column(schema: &Schema, typed: &str) -> Result<ColumnName> {
    check_text("column", typed, 1..=400)?;
    let (table, column) =
        typed.rsplit_once('.').ok_or_else(|| Problem::invalid("Write a column as `table.column`."))?;
    let (table, column) = (find_table(schema, table)?, column.trim().trim_matches('"'));
    let field =
        table.field(column).or_else(|| table.fields.iter().find(|field| field.name.eq_ignore_ascii_case(column)));
    let field = field.ok_or_else(|| Problem::invalid(format!("The login can read no column named `{typed}`.")))?;
    Ok(ColumnName { table: table.into(), column: field.name.clone() })
}
