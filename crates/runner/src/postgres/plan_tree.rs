//! Finding the whole-table reads in a plan from `EXPLAIN (VERBOSE, FORMAT JSON)`.
//!
//! A plan quotes the query's literals, so nothing here is `Debug`.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub(super) struct Explained {
    #[serde(rename = "Plan")]
    pub root: Node,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Node {
    #[serde(rename = "Node Type")]
    kind: String,
    #[serde(rename = "Parent Relationship")]
    relationship: String,
    schema: String,
    #[serde(rename = "Relation Name")]
    relation: String,
    #[serde(rename = "Index Name")]
    index: Option<String>,
    #[serde(rename = "Index Cond")]
    index_condition: Option<String>,
    filter: Option<IgnoredAny>,
    #[serde(rename = "Plan Rows")]
    rows: f64,
    #[serde(rename = "Subplans Removed")]
    pruned: u32,
    plans: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WholeRead<'a> {
    pub namespace: &'a str,
    pub relation: &'a str,
    pub index: Option<&'a str>,
}

impl Node {
    pub fn whole_reads(&self) -> BTreeSet<WholeRead<'_>> {
        let mut reads = BTreeSet::new();
        self.collect(false, &mut reads);
        reads
    }

    /// Whether partitions were left out because of the arguments.
    pub fn has_pruned(&self) -> bool {
        self.pruned > 0 || self.plans.iter().any(Self::has_pruned)
    }

    fn collect<'a>(&'a self, stops_early: bool, reads: &mut BTreeSet<WholeRead<'a>>) {
        if self.is_unbounded_scan() && (self.filter.is_some() || !stops_early) {
            reads.insert(WholeRead { namespace: &self.schema, relation: &self.relation, index: self.index.as_deref() });
        }
        for child in &self.plans {
            child.collect((stops_early || self.kind == "Limit") && self.streams(child), reads);
        }
    }

    fn is_unbounded_scan(&self) -> bool {
        // The planner adds such a condition for `min` and `max`, and it narrows nothing.
        let only_skips_nulls = |condition: &str| condition.ends_with(" IS NOT NULL)") && !condition.starts_with("((");
        matches!(&*self.kind, "Seq Scan" | "Index Scan" | "Index Only Scan")
            && self.index_condition.as_deref().is_none_or(only_skips_nulls)
    }

    /// Whether this node gives its first rows after few of the child's. One that drops most of them is a filter.
    fn streams(&self, child: &Self) -> bool {
        let keeps_most = self.rows * 2.0 >= child.rows;
        match (&*self.kind, &*child.relationship) {
            (_, "InitPlan" | "SubPlan") | ("Nested Loop" | "Hash Join", "Inner") => false,
            ("Limit", _) => true,
            ("Nested Loop" | "Hash Join" | "Merge Join" | "Append" | "Merge Append" | "Gather" | "Gather Merge", _)
            | ("Result" | "ProjectSet" | "Subquery Scan" | "Materialize" | "Incremental Sort" | "Unique", _) => {
                keeps_most
            }
            _ => false,
        }
    }
}
