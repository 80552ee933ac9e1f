//! How near a row is to the caller, and how that passes along links.

use std::collections::BTreeMap;
use std::ptr;

use askgate_domain::survey::{Survey, words};
use askgate_domain::{ForeignKey, Parameter, Table, TableName};

use super::identity::{Tidying, identifies, is_among, noun, unique_keys};
use super::knowledge::{Anchor, Anchors, Row, raise};
use crate::facts::{SourceId, is_view};

/// The caller may see a row of any standing. The standing decides which of the rows that refer to it follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// Others have it too, like the caller's doctor. Nothing follows, and of a party only the name may be shown.
    Shared,
    /// No one else's secret, like a shop's address or one on the caller's order. Nothing follows.
    Open,
    /// A record that one of the caller's refers to, like the order of a payment. What can be no one else's follows.
    Related,
    /// The caller's organisation, or one of its records. All but its people follow.
    Organisation,
    Own,
    /// Picked out by a bound value, so whoever it belongs to is the caller.
    Matched,
}

pub(super) struct Kinship<'a> {
    pub survey: &'a Survey,
    pub parameters: &'a [Parameter],
}

impl<'a> Kinship<'a> {
    /// What the value of a column says, in a row of this standing.
    pub fn anchors(&self, source: SourceId, table: &'a Table, column: usize, standing: Standing) -> Anchors<'a> {
        let name = &table.fields[column].name;
        let mut anchors = Anchors::new();
        let mut add = |table: &'a Table, column: &'a str, link, standing| {
            for row in [None, Some(Row { source, link })] {
                raise(&mut anchors, Anchor::Key { table: (&table.namespace, &table.name), column, row }, standing);
            }
        };
        add(table, name, None, standing);
        for (index, (link, parent)) in self.parents(table).enumerate() {
            for (_, target) in link.columns.iter().zip(&link.target_columns).filter(|(own, _)| *own == name) {
                add(parent, target, Some(index), self.upwards(table, link, parent, standing));
            }
        }
        anchors
    }

    /// The address of a shop is public, though it is kept among those of people.
    pub fn public_anchors(&self, table: &'a Table, column: usize) -> Anchors<'a> {
        let is_public = !self.survey.is_personal(table) && !is_view(table);
        let is_column = |link: &ForeignKey| link.columns == std::slice::from_ref(&table.fields[column].name);
        let addresses =
            self.parents(table).filter(|(link, parent)| is_public && is_column(link) && noun(parent) == "address");
        let anchor = |(link, parent): (&'a ForeignKey, &'a Table)| {
            let key = Anchor::Key {
                table: (&parent.namespace, &parent.name),
                column: link.target_columns.first()?,
                row: None,
            };
            Some((key, Standing::Open))
        };
        addresses.filter_map(anchor).collect()
    }

    /// The best standing that follows for a table's rows from what is known of its columns.
    pub fn standing(&self, table: &'a Table, known: &BTreeMap<usize, Anchors<'a>>) -> Option<Standing> {
        let of = |name: &String| known.get(&table.fields.iter().position(|field| field.name == *name)?);
        // The standing of the row of `keyed` whose `keys` these `columns` hold.
        let holding = |columns: &[String], keyed: &Table, keys: &[String]| {
            let rows = of(columns.first()?)?.keys().map(Anchor::row).filter(|row| row.is_some() || columns.len() == 1);
            let held = |row| {
                let each = columns.iter().zip(keys).map(|(own, key)| {
                    let wanted = Anchor::Key { table: (&keyed.namespace, &keyed.name), column: key, row };
                    of(own)?.iter().find(|(anchor, _)| **anchor == wanted).map(|(_, standing)| *standing)
                });
                each.min().flatten()
            };
            rows.filter_map(held).max()
        };
        let guessed_keys = self.guessed_keys(table);
        let itself = unique_keys(table).chain(guessed_keys).filter_map(|key| holding(key, table, key)).max();
        if !self.survey.is_personal(table) {
            return itself.map(|_| Standing::Open);
        }
        let below = self.parents(table).filter_map(|(link, parent)| {
            self.downwards(parent, table, holding(&link.columns, parent, &link.target_columns)?)
        });
        let is_identified = known.iter().any(|(column, anchors)| {
            self.attributes(anchors)
                .any(|(attribute, tidying)| identifies(self.survey, table, &table.fields[*column], attribute, tidying))
        });
        let is_bound =
            |name: &String| of(name).is_some_and(|known| self.attributes(known).any(|(_, how)| how == Tidying::Exact));
        let personal_links = self.parents(table).filter(|(_, parent)| self.survey.is_personal(parent));
        let mut keys = unique_keys(table).chain(personal_links.map(|(link, _)| &link.columns[..]));
        let is_matched = is_identified || keys.any(|key| key.len() > 1 && key.iter().all(is_bound));
        below.chain(itself).chain(is_matched.then_some(Standing::Matched)).max()
    }

    /// Where a table declares no key, the columns that others link to.
    fn guessed_keys(&self, table: &'a Table) -> impl Iterator<Item = &'a [String]> {
        let survey = self.survey;
        let others = if table.primary_key.is_empty() { &survey.schema().tables[..] } else { &[] };
        let links = others.iter().flat_map(|other| survey.links(other));
        links
            .filter(|link| link.target_table == table.name && link.target_namespace == table.namespace)
            .map(|link| &link.target_columns[..])
    }

    fn attributes(&self, anchors: &Anchors<'a>) -> impl Iterator<Item = (&'a str, Tidying)> {
        anchors.keys().filter_map(|anchor| match anchor {
            Anchor::Bound { parameter, tidying } => Some((self.parameters[*parameter].bound_to.as_deref()?, *tidying)),
            Anchor::Key { .. } => None,
        })
    }

    fn upwards(&self, child: &'a Table, link: &ForeignKey, parent: &'a Table, standing: Standing) -> Standing {
        // Of a transfer's two accounts, either may be someone else's.
        let is_only_link = self.parents(child).filter(|(_, other)| ptr::eq(*other, parent)).count() == 1;
        let is_one_to_one = unique_keys(child).any(|key| key == link.columns);
        let first_step = self.survey.owner_path(parent).and_then(|path| path.steps.first());
        let is_owned_through =
            first_step.is_some_and(|step| step.to == TableName::from(child) && step.to_columns == link.columns);
        match standing {
            _ if !self.survey.is_personal(parent) || ptr::eq(child, parent) => Standing::Shared,
            Standing::Own | Standing::Matched if is_owned_through && self.is_organisation(parent) => {
                Standing::Organisation
            }
            Standing::Own | Standing::Matched if is_owned_through && self.survey.is_party(parent) => Standing::Own,
            _ if !is_only_link && noun(parent) == "address" => standing.min(Standing::Open),
            _ if !is_only_link => Standing::Shared,
            Standing::Own | Standing::Matched
                if self.is_caller(parent) && self.lists_people(child) && !is_one_to_one =>
            {
                // Only those who are picked out, or their memberships, speak for the caller.
                let speaks = standing == Standing::Matched || !self.survey.is_party(child);
                if speaks { Standing::Organisation } else { Standing::Shared }
            }
            Standing::Matched if self.is_caller(parent) && !self.has_other_party(child, parent) => Standing::Own,
            _ if self.survey.is_party(parent) => Standing::Shared,
            _ => standing.min(Standing::Related),
        }
    }

    fn downwards(&self, parent: &'a Table, child: &'a Table, standing: Standing) -> Option<Standing> {
        let follows = match standing {
            Standing::Shared | Standing::Open => false,
            Standing::Related => {
                !self.lists_people(child)
                    && self.survey.guest_email(child).is_none()
                    && !self.has_other_owner(child, parent)
            }
            Standing::Organisation => !self.lists_people(child) && !self.is_about_a_person(child, parent),
            Standing::Own | Standing::Matched => !(ptr::eq(parent, child) && self.survey.is_party(child)),
        };
        follows.then_some(standing.min(Standing::Own))
    }

    fn parents(&self, table: &'a Table) -> impl Iterator<Item = (&'a ForeignKey, &'a Table)> + use<'a> {
        let survey = self.survey;
        let links = survey.links(table).iter();
        links.filter_map(|link| Some((link, survey.schema().table(Some(&link.target_namespace), &link.target_table)?)))
    }

    fn is_caller(&self, table: &Table) -> bool {
        self.survey.caller().is_some_and(|caller| caller.table == TableName::from(table))
    }

    fn is_organisation(&self, table: &Table) -> bool {
        self.survey.caller().is_some_and(|caller| caller.organisation == Some(table.into()))
    }

    /// Whether the rows are people, or their memberships.
    fn lists_people(&self, table: &Table) -> bool {
        let organisation = self.survey.caller().and_then(|caller| caller.organisation.as_ref());
        let organisation = organisation.and_then(|name| self.survey.schema().table(Some(&name.namespace), &name.name));
        let to_members = organisation.and_then(|table| self.survey.owner_path(table)?.steps.first());
        self.survey.is_party(table)
            || to_members.is_some_and(|step| step.to == TableName::from(table))
            || is_among(&noun(table), "member membership holder user")
    }

    /// An appointment picked out by its doctor says nothing of who its patient is.
    fn has_other_party(&self, table: &'a Table, besides: &Table) -> bool {
        self.parents(table).any(|(_, parent)| !ptr::eq(parent, besides) && self.survey.is_party(parent))
    }

    /// A plain `user_id` says whose a row is, as `approved_by` does not.
    fn is_about_a_person(&self, table: &'a Table, organisation: &Table) -> bool {
        self.parents(table).any(|(link, parent)| {
            let is_plain = |column: &String| words(column).concat() == format!("{}id", noun(parent));
            let is_person = self.is_caller(parent) && !ptr::eq(parent, organisation);
            is_person && link.columns.iter().any(is_plain)
        })
    }

    /// Whether links lead from the table to a caller, or to any party if there is none, other than through `parent`.
    fn has_other_owner(&self, table: &'a Table, parent: &'a Table) -> bool {
        let (mut seen, mut pending) = (vec![parent, table], vec![table]);
        while let Some(next) = pending.pop() {
            for (_, above) in self.parents(next).filter(|(_, above)| self.survey.is_personal(above)) {
                if seen.iter().any(|table| ptr::eq(*table, above)) {
                    continue;
                }
                let is_callers = self.survey.caller().is_none() || self.survey.owner_path(above).is_some();
                if self.survey.is_party(above) && is_callers {
                    return true;
                }
                seen.push(above);
                pending.push(above);
            }
        }
        false
    }
}
