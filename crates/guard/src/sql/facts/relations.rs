//! Tables, views and WITH queries.

use askgate_domain::Table;
use sqlparser::ast::{ObjectName, Query};

use super::names::{NamedTable, Scope};
use super::{MAX_SIZE, Reader, Reusable};
use crate::facts::{BlockId, Opaque, Output, Source, Term};
use crate::sql::parse_view;
use crate::sql::tree::idents;

impl<'s> Reader<'_, 's> {
    pub(super) fn relation(&mut self, written: &ObjectName, scope: &Scope) -> NamedTable {
        let mut path: Vec<String> = idents(written).into_iter().map(|part| self.fold(part)).collect();
        let (name, namespace) = (path.pop().unwrap_or_default(), path.pop());
        if namespace.is_none()
            && let Some(table) = self.with_query(&name, scope)
        {
            return table;
        }
        let Some(table) = self.stored(namespace.as_deref(), &name) else {
            self.facts.opaque.insert(Opaque::UnknownTable(name.clone()));
            return self.table_of_unknown_columns(name.clone(), Source::Unknown(name));
        };
        let source = self.view(table).map_or(Source::Table(table), |block| Source::View(table, block));
        let source = self.add_source(source);
        let columns = table.fields.iter().enumerate();
        let columns =
            columns.map(|(at, field)| Output { name: Some(field.name.clone()), term: Term::Column(source, at) });
        NamedTable {
            name,
            namespace: Some(table.namespace.clone()),
            columns: columns.collect(),
            row: Term::Row(source),
        }
    }

    fn stored(&self, namespace: Option<&str>, name: &str) -> Option<&'s Table> {
        self.schema.table(namespace, name).or_else(|| {
            let mut tables = self.schema.tables.iter().filter(|_| self.rules.naming.ignores_case);
            tables.find(|table| {
                self.same_name(&table.name, name) && namespace.is_none_or(|own| self.same_name(&table.namespace, own))
            })
        })
    }

    fn with_query(&mut self, name: &str, scope: &Scope) -> Option<NamedTable> {
        let (level, index) = scope
            .levels()
            .find_map(|level| Some((level, level.ctes.iter().position(|cte| self.fold(&cte.alias.name) == name)?)))?;
        let cte = &level.ctes[index];
        let key = Reusable::With(cte);
        let source = match self.being_expanded(key) {
            Some(block) => {
                self.facts.blocks[block].is_recursive = true;
                Source::Earlier(block)
            }
            None => {
                let ctes = if level.ctes_are_recursive { level.ctes } else { &level.ctes[..index] };
                Source::Block(self.expand(key, &cte.query, &Scope { ctes, ..*level }))
            }
        };
        let table = self.table_of_block(String::new(), source);
        Some(self.renamed(table, Some(&cte.alias)))
    }

    fn being_expanded(&self, key: Reusable) -> Option<BlockId> {
        self.expanding.iter().find(|(open, _)| *open == key).map(|(_, block)| *block)
    }

    fn expand(&mut self, key: Reusable, query: &Query, scope: &Scope) -> BlockId {
        if let Some(&earlier) = self.expanded.get(&key).filter(|_| self.size > MAX_SIZE) {
            self.facts.opaque.insert(Opaque::TooInvolved);
            return earlier;
        }
        let block = self.new_block();
        self.expanding.push((key, block));
        self.within(block, |reader| reader.query(query, scope));
        self.expanding.pop();
        self.expanded.insert(key, block);
        block
    }

    /// The block of a view, unless it cannot be parsed or reads something that the login cannot see.
    fn view(&mut self, table: &'s Table) -> Option<BlockId> {
        let (text, key, rules) = (table.definition.as_deref()?, Reusable::View(table), self.rules);
        let tree = self.views.entry(table).or_insert_with(|| Some(parse_view(rules, text).ok()?.into())).clone();
        let tree = tree.filter(|_| self.being_expanded(key).is_none())?;
        let (blocks, sources) = (self.facts.blocks.len(), self.facts.sources.len());
        let outside = std::mem::take(&mut self.facts.opaque);
        let block = self.expand(key, &tree, &Scope::default());
        let inside = std::mem::replace(&mut self.facts.opaque, outside);
        let is_hidden = |part: &Opaque| matches!(part, Opaque::UnknownTable(_) | Opaque::UnknownColumn(_));
        if !inside.iter().any(is_hidden) && self.facts.blocks[block].outputs.len() == table.fields.len() {
            self.facts.opaque.extend(inside);
            return Some(block);
        }
        self.facts.blocks.truncate(blocks);
        self.facts.sources.truncate(sources);
        self.expanded.retain(|_, block| *block < blocks);
        self.views.insert(table, None);
        None
    }

    pub(super) fn table_of_block(&mut self, name: String, source: Source<'s>) -> NamedTable {
        let source = self.add_source(source);
        NamedTable { name, namespace: None, columns: self.columns_of_block(source), row: Term::Row(source) }
    }

    pub(super) fn table_of_unknown_columns(&mut self, name: String, source: Source<'s>) -> NamedTable {
        let row = Term::Row(self.add_source(source));
        NamedTable { name, namespace: None, columns: vec![Output { name: None, term: row.clone() }], row }
    }
}
