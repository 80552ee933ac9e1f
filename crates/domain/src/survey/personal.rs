//! Which tables hold rows about somebody. In doubt, they do.

use std::collections::HashSet;

use super::{
    OwnerPath,
    graph::Graph,
    roles::{Profile, Role},
    vocabulary::{CUSTOMERS, KEYS, Terms},
};
use crate::TableKind;

static PRIVATE_FACTS: Terms =
    Terms::new("dob dateofbirth birthdate birthday ssn salary ipaddress password passwordhash");

pub(super) fn personal_tables(graph: &Graph, paths: &[Option<OwnerPath>]) -> Vec<bool> {
    let roots = (0..paths.len()).filter(|&at| paths[at].is_some() || looks_personal(graph, at)).collect();
    let mut personal = graph.descendants(roots, |edge| {
        // A shop has an address and a manager, and a product a seller, yet both are public.
        let parent = &graph.profiles[edge.to];
        let of_the_business = matches!(parent.role, Role::Staff | Role::Organisation) || parent.is_address();
        !(of_the_business && graph.profiles[edge.from].role == Role::Catalogue)
    });
    let stored =
        graph.tables.iter().zip(&personal).filter(|(table, personal)| **personal && table.definition.is_none());
    let names: HashSet<&str> = stored.map(|(table, _)| table.name.as_str()).collect();
    for (table, personal) in graph.tables.iter().zip(&mut personal) {
        *personal |= table.definition.as_deref().is_some_and(|query| lists_rows_of(query, &names));
    }
    personal
}

fn looks_personal(graph: &Graph, at: usize) -> bool {
    let (table, profile) = (&graph.tables[at], &graph.profiles[at]);
    match profile.role {
        Role::Catalogue => names_a_customer(profile),
        Role::Unknown => {
            let is_view = matches!(table.kind, TableKind::View | TableKind::MaterializedView);
            (is_view && CUSTOMERS.any(&profile.name))
                || names_a_customer(profile)
                || profile.is_reachable(table)
                || graph.children(at).any(|edge| edge.one_to_one && graph.profiles[edge.from].is_party())
                || profile.columns.iter().any(|column| PRIVATE_FACTS.ends(column))
        }
        _ => true,
    }
}

/// `customer_id` or `patient_name`, even where the login cannot read the table of those people.
fn names_a_customer(profile: &Profile) -> bool {
    profile.columns.iter().any(|column| match column.as_slice() {
        [who, what] => (CUSTOMERS.has(who) || who == "user") && (KEYS.has(what) || what == "name" || what == "email"),
        _ => false,
    })
}

/// Whether a view's query names one of the tables and does not sum its rows up.
fn lists_rows_of(query: &str, tables: &HashSet<&str>) -> bool {
    let mut names = query.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    !query.to_lowercase().contains("group by") && names.any(|name| tables.contains(name))
}
