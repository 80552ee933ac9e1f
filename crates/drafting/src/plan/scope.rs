//! Keeping a plan to the caller's own rows, with one bound parameter.

use askgate_domain::survey::{Identifier, PathEnd, Step, Survey};
use askgate_domain::{ColumnName, IdentifyBy, Parameter, ParameterType, Table};

use super::{Comparison, JoinKind, Place, Plan, Test, parameter_for, table_named};
use crate::english::spoken;

/// The way from a table to the column that says whose its rows are.
pub(crate) struct Owner {
    pub steps: Vec<Step>,
    pub identifier: Identifier,
}

impl Owner {
    pub fn of(survey: &Survey, table: &Table) -> Option<Self> {
        let path = survey.owner_path(table)?;
        match &path.end {
            PathEnd::Caller => Self::caller(survey, path.steps.clone(), survey.caller()?.identifiers.first()?),
            PathEnd::GuestEmail(column) => Some(Self { steps: path.steps.clone(), ..Self::guest(column.clone()) }),
        }
    }

    /// `steps` end at the caller table. The identifier may lie one link further, such as a phone with the address.
    pub fn caller(survey: &Survey, mut steps: Vec<Step>, identifier: &Identifier) -> Option<Self> {
        if survey.caller()?.table != identifier.column.table {
            steps.push(survey.step_to(identifier)?.clone());
        }
        Some(Self { steps, identifier: identifier.clone() })
    }

    pub fn guest(column: ColumnName) -> Self {
        let identifier = Identifier { by: IdentifyBy::Email, attribute: "email".to_owned(), column };
        Self { steps: Vec::new(), identifier }
    }
}

impl Plan {
    /// `None` if the login cannot read a column on the way.
    pub(crate) fn scope<'a>(&mut self, survey: &'a Survey, main: &Place<'a>, owner: &Owner) -> Option<()> {
        let Identifier { by, attribute, column } = &owner.identifier;
        let (mut steps, mut column) = (&owner.steps[..], &column.column);
        // A foreign key that already holds the value saves a join.
        while let Some((last, before)) = steps.split_last()
            && let ([from], [to]) = (&last.from_columns[..], &last.to_columns[..])
            && to == column
        {
            (steps, column) = (before, from);
        }

        let (mut place, mut kind) = (main.clone(), JoinKind::Required);
        for step in steps {
            let table = table_named(survey, &step.to)?;
            if !is_unique(table, &step.to_columns) {
                kind = JoinKind::Exists;
            }
            place = self.join(&place, table, (&step.from_columns, &step.to_columns), kind);
        }

        let field = place.table.field(column)?;
        let description = format!("The caller's {}.", spoken(attribute));
        let parameter = parameter_for(field, self.free_name(attribute), description);
        let parameter = Parameter { bound_to: Some(attribute.clone()), ..parameter };
        let test = match by {
            IdentifyBy::Phone => Test::SamePhone(Parameter { kind: ParameterType::Phone, ..parameter }.into()),
            IdentifyBy::Email => Test::SameText(Parameter { kind: ParameterType::Email, ..parameter }.into()),
            IdentifyBy::Key | IdentifyBy::AccountNumber => Test::Compare(Comparison::Equal, parameter.into()),
        };
        self.keep(place.column(field), test);
        Some(())
    }
}

fn is_unique(table: &Table, columns: &[String]) -> bool {
    let covers = |key: &[String]| !key.is_empty() && key.iter().all(|column| columns.contains(column));
    covers(&table.primary_key) || table.indexes.iter().any(|index| index.unique && covers(&index.columns))
}
