//! What tables and columns would mean to a caller, judged by their names, types and links.

pub(crate) mod columns;
mod labels;
mod rows;

use std::cell::OnceCell;
use std::collections::HashMap;

use askgate_domain::survey::{Survey, singular, words};
use askgate_domain::{Engine, Field, FieldKind, ForeignKey, Table, TableKind, TableName};

use crate::english::{Noun, among};
use crate::plan::target;

/// Last words of tables whose rows are the parts of another's.
pub(crate) const LINES: &str = "line item detail position";

pub(crate) struct Reading<'a> {
    pub survey: &'a Survey,
    engine: Engine,
    /// The tables worth drafting for.
    pub tables: Vec<&'a Table>,
    children: HashMap<TableName, Vec<(&'a Table, &'a ForeignKey)>>,
    /// First words that group tables and are no part of what they hold.
    prefixes: Vec<String>,
    /// Every recipe asks for these, so each is worked out once.
    notes: HashMap<TableName, OnceCell<Notes>>,
}

struct Notes {
    noun: Noun,
    /// Positions among the table's fields.
    readable: Vec<usize>,
    tellable: Vec<usize>,
}

impl<'a> Reading<'a> {
    pub fn new(engine: Engine, survey: &'a Survey) -> Self {
        let is_wanted = |table: &&Table| table.kind != TableKind::Partition && !survey.is_plumbing(table);
        let tables: Vec<_> = survey.schema().tables.iter().filter(is_wanted).collect();
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for &table in &tables {
            for link in survey.links(table) {
                if let Some(parent) = target(survey, link).filter(|parent| !std::ptr::eq(*parent, table)) {
                    children.entry(parent.into()).or_default().push((table, link));
                }
            }
        }
        let notes = survey.schema().tables.iter().map(|it| (it.into(), OnceCell::new())).collect();
        Self { survey, engine, prefixes: prefixes(survey, &tables), tables, children, notes }
    }

    fn notes(&self, table: &Table) -> &Notes {
        self.notes[&table.into()].get_or_init(|| {
            let is_readable = |field| !self.survey.is_sensitive(table, field) && !self.is_linking(table, field);
            let readable: Vec<_> = (0..table.fields.len()).filter(|&at| is_readable(&table.fields[at])).collect();
            let tellable = readable.iter().copied().filter(|&at| self.is_tellable(table, &table.fields[at])).collect();
            Notes { noun: self.work_out_noun(table), readable, tellable }
        })
    }

    /// The table's own columns that may be read at all.
    pub fn fields<'t>(&self, table: &'t Table) -> impl Iterator<Item = &'t Field> {
        self.notes(table).readable.iter().map(|&at| &table.fields[at])
    }

    /// Those that a caller may hear.
    pub fn tellable<'t>(&self, table: &'t Table) -> impl Iterator<Item = &'t Field> {
        self.notes(table).tellable.iter().map(|&at| &table.fields[at])
    }

    pub fn noun(&self, table: &Table) -> Noun {
        self.notes(table).noun.clone()
    }

    fn work_out_noun(&self, table: &Table) -> Noun {
        let mut words = words(&table.name);
        if words.len() > 1 && (self.prefixes.contains(&words[0]) || among(&words[0], "tbl t v vw")) {
            words.remove(0);
        }
        if words.len() > 1 {
            words.pop_if(|last| among(last, "master tbl"));
        }
        // Django runs a model's words together.
        let glued = words.last().and_then(|last| {
            let mut parts = self.parents(table).filter_map(|(parent, _)| last_word(parent));
            let stem = parts.find(|stem| last.len() > stem.len() + 3 && last.starts_with(stem))?;
            Some([stem.clone(), last[stem.len()..].to_owned()])
        });
        if let Some(parts) = glued {
            words.pop();
            words.extend(parts);
        }
        Noun::new(&words)
    }

    /// The tables that point at this one.
    pub fn children(&self, table: &Table) -> &[(&'a Table, &'a ForeignKey)] {
        self.children.get(&table.into()).map_or(&[], Vec::as_slice)
    }

    /// The tables that this one points at.
    pub fn parents(&self, table: &Table) -> impl Iterator<Item = (&'a Table, &'a ForeignKey)> + use<'a> {
        let survey = self.survey;
        survey.links(table).iter().filter_map(move |link| Some((target(survey, link)?, link)))
    }

    pub fn is_caller(&self, table: &Table) -> bool {
        self.survey.caller().is_some_and(|caller| caller.table == table.into())
    }

    pub fn is_organisation(&self, table: &Table) -> bool {
        self.survey.caller().is_some_and(|caller| caller.organisation == Some(table.into()))
    }

    /// Whether the rows are things that a caller has, such as orders, and not the caller or their company.
    pub fn is_belonging(&self, table: &Table) -> bool {
        self.survey.owner_path(table).is_some() && !self.is_caller(table) && !self.is_organisation(table)
    }

    pub fn is_linking(&self, table: &Table, field: &Field) -> bool {
        self.survey.links(table).iter().any(|link| link.columns.contains(&field.name))
    }

    /// SQLite has no type for dates, so they are often declared as text.
    pub fn is_moment(&self, field: &Field) -> bool {
        let is_named_so = || words(&field.name).last().is_some_and(|last| among(last, "at on date"));
        matches!(field.kind, FieldKind::Date | FieldKind::Timestamp)
            || (self.engine == Engine::Sqlite && field.kind == FieldKind::Text && is_named_so())
    }
}

fn last_word(table: &Table) -> Option<String> {
    words(&table.name).last().map(|last| singular(last))
}

/// Django's application names, or a first word that most tables share and that names no table itself.
fn prefixes(survey: &Survey, tables: &[&Table]) -> Vec<String> {
    let is_django = survey.schema().tables.iter().any(|table| table.name.starts_with("django_"));
    let mut counts: HashMap<String, usize> = HashMap::new();
    let mut whole_names = Vec::new();
    for table in tables {
        match &words(&table.name)[..] {
            [only] => whole_names.push(singular(only)),
            [first, ..] => *counts.entry(first.clone()).or_default() += 1,
            [] => {}
        }
    }
    let is_shared = |count: usize| is_django || (count >= 3 && count * 3 >= tables.len() * 2);
    counts.into_iter().filter(|(word, count)| is_shared(*count) && !whole_names.contains(word)).map(|it| it.0).collect()
}
