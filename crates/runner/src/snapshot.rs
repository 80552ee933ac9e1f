//! The fixed order in which every engine reports its schema.

use askgate_domain::{ForeignKey, Schema, Table};

/// Sorts bytewise and drops repeats, so that look-ups work and equal structures have equal fingerprints.
pub(crate) fn sorted_schema(search_path: Vec<String>, mut tables: Vec<Table>) -> Schema {
    fn order(key: &ForeignKey) -> (&[String], &str, &str, &[String]) {
        (&key.columns, &key.target_namespace, &key.target_table, &key.target_columns)
    }
    tables.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    for table in &mut tables {
        table.foreign_keys.sort_by(|a, b| order(a).cmp(&order(b)));
        table.foreign_keys.dedup();
        table.indexes.sort_by(|a, b| (&a.columns, a.unique).cmp(&(&b.columns, b.unique)));
        table.indexes.dedup();
    }
    Schema { search_path, tables, functions: Vec::new() }
}
