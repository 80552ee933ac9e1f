//! Shorthand for the shapes that every migration uses.

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::text;

pub fn table(name: &'static str, primary_key: &[&'static str], columns: Vec<ColumnDef>) -> TableCreateStatement {
    let mut table = Table::create();
    table.table(name);
    for column in columns {
        table.col(column);
    }
    let mut key = Index::create();
    for column in primary_key {
        key.col(*column);
    }
    table.primary_key(&mut key).take()
}

/// A table whose rows belong to a workspace, and go with it or with any of their `parents` (column, table).
pub fn owned_table(
    name: &'static str,
    primary_key: &[&'static str],
    parents: &[(&'static str, &'static str)],
    mut columns: Vec<ColumnDef>,
) -> TableCreateStatement {
    columns.push(text("workspace_id"));
    let mut table = table(name, primary_key, columns);
    for (column, parent) in parents.iter().chain(&[("workspace_id", "workspaces")]) {
        table.foreign_key(
            ForeignKey::create().from(name, *column).to(*parent, "id").on_delete(ForeignKeyAction::Cascade),
        );
    }
    table
}

pub fn index(table: &'static str, columns: &[&'static str]) -> IndexCreateStatement {
    let mut index = Index::create();
    index.name(format!("{table}_by_{}", columns.join("_"))).table(table);
    for column in columns {
        index.col(*column);
    }
    index
}

pub fn unique(table: &'static str, columns: &[&'static str]) -> IndexCreateStatement {
    index(table, columns).unique().take()
}
