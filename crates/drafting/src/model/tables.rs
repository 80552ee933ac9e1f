//! A schema in few words, for a prompt: no sensitive or binary column, no view's query, and the relevant tables first.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use askgate_domain::survey::{Survey, singular, words};
use askgate_domain::{Field, FieldKind, ForeignKey, Table, TableKind, TableName};

use super::prompt::excerpt;
use crate::render::quoted;

/// About 12,000 tokens.
const MOST_BYTES: usize = 48_000;
const MOST_COLUMNS: usize = 120;
const MOST_LABELS: usize = 30;
const MOST_COMMENT_CHARACTERS: usize = 160;
/// Words are compared by their first letters, so that "renew" meets "renewal".
const STEM_LETTERS: usize = 5;

/// `topic` is the text to which the tables should be relevant.
pub(super) fn describe(survey: &Survey, topic: &str) -> String {
    let mut text = String::from("<schema>\n");
    let mut left_out = 0;
    for table in by_relevance(survey, topic) {
        let entry = entry(survey, table);
        if text.len() + entry.len() <= MOST_BYTES {
            text += &entry;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        text += &format!("({left_out} less relevant tables are not listed.)\n");
    }
    format!("{text}</schema>\n{}", caller(survey))
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let telling = words(text).into_iter().filter(|word| word.len() > 2);
    telling.map(|word| singular(&word).chars().take(STEM_LETTERS).collect())
}

/// The caller's table, then those that the topic names, each lending half its weight to the tables that it refers to.
fn by_relevance<'a>(survey: &'a Survey, topic: &str) -> Vec<&'a Table> {
    let topic: HashSet<String> = stems(topic).collect();
    let hits = |text: &str| stems(text).filter(|stem| topic.contains(stem)).count();
    let weight = |table: &Table| {
        let details = table.fields.iter().map(|field| &field.name).chain(&table.comment).map(|text| hits(text));
        16 * hits(&table.name) + 2 * details.sum::<usize>().min(4) + 4 * usize::from(survey.is_personal(table))
    };
    let mut tables: Vec<&Table> = survey.schema().tables.iter().filter(|it| it.kind != TableKind::Partition).collect();
    let mut lent: HashMap<(&str, &str), usize> = HashMap::new();
    for table in &tables {
        let half = weight(table) / 2;
        for link in survey.links(table) {
            let most = lent.entry((&link.target_namespace, &link.target_table)).or_default();
            *most = half.max(*most);
        }
    }
    tables.sort_by_cached_key(|&table| {
        let is_caller = survey.caller().is_some_and(|caller| caller.table == TableName::from(table));
        Reverse((is_caller, weight(table) + lent.get(&(&*table.namespace, &*table.name)).unwrap_or(&0)))
    });
    tables
}

fn is_shown(survey: &Survey, table: &Table, column: &str) -> bool {
    table.field(column).is_some_and(|field| field.kind != FieldKind::Binary && !survey.is_sensitive(table, field))
}

/// The names in brackets, unless one may not be shown.
fn column_list(survey: &Survey, table: &Table, columns: &[String]) -> Option<String> {
    let names = columns.iter().map(|column| is_shown(survey, table, column).then(|| quoted(column)));
    Some(format!("({})", names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty())?.join(", ")))
}

fn entry(survey: &Survey, table: &Table) -> String {
    let kind = if matches!(table.kind, TableKind::View | TableKind::MaterializedView) { "view" } else { "table" };
    let personal = if survey.is_personal(table) { " personal" } else { "" };
    let heading = format!("{kind} {}{personal}{}", name(survey, &table.into()), comment(table.comment.as_deref()));
    let fields = table.fields.iter().filter(|field| is_shown(survey, table, &field.name)).take(MOST_COLUMNS);
    let mut lines = vec![heading, fields.map(column).collect::<Vec<_>>().join(", ")];
    lines.extend(column_list(survey, table, &table.primary_key).map(|key| format!("primary key {key}")));
    lines.extend(survey.links(table).iter().filter_map(|link| reference(survey, table, link)));
    let indexes = table.indexes.iter().filter(|index| index.columns != table.primary_key);
    lines.extend(indexes.filter_map(|index| Some(format!("index {}", column_list(survey, table, &index.columns)?))));
    lines.join("\n  ") + "\n"
}

fn column(field: &Field) -> String {
    let labels: Vec<&str> = field.values.iter().take(MOST_LABELS).map(String::as_str).collect();
    let labels = if labels.is_empty() { String::new() } else { format!(" [{}]", labels.join("|")) };
    format!("{} {}{labels}{}", quoted(&field.name), field.type_name, comment(field.comment.as_deref()))
}

fn reference(survey: &Survey, table: &Table, link: &ForeignKey) -> Option<String> {
    let target = survey.schema().table(Some(&link.target_namespace), &link.target_table)?;
    let (from, to) = (column_list(survey, table, &link.columns)?, column_list(survey, target, &link.target_columns)?);
    Some(format!("{from} references {} {to}", name(survey, &target.into())))
}

fn comment(text: Option<&str>) -> String {
    text.map(|text| format!(" /* {} */", excerpt(text, MOST_COMMENT_CHARACTERS))).unwrap_or_default()
}

fn caller(survey: &Survey) -> String {
    let Some(caller) = survey.caller() else {
        return "No table of callers is known. Bind personal data to the caller attribute `phone` or `email`.".into();
    };
    let mut text =
        format!("Callers are rows of {}. Caller attributes, the preferred first:\n", name(survey, &caller.table));
    for identifier in &caller.identifiers {
        let (table, column) = (&identifier.column.table, &identifier.column.column);
        let holder = survey.schema().table(Some(&table.namespace), &table.name);
        if holder.is_some_and(|holder| is_shown(survey, holder, column)) {
            text += &format!("- `{}` matches {}.{}\n", identifier.attribute, name(survey, table), quoted(column));
        }
    }
    if let Some(organisation) = &caller.organisation {
        text += &format!("A caller may also see what belongs to their own row of {}.\n", name(survey, organisation));
    }
    text
}

/// With its namespace only where the search path would not find it.
fn name(survey: &Survey, table: &TableName) -> String {
    match survey.schema().table(None, &table.name) {
        Some(found) if found.namespace == table.namespace => quoted(&table.name),
        _ => format!("{}.{}", quoted(&table.namespace), quoted(&table.name)),
    }
}
