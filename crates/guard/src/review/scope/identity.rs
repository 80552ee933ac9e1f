//! Which columns tell one person from another, and which ways of tidying them keep people apart.

use std::ptr;

use askgate_domain::survey::{Survey, singular, words};
use askgate_domain::{Field, FieldKind, IdentifyBy, Table, TableName};

use crate::facts::{Op, Term, Type};

/// The length of a local phone number.
const FEWEST_DIGITS: u32 = 7;

/// How much a comparison ignores, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tidying {
    /// At most letter case and outer spaces.
    Exact,
    AsNumber,
    Punctuation,
    /// Letters, or a prefix. Most emails have the same digits: none.
    AsPhone,
}

pub(in crate::review) fn untidied(term: &Term) -> &Term {
    peel(term).0
}

/// The value under its tidying.
pub(super) fn peel(mut term: &Term) -> (&Term, Tidying) {
    let mut most = Tidying::Exact;
    while let Term::Apply(op, operands) = term {
        let (inner, tidying) = match (op, &operands[..]) {
            (Op::FoldCase { .. } | Op::Trim | Op::Cast(Type::Text), [inner]) => (inner, Tidying::Exact),
            (Op::Cast(Type::WholeNumber | Type::Number), [inner]) => (inner, Tidying::AsNumber),
            (Op::Without(_), [inner]) => (inner, Tidying::Punctuation),
            (Op::Digits | Op::Last(FEWEST_DIGITS..), [inner]) => (inner, Tidying::AsPhone),
            (Op::Concat, [prefix, inner]) if prefix.as_text() == Some("+") => (inner, Tidying::AsPhone),
            (Op::Builtin(name), [inner, marks])
                if name == "ltrim" && matches!(marks.as_text(), Some("0" | "+" | "+0")) =>
            {
                (inner, Tidying::AsPhone)
            }
            (Op::Builtin(name), [inner]) if name == "any_case" => (inner, Tidying::Exact),
            (Op::Builtin(name), [inner, Term::Literal(_)]) if name == "nullif" => (inner, Tidying::Exact),
            _ => break,
        };
        (term, most) = (inner, most.max(tidying));
    }
    (term, most)
}

/// Whether the rows whose field equals this attribute of the caller are the caller's.
pub(super) fn identifies(survey: &Survey, table: &Table, field: &Field, attribute: &str, tidying: Tidying) -> bool {
    let name = words(&field.name);
    let contact = contact_kind(survey, table, field, &name);
    let bears_tidying = match tidying {
        _ if contact == Some(IdentifyBy::Phone) => true,
        Tidying::Exact => true,
        Tidying::AsNumber => matches!(field.kind, FieldKind::Integer | FieldKind::Decimal),
        Tidying::Punctuation => contact == Some(IdentifyBy::AccountNumber),
        Tidying::AsPhone => false,
    };
    let is_alone = |columns: &[String]| columns == std::slice::from_ref(&field.name);
    let links = survey.links(table).iter().filter(|link| is_alone(&link.columns));
    let parents: Vec<&Table> =
        links.filter_map(|link| survey.schema().table(Some(&link.target_namespace), &link.target_table)).collect();
    let is_named_alike = name.concat() == words(attribute).concat();
    // A customer's number that happens to equal an order's does not make the order theirs.
    let keyed_by = tables_keyed_by(survey, attribute);
    let may_be_meant = |keyed: &Table| is_named_alike || keyed_by.is_empty() || keyed_by.contains(&keyed.into());
    // The people whom the caller referred or manages are not the caller.
    let leads_to_caller = |parent: &Table| match survey.caller() {
        _ if ptr::eq(parent, table) => false,
        Some(caller) if caller.identifiers.iter().any(|identifier| identifier.attribute == attribute) => {
            is_named_alike || caller.table == parent.into()
        }
        _ => may_be_meant(parent),
    };
    bears_tidying
        && match &parents[..] {
            _ if contact.is_some() => true,
            _ if is_alone(&table.primary_key) && keyed_by.contains(&table.into()) => true,
            [] if unique_keys(table).any(is_alone) => may_be_meant(table),
            [] if name == ["id"] && table.primary_key.is_empty() => may_be_meant(table),
            [] => is_named_alike && is_reference(&name),
            _ => parents.iter().any(|parent| survey.is_personal(parent) && leads_to_caller(parent)),
        }
}

pub(super) fn unique_keys(table: &Table) -> impl Iterator<Item = &[String]> {
    let indexed = table.indexes.iter().filter(|index| index.unique).map(|index| &index.columns[..]);
    [&table.primary_key[..]].into_iter().chain(indexed).filter(|key| !key.is_empty())
}

/// The caller table for its own key, or else the parties that an attribute such as `employee_id` is named after.
fn tables_keyed_by(survey: &Survey, attribute: &str) -> Vec<TableName> {
    let mut identifiers = survey.caller().into_iter().flat_map(|caller| &caller.identifiers);
    if let Some(key) = identifiers.find(|found| found.by == IdentifyBy::Key && found.attribute == attribute) {
        return vec![key.column.table.clone()];
    }
    let name = words(attribute).concat();
    let parties = survey.schema().tables.iter().filter(|table| survey.is_party(table));
    parties.filter(|table| name == format!("{}id", noun(table))).map(TableName::from).collect()
}

/// Whether a column only says who someone is or what they do, as a name badge would.
pub(super) fn is_name_like(table: &Table, field: &Field) -> bool {
    const BADGE: &str = "name firstname lastname fullname displayname surname forename nickname initials title honorific \
                         salutation speciality specialty specialisation specialization role position profession department";
    const PRIVATE: &str = "account bank birth contact emergency father file host kin legal login maiden mother partner \
                           previous spouse street user";
    let name = words(&field.name);
    let is_badge =
        name.last().is_some_and(|last| is_among(last, BADGE)) && !name.iter().any(|word| is_among(word, PRIVATE));
    // The caller's own row holds the key already, and a link to a list of roles only leads to another such column.
    let is_badge_link = matches!(&name[..], [.., what, last] if last == "id" && is_among(what, BADGE));
    is_badge || is_badge_link || table.primary_key.contains(&field.name)
}

pub(super) fn noun(table: &Table) -> String {
    words(&table.name).last().map(|word| singular(word)).unwrap_or_default()
}

fn contact_kind(survey: &Survey, table: &Table, field: &Field, name: &[String]) -> Option<IdentifyBy> {
    let mut identifiers = survey.caller().into_iter().flat_map(|caller| &caller.identifiers);
    let surveyed = identifiers.find(|found| {
        found.by != IdentifyBy::Key && found.column.column == field.name && found.column.table == TableName::from(table)
    });
    let is_form = |word: &&String| {
        word.starts_with(char::is_numeric)
            || is_among(word, "address number no num e digits normalized normalised lower")
    };
    let by_name = match name.iter().rev().find(|word| !is_form(word)) {
        _ if !matches!(field.kind, FieldKind::Text | FieldKind::Integer | FieldKind::Other) => None,
        Some(word) if is_among(word, "email emailaddress mail") => Some(IdentifyBy::Email),
        Some(word) if is_among(word, "phone phonenumber telephone tel mobile cellphone msisdn") => {
            Some(IdentifyBy::Phone)
        }
        _ => matches!(name, [.., whose, last] if is_among(whose, HOLDERS) && is_among(last, "number no num code ref"))
            .then_some(IdentifyBy::AccountNumber),
    };
    surveyed.map(|found| found.by).or(by_name)
}

const HOLDERS: &str = "account acct client customer loyalty member membership patient policy subscriber";

/// Whether a column's name says that it refers to one thing, as `country` and `status` do not.
fn is_reference(name: &[String]) -> bool {
    const ENDINGS: &str = "id uuid guid uid key number no ref reference username login handle mrn userid customerid";
    const SHARED: &str = "branch category city country currency department language plan product region role state status \
                          store tenant tier type";
    name.last().is_some_and(|last| is_among(last, ENDINGS)) && !name.iter().any(|word| is_among(word, SHARED))
}

pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}
