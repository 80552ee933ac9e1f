//! Tables by position, and what each link between them means.

use super::{
    Step,
    links::is_unique,
    roles::{Profile, Role, role_of_noun},
    vocabulary::{HANDLERS, KEYS, REQUESTS},
    words::nouns,
};
use crate::{ForeignKey, Schema, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bond {
    /// Named after its target: `customer_id`.
    Plain,
    /// Named for a part that the target plays: `payer_id`.
    Qualified,
    /// Names who handled the row, not whose it is: `created_by`, `assignee_id`.
    Handler,
}

pub(super) struct Edge<'s> {
    pub from: usize,
    pub to: usize,
    pub key: &'s ForeignKey,
    /// The words of the column, without "id".
    pub stem: Vec<String>,
    pub bond: Bond,
    pub nullable: bool,
    pub one_to_one: bool,
}

impl Edge<'_> {
    /// The join from the table that holds the key.
    pub fn up(&self, graph: &Graph) -> Step {
        Step {
            from: (&graph.tables[self.from]).into(),
            from_columns: self.key.columns.clone(),
            to: (&graph.tables[self.to]).into(),
            to_columns: self.key.target_columns.clone(),
        }
    }

    pub fn down(&self, graph: &Graph) -> Step {
        let Step { from, from_columns, to, to_columns } = self.up(graph);
        Step { from: to, from_columns: to_columns, to: from, to_columns: from_columns }
    }
}

pub(super) struct Graph<'s> {
    pub tables: &'s [Table],
    pub profiles: &'s [Profile],
    pub links: &'s [Vec<ForeignKey>],
    edges: Vec<Edge<'s>>,
    outgoing: Vec<Vec<usize>>,
    incoming: Vec<Vec<usize>>,
}

impl<'s> Graph<'s> {
    pub fn new(schema: &'s Schema, profiles: &'s [Profile], links: &'s [Vec<ForeignKey>]) -> Self {
        let tables = schema.tables.as_slice();
        let none = vec![Vec::new(); tables.len()];
        let mut graph = Self { tables, profiles, links, edges: Vec::new(), outgoing: none.clone(), incoming: none };
        for (from, keys) in links.iter().enumerate() {
            for key in keys {
                let target = position(schema, &key.target_namespace, &key.target_table);
                if let Some(edge) = target.filter(|&to| to != from).and_then(|to| graph.edge(from, to, key)) {
                    graph.outgoing[from].push(graph.edges.len());
                    graph.incoming[edge.to].push(graph.edges.len());
                    graph.edges.push(edge);
                }
            }
        }
        graph
    }

    /// Links to the tables that this one's rows belong to or refer to, leaving out who handled them.
    pub fn parents(&self, table: usize) -> impl Iterator<Item = &Edge<'s>> {
        self.outgoing[table].iter().map(|&edge| &self.edges[edge]).filter(|edge| edge.bond != Bond::Handler)
    }

    /// The same links, seen from the other end.
    pub fn children(&self, table: usize) -> impl Iterator<Item = &Edge<'s>> {
        self.incoming[table].iter().map(|&edge| &self.edges[edge]).filter(|edge| edge.bond != Bond::Handler)
    }

    /// For each table, whether it is one of the roots or a child of one through links that are followed.
    pub fn descendants(&self, mut roots: Vec<usize>, follows: impl Fn(&Edge) -> bool) -> Vec<bool> {
        let mut reached = vec![false; self.tables.len()];
        while let Some(at) = roots.pop() {
            if !std::mem::replace(&mut reached[at], true) {
                roots.extend(self.children(at).filter(|edge| follows(edge)).map(|edge| edge.from));
            }
        }
        reached
    }

    /// None when the login cannot read a column of the link.
    fn edge(&self, from: usize, to: usize, key: &'s ForeignKey) -> Option<Edge<'s>> {
        let (table, target) = (&self.tables[from], &self.profiles[to]);
        let fields = key.columns.iter().map(|column| table.field(column)).collect::<Option<Vec<_>>>()?;
        key.target_columns.iter().try_for_each(|column| self.tables[to].field(column).map(drop))?;
        let mut stem = nouns(key.columns.last()?);
        stem.pop_if(|word| KEYS.has(word));
        let joined = stem.concat();
        let plain = joined.is_empty() || target.name.concat().ends_with(joined.trim_end_matches("id"));
        let by_other = stem.iter().any(|word| word == "by") && !REQUESTS.any(&stem);
        let by_staff = stem.iter().any(|word| role_of_noun(word) == Role::Staff);
        let bond = match (plain, by_other || by_staff || HANDLERS.any(&stem)) {
            (true, _) => Bond::Plain,
            (false, true) if target.is_party() => Bond::Handler,
            _ => Bond::Qualified,
        };
        let nullable = fields.iter().any(|field| field.nullable);
        Some(Edge { from, to, key, stem, bond, nullable, one_to_one: is_unique(table, &key.columns) })
    }
}

pub(super) fn position(schema: &Schema, namespace: &str, name: &str) -> Option<usize> {
    schema.tables.binary_search_by(|table| (&*table.namespace, &*table.name).cmp(&(namespace, name))).ok()
}
