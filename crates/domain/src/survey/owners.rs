//! The chain of joins from each table to whoever its rows belong to.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    OwnerPath, PathEnd, Step,
    callers::{Membership, is_extension},
    contact,
    graph::{Bond, Edge, Graph},
    roles::Role,
};
use crate::ColumnName;

/// Keeps the memory of all paths in proportion to the number of tables.
const LONGEST_PATH: usize = 32;

struct Paths<'g> {
    graph: &'g Graph<'g>,
    found: Vec<Option<OwnerPath>>,
}

/// The narrowest owner wins: the caller, then their organisation, then a guest.
pub(super) fn owner_paths(
    graph: &Graph,
    caller: Option<usize>,
    membership: Option<&Membership>,
) -> Vec<Option<OwnerPath>> {
    let mut paths = Paths { graph, found: vec![None; graph.tables.len()] };
    if let Some(caller) = caller {
        let own = OwnerPath { steps: Vec::new(), end: PathEnd::Caller };
        let organisation = membership.map(|membership| membership.to_organisation.to);
        let mut roots = vec![(caller, own.clone())];
        let logins =
            graph.parents(caller).filter(|edge| is_extension(graph, edge) && !graph.profiles[edge.to].is_address());
        roots.extend(logins.map(|edge| (edge.to, after(edge.down(graph), &own))));
        paths.spread(roots, |edge| Some(edge.from) != organisation && may_own(graph, edge));
        if let Some(Membership { to_organisation, to_caller }) = membership {
            let steps = [to_organisation.down(graph)].into_iter().chain(to_caller.map(|edge| edge.up(graph))).collect();
            let root = (to_organisation.to, OwnerPath { steps, end: PathEnd::Caller });
            let private = private_tables(graph, to_organisation.to);
            paths.spread(vec![root], |edge| !private[edge.from] && graph.profiles[edge.from].role != Role::Staff);
        }
        paths.add_addresses(caller);
    }
    paths.add_guests();
    paths.found
}

/// Whether the rows of a child table are their parent's owner's.
fn may_own(graph: &Graph, edge: &Edge) -> bool {
    let plain = edge.bond == Bond::Plain;
    match graph.profiles[edge.from].role {
        Role::Staff => false,
        // A patient's treatment plan is theirs; a product that names its last order or its seller is not.
        Role::Catalogue => plain && !edge.nullable,
        // `customers.owner_id` names a salesperson; `profiles.user_id` and `dependents.patient_id` do not.
        Role::Customer | Role::Person => plain && matches!(graph.profiles[edge.to].role, Role::Customer | Role::Person),
        _ => true,
    }
}

/// The tables that an organisation's members do not share: people, and whatever is about one of them.
fn private_tables(graph: &Graph, organisation: usize) -> Vec<bool> {
    let is_person = |at: usize| match graph.profiles[at].role {
        Role::Customer | Role::Person => at != organisation,
        // The business's own staff merely serve the organisation.
        Role::Staff => graph.parents(at).any(|edge| edge.to == organisation),
        _ => false,
    };
    graph.descendants((0..graph.tables.len()).filter(|&at| is_person(at)).collect(), |edge| edge.from != organisation)
}

impl Paths<'_> {
    /// Gives each descendant of the roots its cheapest path. Optional and oddly named links cost more.
    fn spread(&mut self, roots: Vec<(usize, OwnerPath)>, follows: impl Fn(&Edge) -> bool) {
        let mut queue: BinaryHeap<_> = (0..roots.len()).map(|offer| Reverse((0, offer))).collect();
        let mut offers = roots;
        while let Some(Reverse((cost, offer))) = queue.pop() {
            let (table, path) = offers[offer].clone();
            if self.found[table].is_some() {
                continue;
            }
            // Whatever else refers to an address, such as a shop, does not belong to those who live there.
            if !self.graph.profiles[table].is_address() && path.steps.len() < LONGEST_PATH {
                for edge in self.graph.children(table).filter(|edge| self.found[edge.from].is_none() && follows(edge)) {
                    let oddly_named = edge.bond == Bond::Qualified && self.graph.profiles[table].is_party();
                    queue.push(Reverse((
                        cost + 2 + 3 * u32::from(edge.nullable) + 5 * u32::from(oddly_named),
                        offers.len(),
                    )));
                    offers.push((edge.from, after(edge.up(self.graph), &path)));
                }
            }
            self.found[table] = Some(path);
        }
    }

    /// An address that has no link of its own belongs to the caller who refers to it.
    fn add_addresses(&mut self, caller: usize) {
        for edge in self
            .graph
            .parents(caller)
            .filter(|edge| self.graph.profiles[edge.to].is_address() && is_extension(self.graph, edge))
        {
            let path = OwnerPath { steps: vec![edge.down(self.graph)], end: PathEnd::Caller };
            self.found[edge.to].get_or_insert(path);
        }
    }

    fn add_guests(&mut self) {
        let graph = self.graph;
        let email = |at: usize| contact::guest_email(&graph.tables[at], &graph.profiles[at]);
        let root = |at: usize| {
            let column = ColumnName { table: (&graph.tables[at]).into(), column: email(at)?.name.clone() };
            Some((at, OwnerPath { steps: Vec::new(), end: PathEnd::GuestEmail(column) }))
        };
        let roots = (0..graph.tables.len()).filter_map(root).collect();
        self.spread(roots, |edge| may_own(graph, edge));
    }
}

fn after(first: Step, rest: &OwnerPath) -> OwnerPath {
    OwnerPath { steps: [first].into_iter().chain(rest.steps.iter().cloned()).collect(), end: rest.end.clone() }
}
