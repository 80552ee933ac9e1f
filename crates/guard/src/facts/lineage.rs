//! Which stored columns a value is made from.

use std::collections::HashSet;

use askgate_domain::{Field, Table};

use super::{BlockId, Facts, Op, Source, SourceId, Term};

pub(crate) struct Origin<'s> {
    pub table: &'s Table,
    pub field: &'s Field,
    /// Whether the value is the column's own, and not worked out from it.
    pub unchanged: bool,
}

impl<'s> Facts<'s> {
    /// The columns of tables and views whose values reach a term. One may be listed twice.
    pub fn origins(&self, term: &Term) -> Vec<Origin<'s>> {
        let mut trace = Trace { facts: self, pending: vec![(term, true)], seen: HashSet::new(), found: Vec::new() };
        while let Some((term, unchanged)) = trace.pending.pop() {
            trace.follow(term, unchanged);
        }
        trace.found
    }
}

struct Trace<'f, 's> {
    facts: &'f Facts<'s>,
    pending: Vec<(&'f Term, bool)>,
    seen: HashSet<(BlockId, usize, bool)>,
    found: Vec<Origin<'s>>,
}

impl<'f> Trace<'f, '_> {
    fn follow(&mut self, term: &'f Term, unchanged: bool) {
        match term {
            Term::Column(source, column) => self.column(*source, Some(*column), unchanged),
            Term::Row(source) => self.column(*source, None, false),
            Term::Output(block, output) => self.output(*block, Some(*output), unchanged),
            Term::Nested(block) => self.output(*block, None, unchanged),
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
    fn column(&mut self, source: SourceId, column: Option<usize>, unchanged: bool) {
        let source = &self.facts.sources[source];
        if let Some(table) = source.table() {
            self.found.extend(chosen(&table.fields, column).map(|(_, field)| Origin { table, field, unchanged }));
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
