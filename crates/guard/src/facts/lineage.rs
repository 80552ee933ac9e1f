//! Which stored columns a value is made from.

use std::collections::HashSet;

use askgate_domain::{Field, Table};

use super::{BlockId, Facts, Op, Source, SourceId, Term};

#[derive(Default)]
pub(crate) struct Lineage<'s> {
    /// The columns of tables and views whose values reach the term. One may be listed twice.
    pub origins: Vec<Origin<'s>>,
    pub parameters: Vec<usize>,
    /// The sources that give it whatever columns they have.
    pub whole: Vec<SourceId>,
}

pub(crate) struct Origin<'s> {
    pub source: SourceId,
    pub table: &'s Table,
    pub field: &'s Field,
    /// Whether the value is the column's own, and not worked out from it.
    pub unchanged: bool,
}

impl<'s> Facts<'s> {
    pub fn lineage(&self, term: &Term) -> Lineage<'s> {
        let mut trace =
            Trace { facts: self, pending: vec![(term, true)], seen: HashSet::new(), found: Lineage::default() };
        while let Some((term, unchanged)) = trace.pending.pop() {
            trace.follow(term, unchanged);
        }
        trace.found
    }

    /// The tables and views whose columns these sources have, so that a column added to one is added to a source.
    pub fn tables_behind(&self, mut pending: Vec<SourceId>) -> Vec<&'s Table> {
        let (mut seen, mut tables) = (HashSet::new(), Vec::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                tables.extend(self.sources[id].table());
                pending.extend(self.sources[id].block().into_iter().flat_map(|block| &self.blocks[block].starred));
            }
        }
        tables
    }
}

struct Trace<'f, 's> {
    facts: &'f Facts<'s>,
    pending: Vec<(&'f Term, bool)>,
    seen: HashSet<(BlockId, usize, bool)>,
    found: Lineage<'s>,
}

impl<'f> Trace<'f, '_> {
    fn follow(&mut self, term: &'f Term, unchanged: bool) {
        match term {
            Term::Column(source, column) => self.column(*source, Some(*column), unchanged),
            Term::Row(source) => {
                self.found.whole.push(*source);
                self.column(*source, None, false);
            }
            Term::Parameter(parameter) => self.found.parameters.push(*parameter),
            Term::Output(block, output) => self.output(*block, Some(*output), unchanged),
            Term::Nested(block) => {
                self.found.whole.extend(&self.facts.blocks[*block].starred);
                self.output(*block, None, unchanged);
            }
            // A count tells how many values there are, and nothing of what they are.
            Term::Aggregate(aggregate) if matches!(aggregate.call.as_builtin(), Some(("count", _))) => {
                self.pending.extend(aggregate.filter.iter().map(|filter| (filter, false)));
            }
            _ => {
                let unchanged = unchanged && matches!(term, Term::Apply(Op::OneOf, _));
                self.pending.extend(term.parts().into_iter().map(|part| (part, unchanged)));
            }
        }
    }

    /// `None` means every column.
    fn column(&mut self, id: SourceId, column: Option<usize>, unchanged: bool) {
        let source = &self.facts.sources[id];
        if let Some(table) = source.table() {
            let origin = |(_, field)| Origin { source: id, table, field, unchanged };
            self.found.origins.extend(chosen(&table.fields, column).map(origin));
        }
        if let Some(block) = source.block() {
            self.output(block, column, unchanged);
        }
        if let Source::Computed(term) = source {
            self.pending.push((term, false));
        }
    }

    fn output(&mut self, block: BlockId, output: Option<usize>, unchanged: bool) {
        for (index, output) in chosen(&self.facts.blocks[block].outputs, output) {
            if self.seen.insert((block, index, unchanged)) {
                self.pending.push((&output.term, unchanged));
            }
        }
    }
}

fn chosen<T>(items: &[T], index: Option<usize>) -> impl Iterator<Item = (usize, &T)> {
    items.iter().enumerate().skip(index.unwrap_or(0)).take(if index.is_some() { 1 } else { usize::MAX })
}
