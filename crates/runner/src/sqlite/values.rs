//! Arguments into SQLite's five storage classes, and cells out of them.

use askgate_domain::{Argument, FieldKind};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::Value;
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{Row, TypeInfo, ValueRef};

use crate::rows::{Cell, RowWriter};

type Query<'q> = sqlx::query::Query<'q, sqlx::Sqlite, SqliteArguments>;

/// What a column's declared type says. Any column may still hold any value, so this only shapes those that fit.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub kind: FieldKind,
    /// The digits after the point in `DECIMAL(p,s)`.
    scale: u8,
}

impl Declared {
    pub fn new(type_name: &str) -> Self {
        /// SQLite's own rules of affinity come first, in its order.
        const SIGNS: [(&[&str], FieldKind); 11] = [
            (&["int"], FieldKind::Integer),
            (&["char", "clob", "text"], FieldKind::Text),
            (&["blob"], FieldKind::Binary),
            (&["real", "floa", "doub"], FieldKind::Float),
            (&["dec", "numeric", "money"], FieldKind::Decimal),
            (&["bool"], FieldKind::Boolean),
            (&["datetime", "timestamp"], FieldKind::Timestamp),
            (&["date"], FieldKind::Date),
            (&["time"], FieldKind::Time),
            (&["json"], FieldKind::Json),
            (&["uuid"], FieldKind::Uuid),
        ];
        let name = type_name.to_ascii_lowercase();
        let kind = SIGNS.iter().find(|(signs, _)| signs.iter().any(|sign| name.contains(sign)));
        let scale = name.split([',', ')']).nth(1).and_then(|digits| digits.trim().parse().ok());
        Self { kind: kind.map_or(FieldKind::Other, |(_, kind)| *kind), scale: scale.unwrap_or(0) }
    }

    /// SQLite stores 19.90 as 19.9. Zeros are put back up to the scale; nothing is rounded to it.
    fn decimal(self, number: impl ToString) -> String {
        let digits = number.to_string();
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        let scale = usize::from(self.scale);
        if scale == 0 { digits } else { format!("{whole}.{fraction:0<scale$}") }
    }
}

pub(super) fn write(row: &SqliteRow, at: usize, declared: Declared, writer: &mut RowWriter<'_>) -> sqlx::Result<()> {
    let value = row.try_get_raw(at)?;
    let reworded: String;
    let cell = match value.type_info().name() {
        _ if value.is_null() => Cell::Null,
        "INTEGER" => match (declared.kind, row.try_get_unchecked::<i64, _>(at)?) {
            (FieldKind::Boolean, flag @ (0 | 1)) => Cell::Boolean(flag == 1),
            (FieldKind::Decimal, number) => {
                reworded = declared.decimal(number);
                Cell::Text(&reworded)
            }
            (_, number) => Cell::Integer(number),
        },
        "REAL" => match row.try_get_unchecked::<f64, _>(at)? {
            number if declared.kind == FieldKind::Decimal && number.is_finite() => {
                reworded = declared.decimal(number);
                Cell::Text(&reworded)
            }
            number => Cell::Float(number),
        },
        class => {
            let bytes: &[u8] = row.try_get_unchecked(at)?;
            match (declared.kind, str::from_utf8(bytes).ok().filter(|_| class == "TEXT")) {
                (_, None) => Cell::Binary(bytes),
                (FieldKind::Json, Some(text)) => Cell::Json(text),
                (FieldKind::Timestamp, Some(text)) if text.get(10..11) == Some(" ") && is_time(text) => {
                    reworded = text.replacen(' ', "T", 1);
                    Cell::Text(&reworded)
                }
                (_, Some(text)) => Cell::Text(text),
            }
        }
    };
    writer.cell(cell);
    Ok(())
}

fn is_time(text: &str) -> bool {
    text.parse::<DateTime>().is_ok()
}

pub(super) fn bind<'q>(query: Query<'q>, argument: &Argument, zone: &TimeZone) -> Query<'q> {
    match stored_form(argument, zone) {
        Value::Null => query.bind(None::<i64>),
        Value::Bool(flag) => query.bind(flag),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => query.bind(integer),
            None => query.bind(number.as_f64()),
        },
        Value::String(text) => query.bind(text),
        list => query.bind(list.to_string()),
    }
}

fn stored_form(argument: &Argument, zone: &TimeZone) -> Value {
    // As `datetime()` and CURRENT_TIMESTAMP write it, since times are compared as text.
    let time = |time: DateTime| time.strftime("%Y-%m-%d %H:%M:%S%.f").to_string().into();
    match argument {
        Argument::Null => Value::Null,
        Argument::Text(text) => text.as_str().into(),
        Argument::Integer(number) => (*number).into(),
        // A number, as the same digits in the query would be: SQLite ranks any text above every number.
        Argument::Decimal(digits) => match (digits.parse::<i64>(), digits.parse::<f64>()) {
            (Ok(integer), _) => integer.into(),
            (_, Ok(real)) if real.is_finite() => real.into(),
            _ => digits.as_str().into(),
        },
        Argument::Boolean(flag) => (*flag).into(),
        Argument::Date(date) => date.to_string().into(),
        Argument::LocalTime(local) => time(*local),
        Argument::Instant(instant) => time(zone.to_datetime(*instant)),
        Argument::List(items) => items.iter().map(|item| stored_form(item, zone)).collect(),
    }
}
