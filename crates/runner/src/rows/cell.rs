//! One value of a row, and its exact form in JSON.

use std::borrow::Cow;

use serde::Serialize;

use super::document;

/// Beyond this, a JavaScript client would round an integer.
pub(super) const LARGEST_EXACT_INTEGER: u64 = 1 << 53;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Null,
    Boolean(bool),
    /// A string beyond 2^53.
    Integer(i64),
    /// NaN and the infinities are written as words.
    Float(f64),
    /// Also decimals, times, and any type that JSON has no form for.
    Text(&'a str),
    /// Embedded on one line, or as a string if it is not JSON that clients can read.
    Json(&'a str),
    /// Written as `\x` and hex digits.
    Binary(&'a [u8]),
}

impl<'a> Cell<'a> {
    pub fn write(self, json: &mut Vec<u8>) {
        match self {
            Self::Null => json.extend_from_slice(b"null"),
            Self::Boolean(value) => write_json(json, &value),
            Self::Integer(value) if value.unsigned_abs() <= LARGEST_EXACT_INTEGER => write_json(json, &value),
            Self::Float(value) if value.is_finite() => write_json(json, &value),
            Self::Text(text) => write_json(json, text),
            Self::Json(text) => document::embed(text, json),
            Self::Integer(_) | Self::Float(_) | Self::Binary(_) => write_json(json, &self.text()),
        }
    }

    pub(super) fn text(self) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Null => return None,
            Self::Boolean(value) => value.to_string().into(),
            Self::Integer(value) => value.to_string().into(),
            Self::Float(f64::INFINITY) => "Infinity".into(),
            Self::Float(f64::NEG_INFINITY) => "-Infinity".into(),
            Self::Float(value) => value.to_string().into(),
            Self::Text(text) | Self::Json(text) => text.into(),
            Self::Binary(bytes) => format!("\\x{}", hex::encode(bytes)).into(),
        })
    }

    /// A lower bound on the JSON's length, which spares copying a value that cannot fit.
    pub(super) fn least_length(self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Binary(bytes) => bytes.len() * 2,
            Self::Json(text) => text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count(),
            _ => 0,
        }
    }
}

fn write_json<T: Serialize + ?Sized>(json: &mut Vec<u8>, value: &T) {
    serde_json::to_writer(json, value).expect("a scalar always serializes into memory");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_survives_a_javascript_client() {
        for (cell, expected) in [
            (Cell::Integer(1 << 53), "9007199254740992"),
            (Cell::Integer((1 << 53) + 1), r#""9007199254740993""#),
            (Cell::Integer(i64::MIN), r#""-9223372036854775808""#),
            (Cell::Float(0.1 + 0.2), "0.30000000000000004"),
            (Cell::Float(f64::NAN), r#""NaN""#),
            (Cell::Float(f64::NEG_INFINITY), r#""-Infinity""#),
            (Cell::Binary(&[0, 255]), r#""\\x00ff""#),
        ] {
            let mut json = Vec::new();
            cell.write(&mut json);
            assert_eq!(String::from_utf8(json).unwrap(), expected);
        }
    }
}
