//! Which table holds the people who call, how they are recognised, and their organisation.

use std::cmp::Reverse;

use super::{
    CallerTable, Identifier, Step, contact,
    graph::{Bond, Edge, Graph},
    roles::{Profile, Role, role_of_noun},
    vocabulary::{MEMBERSHIPS, ORGANISATIONS, THIRD_PARTIES},
    words::nouns,
};
use crate::{ColumnName, Field, IdentifyBy, Table, TableKind};

type Finder = for<'t> fn(&'t Table, &Profile) -> Option<&'t Field>;

pub(super) fn choose(graph: &Graph, description: Option<&str>) -> Option<usize> {
    let said = description.map(nouns).unwrap_or_default();
    let score = |at: usize| {
        let (table, profile) = (&graph.tables[at], &graph.profiles[at]);
        let reachable =
            [contact::phone as Finder, contact::email].map(|find| contact_column(graph, at, find).is_some());
        let reachable = reachable.into_iter().filter(|found| *found).count();
        let owned = graph.children(at).filter(|edge| !graph.profiles[edge.from].plumbing).count();
        let mentioned = said.iter().any(|word| word == profile.noun());
        let by_name = match profile.role {
            Role::Customer => 50,
            Role::Person if matches!(profile.noun(), "user" | "member") => 35,
            Role::Person => 25,
            Role::Organisation => 10,
            Role::Unknown if reachable > 0 && owned > 0 && mentioned => 10,
            _ => return None,
        };
        if profile.plumbing || (reachable == 0 && owned == 0 && profile.role != Role::Customer) {
            return None;
        }
        let stored = table.kind == TableKind::Table;
        let size = table.estimated_rows.map_or(0, |rows| rows.max(1).ilog10() as usize);
        let points = by_name
            + [0, 20, 24][reachable]
            + if owned > 0 { 8 + 2 * owned.min(8) } else { 0 }
            + 12 * usize::from(mentioned)
            + 30 * usize::from(stored);
        Some((points, size, Reverse(profile.name.len()), Reverse(at)))
    };
    (0..graph.tables.len()).filter_map(score).max().map(|(.., Reverse(at))| at)
}

pub(super) fn describe(
    graph: &Graph,
    caller: usize,
    organisation: Option<usize>,
    preferred: Option<IdentifyBy>,
) -> CallerTable {
    let (table, profile) = (&graph.tables[caller], &graph.profiles[caller]);
    let key = match table.primary_key.as_slice() {
        [key] => table.field(key),
        [] => {
            let names = ["id".to_owned(), format!("{}id", profile.noun())];
            profile.columns.iter().position(|column| names.contains(&column.concat())).map(|at| &table.fields[at])
        }
        // One part of a composite key would match other people too.
        _ => None,
    };
    let noun = Some(profile.noun()).filter(|noun| noun.is_ascii() && noun.starts_with(char::is_alphabetic));
    let own = |field| (table, field);
    let contact_field = |find: Finder| contact_column(graph, caller, find).map(|(table, field, _)| (table, field));
    let found = [
        (IdentifyBy::Key, format!("{}_id", noun.unwrap_or("caller")), key.map(own)),
        (IdentifyBy::Phone, "phone".to_owned(), contact_field(contact::phone)),
        (IdentifyBy::Email, "email".to_owned(), contact_field(contact::email)),
        (IdentifyBy::AccountNumber, "account_number".to_owned(), contact::account_number(table, profile).map(own)),
    ];
    let mut identifiers: Vec<Identifier> = found
        .into_iter()
        .filter_map(|(by, attribute, found)| {
            let (table, field) = found?;
            Some(Identifier { by, attribute, column: ColumnName { table: table.into(), column: field.name.clone() } })
        })
        .collect();
    identifiers.sort_by_key(|identifier| Some(identifier.by) != preferred);
    CallerTable { table: table.into(), identifiers, organisation: organisation.map(|at| (&graph.tables[at]).into()) }
}

/// Whether the link leads from a person to more of the same person: their address or their login.
pub(super) fn is_extension(graph: &Graph, edge: &Edge) -> bool {
    let target = &graph.profiles[edge.to];
    (target.is_address() && !THIRD_PARTIES.any(&edge.stem))
        || (target.role == Role::Person && edge.bond == Bond::Plain && edge.one_to_one)
}

/// The joins from the caller table to a phone or an email that is kept in another.
pub(super) fn contact_steps(graph: &Graph, caller: usize) -> Vec<(IdentifyBy, Step)> {
    let finders = [(IdentifyBy::Phone, contact::phone as Finder), (IdentifyBy::Email, contact::email)];
    finders.into_iter().filter_map(|(by, find)| Some((by, contact_column(graph, caller, find)?.2?))).collect()
}

fn contact_column<'s>(graph: &Graph<'s>, person: usize, find: Finder) -> Option<(&'s Table, &'s Field, Option<Step>)> {
    let extensions = graph.parents(person).filter(|edge| is_extension(graph, edge));
    let extensions = extensions.map(|edge| (edge.to, Some(edge.up(graph))));
    let profiles = graph.children(person).filter(|edge| {
        let child = &graph.profiles[edge.from];
        edge.bond == Bond::Plain && edge.one_to_one && matches!(child.noun(), "profile" | "userprofile" | "detail")
    });
    let profiles = profiles.map(|edge| (edge.from, Some(edge.down(graph))));
    let mut tables = [(person, None)].into_iter().chain(extensions).chain(profiles);
    tables.find_map(|(at, step)| Some((&graph.tables[at], find(&graph.tables[at], &graph.profiles[at])?, step)))
}

/// How callers belong to an organisation.
pub(super) struct Membership<'g> {
    /// From the caller table or the membership table to the organisation.
    pub to_organisation: &'g Edge<'g>,
    /// From the membership table to the caller table.
    pub to_caller: Option<&'g Edge<'g>>,
}

pub(super) fn membership<'g>(graph: &'g Graph, caller: usize) -> Option<Membership<'g>> {
    // The organisation of a customer or a patient is the business that serves them, and its rows are not theirs.
    if matches!(graph.profiles[caller].role, Role::Customer | Role::Organisation) {
        return None;
    }
    let to_organisation = |edge: &&Edge| {
        let named =
            matches!(edge.stem.as_slice(), [only] if ORGANISATIONS.has(only) || role_of_noun(only) == Role::Customer);
        matches!(graph.profiles[edge.to].role, Role::Organisation | Role::Customer)
            && (named || edge.bond == Bond::Plain)
    };
    let direct = graph.parents(caller).filter(to_organisation);
    let direct = direct.map(|edge| Membership { to_organisation: edge, to_caller: None });
    let joined = graph.children(caller).flat_map(|to_caller| {
        let between = &graph.profiles[to_caller.from];
        let lists_members = move |edge: &&Edge| {
            let noun = between.noun();
            let run_together = ["membership", "member", "user"].iter().any(|ending| noun.ends_with(ending));
            MEMBERSHIPS.has(noun) || run_together || noun == graph.profiles[edge.to].noun()
        };
        let edges = graph.parents(to_caller.from).filter(to_organisation).filter(lists_members);
        edges.map(move |edge| Membership { to_organisation: edge, to_caller: Some(to_caller) })
    });
    direct.chain(joined).min_by_key(|found| Reverse(graph.children(found.to_organisation.to).count()))
}

/// The tables of accounts that a customer holds, as at a bank, and that are therefore no organisation.
pub(super) fn held_accounts(graph: &Graph) -> Vec<usize> {
    let is_held = |&at: &usize| {
        let profile = &graph.profiles[at];
        let is_holder = |edge: &Edge| match graph.profiles[edge.to].role {
            Role::Customer => true,
            Role::Person => edge.bond == Bond::Plain && profile.columns.iter().flatten().any(|word| word == "balance"),
            _ => false,
        };
        let has_members = || graph.children(at).any(|edge| graph.profiles[edge.from].is_party());
        profile.role == Role::Organisation
            && profile.noun() == "account"
            && graph.parents(at).any(is_holder)
            && !has_members()
    };
    (0..graph.tables.len()).filter(is_held).collect()
}
