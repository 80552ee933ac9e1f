//! What a schema sync found to have changed.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Schema, Table, TableName};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SyncReport {
    pub tables_added: Vec<String>,
    pub tables_removed: Vec<String>,
    pub columns_added: Vec<String>,
    pub columns_removed: Vec<String>,
    /// Those whose type changed.
    pub columns_changed: Vec<String>,
    /// The names of new drafts.
    pub drafted: Vec<String>,
    pub suspended: Vec<String>,
    pub resumed: Vec<String>,
}

impl SyncReport {
    pub fn between(before: &Schema, after: &Schema) -> Self {
        fn twin<'a>(schema: &'a Schema, table: &Table) -> Option<&'a Table> {
            schema.table(Some(&table.namespace), &table.name)
        }
        let mut report = Self::default();
        let gone = before.tables.iter().filter(|table| twin(after, table).is_none());
        report.tables_removed = gone.map(|table| TableName::from(table).to_string()).collect();
        for table in &after.tables {
            let name = TableName::from(table);
            let Some(old) = twin(before, table) else {
                report.tables_added.push(name.to_string());
                continue;
            };
            let gone = old.fields.iter().filter(|field| table.field(&field.name).is_none());
            report.columns_removed.extend(gone.map(|field| format!("{name}.{}", field.name)));
            for field in &table.fields {
                match old.field(&field.name) {
                    None => report.columns_added.push(format!("{name}.{}", field.name)),
                    Some(old) if old.type_name != field.type_name => {
                        report.columns_changed.push(format!("{name}.{}", field.name))
                    }
                    Some(_) => {}
                }
            }
        }
        report
    }
}
