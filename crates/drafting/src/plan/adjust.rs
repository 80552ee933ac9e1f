//! Changing a plan without SQL.

use askgate_domain::survey::Survey;
use askgate_domain::{Argument, Arguments, Caller, Field, FieldKind, Parameter, Problem, Result, Signature, TableName};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::outline::is_usable;
use super::{Comparison, Operand, Place, Plan, Test, is_orderable, parameter_for};
use crate::english::{portable, spoken};

const MOST_CHANGES: usize = 200;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Adjustment {
    #[serde(default)]
    pub add_columns: Vec<ColumnChoice>,
    /// Names of output columns.
    #[serde(default)]
    pub drop_columns: Vec<String>,
    #[serde(default)]
    pub add_filters: Vec<FilterChoice>,
    /// Ids from the outline.
    #[serde(default)]
    pub drop_filters: Vec<String>,
    /// Replaces the order, unless empty.
    #[serde(default)]
    pub order_by: Vec<OrderChoice>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ColumnChoice {
    /// A table of the outline. The main one by default.
    pub table: Option<String>,
    pub column: String,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FilterChoice {
    pub table: Option<String>,
    pub column: String,
    pub operator: Operator,
    /// Without one, the filter gains a parameter that the model fills.
    pub value: Option<Value>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderChoice {
    pub table: Option<String>,
    pub column: String,
    #[serde(default)]
    pub descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    Equals,
    NotEquals,
    LessThan,
    AtMost,
    GreaterThan,
    AtLeast,
    Contains,
    IsEmpty,
    IsNotEmpty,
    InFuture,
    InPast,
}

impl Plan {
    /// Drops come first. The caller's scope cannot be dropped, and a sensitive column cannot be used in any way.
    pub fn adjust(&self, survey: &Survey, adjustment: Adjustment) -> Result<Self> {
        let Adjustment { add_columns, drop_columns, add_filters, drop_filters, order_by } = adjustment;
        let changes = add_columns.len() + drop_columns.len() + add_filters.len() + drop_filters.len() + order_by.len();
        if !(1..=MOST_CHANGES).contains(&changes) {
            return Err(Problem::invalid(format!("An adjustment makes from 1 to {MOST_CHANGES} changes.")));
        }
        let mut plan = self.widened(survey);
        let places = plan.places(survey);
        drop_columns.iter().try_for_each(|name| plan.drop_column(name))?;
        drop_filters.iter().try_for_each(|id| plan.drop_filter(id))?;
        for choice in &add_columns {
            let (place, field) = find(survey, &places, choice.table.as_deref(), &choice.column)?;
            plan.show(&plan.name_for(place, field), place.column(field));
        }
        for choice in add_filters {
            let (place, field) = find(survey, &places, choice.table.as_deref(), &choice.column)?;
            let name = plan.free_name(&plan.name_for(place, field));
            plan.keep(place.column(field), test(field, name, choice.operator, choice.value)?);
        }
        if !order_by.is_empty() {
            plan.order.clear();
        }
        for choice in &order_by {
            let (place, field) = find(survey, &places, choice.table.as_deref(), &choice.column)?;
            if !is_orderable(field.kind) {
                return Err(Problem::invalid(format!("Rows cannot be put in order by `{}`.", field.name)));
            }
            plan.sort(place, field, choice.descending);
        }
        if plan.outputs.is_empty() {
            return Err(Problem::invalid("At least one column must be shown."));
        }
        plan.prune();
        Ok(plan)
    }

    fn drop_column(&mut self, name: &str) -> Result<()> {
        let names = self.outputs.iter().map(|output| output.name.as_str());
        self.outputs.remove(position("output column", name, names.collect())?);
        Ok(())
    }

    fn drop_filter(&mut self, id: &str) -> Result<()> {
        let ids = self.filters.iter().map(|filter| filter.id.as_str());
        let filter = self.filters.remove(position("filter", id, ids.collect())?);
        if self.is_scope(&filter) {
            return Err(Problem::invalid(format!(
                "The filter `{id}` keeps the answer to the caller's own rows, so it cannot be dropped."
            )));
        }
        Ok(())
    }

    fn name_for(&self, place: &Place, field: &Field) -> String {
        let name = portable(&field.name);
        let is_clear = place.alias == self.sources[0].alias || name.starts_with(&place.alias);
        if is_clear { name } else { format!("{}_{name}", place.alias) }
    }
}

/// Letter case decides only between names that differ in nothing else.
fn position(what: &str, wanted: &str, names: Vec<&str>) -> Result<usize> {
    let wanted = wanted.trim();
    (names.iter().position(|name| *name == wanted))
        .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
        .ok_or_else(|| Problem::invalid(format!("There is no {what} `{wanted:.64}`. There are: {}.", names.join(", "))))
}

fn find<'p, 'a>(
    survey: &Survey,
    places: &'p [Place<'a>],
    table: Option<&str>,
    column: &str,
) -> Result<(&'p Place<'a>, &'a Field)> {
    let place = match table {
        Some(name) => find_place(places, name.trim())?,
        None => places.first().ok_or_else(|| Problem::invalid("The question's table is no longer in the schema."))?,
    };
    let names = place.table.fields.iter().map(|field| field.name.as_str());
    let field = &place.table.fields[position("column", column, names.collect())?];
    if !is_usable(survey, place.table, field) {
        return Err(Problem::invalid(format!("`{}` is sensitive or binary, so a draft cannot use it.", field.name)));
    }
    Ok((place, field))
}

/// By its name in the outline, or by the table's own if that leaves no doubt.
fn find_place<'p, 'a>(places: &'p [Place<'a>], name: &str) -> Result<&'p Place<'a>> {
    let by_alias = position("joinable table", name, places.iter().map(|place| place.alias.as_str()).collect());
    let is_named = |place: &&Place| {
        place.table.name.eq_ignore_ascii_case(name)
            || TableName::from(place.table).to_string().eq_ignore_ascii_case(name)
    };
    match (by_alias, &places.iter().filter(is_named).collect::<Vec<_>>()[..]) {
        (Ok(index), _) => Ok(&places[index]),
        (Err(unknown), []) => Err(unknown),
        (_, [only]) => Ok(only),
        (_, several) => {
            let names = several.iter().map(|place| place.alias.as_str()).collect::<Vec<_>>().join(", ");
            Err(Problem::invalid(format!("`{name}` is reached in several ways. Name one of: {names}.")))
        }
    }
}

fn test(field: &Field, name: String, operator: Operator, value: Option<Value>) -> Result<Test> {
    let (suits, takes_value) = match operator {
        Operator::IsEmpty | Operator::IsNotEmpty => (true, false),
        Operator::InFuture | Operator::InPast => (matches!(field.kind, FieldKind::Date | FieldKind::Timestamp), false),
        Operator::Contains => (field.kind == FieldKind::Text, true),
        _ => (is_orderable(field.kind), true),
    };
    if !suits {
        return Err(Problem::invalid(format!("That operator does not suit `{}`, a {}.", field.name, field.type_name)));
    }
    if value.is_some() && !takes_value {
        return Err(Problem::invalid(format!("That operator on `{}` takes no value.", field.name)));
    }
    let parameter = parameter_for(field, name, format!("The {} to compare with.", spoken(&field.name)));
    let operand = match value {
        Some(value) => constant(parameter, value)?,
        None => parameter.into(),
    };
    Ok(match operator {
        Operator::Equals if field.kind == FieldKind::Text => Test::SameText(operand),
        Operator::Equals => Test::Compare(Comparison::Equal, operand),
        Operator::NotEquals => match operand {
            Operand::Text(text) if field.kind == FieldKind::Text && text.is_ascii() => {
                Test::NoneOf(vec![text.to_ascii_lowercase()])
            }
            operand => Test::Compare(Comparison::NotEqual, operand),
        },
        Operator::LessThan => Test::Compare(Comparison::Less, operand),
        Operator::AtMost => Test::Compare(Comparison::AtMost, operand),
        Operator::GreaterThan => Test::Compare(Comparison::Greater, operand),
        Operator::AtLeast => Test::Compare(Comparison::AtLeast, operand),
        Operator::Contains => Test::Contains(operand),
        Operator::IsEmpty => Test::Empty,
        Operator::IsNotEmpty => Test::Present,
        Operator::InFuture => Test::Upcoming,
        Operator::InPast => Test::Past,
    })
}

/// A fixed value is read by the same rules as an argument for the column.
fn constant(parameter: Parameter, value: Value) -> Result<Operand> {
    let name = parameter.name.clone();
    let arguments = Arguments::from_iter([(name.clone(), value)]);
    Ok(match Signature::new(vec![parameter])?.bind(&arguments, &Caller::default())?.pop() {
        Some(Argument::Text(text)) => Operand::Text(text),
        Some(Argument::Integer(number)) => Operand::Number(number.to_string()),
        Some(Argument::Decimal(digits)) => Operand::Number(digits),
        Some(Argument::Boolean(flag)) => Operand::Boolean(flag),
        Some(Argument::Date(date)) => Operand::Text(date.to_string()),
        Some(Argument::LocalTime(time)) => Operand::Text(time.to_string().replace('T', " ")),
        _ => return Err(Problem::invalid(format!("Give `{name}` as a local time, without an offset."))),
    })
}
