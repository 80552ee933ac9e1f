//! What an admin knows about a schema that its names and keys do not say.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Table;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Hints {
    /// The table of the people who call, in place of the one that Askgate would choose.
    pub caller_table: Option<TableName>,
    /// What scoped drafts recognise the caller by. The table's key, by default.
    pub identify_by: Option<IdentifyBy>,
    /// Columns to treat as sensitive, besides those that look it.
    pub sensitive_columns: Vec<ColumnName>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum IdentifyBy {
    Key,
    Phone,
    Email,
    AccountNumber,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct TableName {
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct ColumnName {
    pub table: TableName,
    pub column: String,
}

impl From<&Table> for TableName {
    fn from(table: &Table) -> Self {
        Self { namespace: table.namespace.clone(), name: table.name.clone() }
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.namespace, self.name)
    }
}
