//! Which rows count: the caller's own, and not those that are deleted, hidden or finished.

use askgate_domain::survey::words;
use askgate_domain::{FieldKind, Table};

use super::Reading;
use super::columns::{has_word, is_flag, is_named};
use crate::english::spoken;
use crate::plan::{Comparison, JoinKind, Operand, Owner, Place, Plan, Test, parameter_for};

impl<'a> Reading<'a> {
    /// The owner's rows of a table, with nothing shown yet.
    pub fn owned(&self, table: &'a Table, owner: &Owner) -> Option<(Plan, Place<'a>)> {
        let (mut plan, main) = Plan::reading(table);
        plan.scope(self.survey, &main, owner)?;
        self.keep_live(&mut plan, &main);
        // Someone who has left an organisation, or has only been invited to it, does not see its rows.
        let has_members = self.survey.caller().is_some_and(|caller| caller.organisation.is_some());
        let memberships = plan.sources.iter().filter(|source| has_members && source.is_joined(JoinKind::Exists));
        for place in memberships.filter_map(|source| Place::of(self.survey, source)).collect::<Vec<_>>() {
            self.keep_enabled(&mut plan, &place);
            self.keep_none_of(&mut plan, &place, "invited pending removed revoked suspended inactive disabled left");
            for field in &place.table.fields {
                if self.is_moment(field) && has_word(field, "left removed revoked deactivated") {
                    plan.keep(place.column(field), Test::Empty);
                }
            }
        }
        Some((plan, main))
    }

    /// Leaves out rows that are deleted or are only for the staff.
    pub fn keep_live(&self, plan: &mut Plan, place: &Place) {
        for field in &place.table.fields {
            if self.is_moment(field) && is_named(field, "deletedat deletedon discardedat") {
                plan.keep(place.column(field), Test::Empty);
            } else if is_flag(field) && is_named(field, "deleted isdeleted internal isinternal isprivate staffonly") {
                plan.keep(place.column(field), Test::NotSet);
            }
        }
    }

    /// Also leaves out what is not on offer.
    pub fn keep_offered(&self, plan: &mut Plan, place: &Place) {
        self.keep_enabled(plan, place);
        self.keep_none_of(plan, place, "draft archived hidden");
    }

    fn keep_enabled(&self, plan: &mut Plan, place: &Place) {
        self.keep_live(plan, place);
        let flags = "active isactive published ispublished visible isvisible public ispublic enabled isenabled";
        for field in place.table.fields.iter().filter(|field| is_flag(field) && is_named(field, flags)) {
            let yes =
                if field.kind == FieldKind::Boolean { Operand::Boolean(true) } else { Operand::Number("1".into()) };
            plan.keep(place.column(field), Test::Compare(Comparison::Equal, yes));
        }
    }

    /// Leaves out the rows with any of these statuses. False if the table has no status, or none of these.
    pub fn keep_none_of(&self, plan: &mut Plan, place: &Place, statuses: &str) -> bool {
        let Some(status) = self.status(place.table) else { return false };
        let listed = || statuses.split(' ').map(str::to_owned);
        let known = status.values.iter().filter(|value| listed().any(|it| it == words(value).join("_")));
        let values: Vec<_> = match status.kind {
            FieldKind::Enum => known.cloned().collect(),
            _ if status.values.is_empty() => listed().collect(),
            _ => known.map(|value| value.to_lowercase()).collect(),
        };
        let is_any = !values.is_empty();
        if is_any {
            plan.keep(place.column(status), Test::NoneOf(values));
        }
        is_any
    }

    /// Keeps to the one row of a table that the caller names.
    pub fn keep_named(&self, plan: &mut Plan, place: &Place) -> Option<()> {
        let field = self.reference(place.table)?;
        let name = self.full_name(place.table, field);
        let noun = self.noun(place.table);
        let description = match self.code(place.table) {
            Some(_) => format!("The {}, as the caller gives it.", spoken(&name)),
            None if field.kind == FieldKind::Integer => format!("The number of the {}.", noun.one),
            None => format!("The id of the {}, as a list of {} gives it.", noun.one, noun.many),
        };
        let given = parameter_for(field, plan.free_name(&name), description).into();
        let test =
            if field.kind == FieldKind::Text { Test::SameCode(given) } else { Test::Compare(Comparison::Equal, given) };
        plan.keep(place.column(field), test);
        Some(())
    }
}
