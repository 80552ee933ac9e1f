//! Terms as phrases. Sources and look-ups get labels of their own, so that no alias from the query shows.

mod conditions;
mod phone;
mod phrases;
mod values;

use std::collections::HashMap;

use askgate_domain::{FieldKind, Parameter};

use crate::facts::{BlockId, Facts, ROOT, SortKey, Source, SourceId, Term};

pub(super) struct Wording<'a> {
    facts: &'a Facts<'a>,
    parameters: &'a [Parameter],
    labels: HashMap<SourceId, String>,
    uses: HashMap<String, usize>,
    /// In the order of their first mention.
    look_ups: Vec<BlockId>,
    numbers: HashMap<BlockId, usize>,
}

impl<'a> Wording<'a> {
    pub fn new(facts: &'a Facts<'a>, parameters: &'a [Parameter]) -> Self {
        Self {
            facts,
            parameters,
            labels: HashMap::new(),
            uses: HashMap::new(),
            look_ups: Vec::new(),
            numbers: HashMap::new(),
        }
    }

    pub fn look_up(&self, index: usize) -> Option<BlockId> {
        self.look_ups.get(index).copied()
    }

    fn block(&mut self, block: BlockId) -> String {
        let number = self.numbers.entry(block).or_insert_with(|| {
            self.look_ups.push(block);
            self.look_ups.len()
        });
        format!("look-up {number}")
    }

    pub fn source(&mut self, source: SourceId) -> String {
        let name = match &self.facts.sources[source] {
            Source::Block(block) => return self.block(*block),
            Source::Earlier(block) => return format!("the latest rows of {}", self.block(*block)),
            Source::Table(table) | Source::View(table, _) => Some(plain(&table.name)),
            Source::Unknown(name) => Some(plain(name)),
            Source::Computed(_) => None,
        };
        let label = self.labels.entry(source).or_insert_with(|| {
            let uses = self.uses.entry(name.clone().unwrap_or_default()).or_default();
            *uses += 1;
            match (name, *uses) {
                (None, number) => format!("list {number}"),
                (Some(name), 1) => name,
                (Some(name), number) => format!("{name} (copy {number})"),
            }
        });
        label.clone()
    }

    /// The stored column or the constant that a term passes on as it is.
    fn underlying<'t>(&self, term: &'t Term) -> Option<&'t Term>
    where
        'a: 't,
    {
        match term {
            Term::Column(source, column) => match &self.facts.sources[*source] {
                Source::Block(block) => self.underlying(&self.facts.blocks[*block].outputs.get(*column)?.term),
                Source::Earlier(_) => None,
                _ => Some(term),
            },
            Term::Literal(_) | Term::Parameter(_) => Some(term),
            _ => None,
        }
    }

    /// Whether a look-up's output can be named by what it is, and needs no number.
    pub fn is_plain(&self, term: &Term) -> bool {
        self.underlying(term).is_some()
    }

    fn output(&mut self, block: BlockId, column: usize) -> String {
        let output = self.facts.blocks[block].outputs.get(column);
        if block == ROOT {
            return quoted(output.and_then(|output| output.name.as_deref()).unwrap_or_default());
        }
        let look_up = self.block(block);
        match output.and_then(|output| self.underlying(&output.term)) {
            Some(term) => format!("{} in {look_up}", self.value(term)),
            None => format!("value {} of {look_up}", column + 1),
        }
    }

    fn column(&mut self, source: SourceId, column: usize) -> String {
        let label = self.source(source);
        match &self.facts.sources[source] {
            Source::Table(table) | Source::View(table, _) => {
                format!("the {} of {label}", plain(&table.fields[column].name))
            }
            Source::Block(block) => self.output(*block, column),
            _ => format!("value {} of {label}", column + 1),
        }
    }

    fn parameter(&self, index: usize) -> String {
        match self.parameters.get(index) {
            Some(Parameter { bound_to: Some(attribute), allow_claimed: true, .. }) => {
                format!("the caller's {} (verified, or only claimed)", plain(attribute))
            }
            Some(Parameter { bound_to: Some(attribute), .. }) => format!("the caller's verified {}", plain(attribute)),
            Some(parameter) => format!("the {} that the model supplies", plain(&parameter.name)),
            None => "a supplied value".to_owned(),
        }
    }

    fn kind(&self, term: &Term) -> Option<FieldKind> {
        match (term, self.underlying(term)) {
            (Term::Output(block, column), _) => self.kind(&self.facts.blocks[*block].outputs.get(*column)?.term),
            (_, Some(Term::Column(source, column))) => Some(self.facts.sources[*source].table()?.fields[*column].kind),
            _ => match term.as_builtin()?.0 {
                "date" | "datetime" | "now" | "current_date" | "current_timestamp" => Some(FieldKind::Timestamp),
                "concat_ws" => Some(FieldKind::Text),
                _ => None,
            },
        }
    }

    fn is_time(&self, term: &Term) -> bool {
        matches!(self.kind(term), Some(FieldKind::Date | FieldKind::Time | FieldKind::Timestamp))
    }

    pub fn order(&mut self, keys: &[SortKey]) -> String {
        let phrase = |key: &SortKey| {
            let (rising, falling) = match self.kind(&key.term) {
                _ if self.is_time(&key.term) => ("earliest first", "latest first"),
                Some(FieldKind::Text) => ("A to Z", "Z to A"),
                _ => ("lowest first", "highest first"),
            };
            let empty =
                key.empty_first.map_or("", |first| if first { ", empty ones first" } else { ", empty ones last" });
            format!("{} ({}{empty})", self.value(&key.term), if key.descending { falling } else { rising })
        };
        keys.iter().map(phrase).collect::<Vec<_>>().join(", then by ")
    }
}

/// A name or literal on one line, with nothing in it that hides or reorders text.
pub(super) fn plain(text: &str) -> String {
    let is_unseen = |c: char| {
        c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if is_unseen(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Its own quotes are changed, so that a literal cannot end early and pose as more of the sentence.
pub(super) fn quoted(text: &str) -> String {
    format!("“{}”", plain(text).replace(['“', '”'], "\""))
}

/// "a, b and c".
pub(super) fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    match items.pop() {
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", items.join(", ")),
        None => "nothing".to_owned(),
    }
}
