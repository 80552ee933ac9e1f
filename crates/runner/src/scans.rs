//! Which of the tables that a plan reads whole are worth a warning.

use std::collections::BTreeMap;

use askgate_domain::{Scan, TableName};

pub(crate) const LARGE_TABLE_ROWS: u64 = 25_000;

/// Adds up the parts of each table, and keeps the large ones in the order of their names.
pub(crate) fn large_scans(parts: impl IntoIterator<Item = (TableName, u64)>) -> Vec<Scan> {
    let mut tables: BTreeMap<TableName, u64> = BTreeMap::new();
    for (table, rows) in parts {
        let total = tables.entry(table).or_default();
        *total = total.saturating_add(rows);
    }
    tables.retain(|_, rows| *rows >= LARGE_TABLE_ROWS);
    tables.into_iter().map(|(table, estimated_rows)| Scan { table, estimated_rows }).collect()
}
