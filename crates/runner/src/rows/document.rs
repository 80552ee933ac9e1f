//! JSON that a database holds, placed inside an answer. It is copied token by token, because a parsed tree would
//! lose repeated keys and take many times the memory.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::cell::{Cell, LARGEST_EXACT_INTEGER};

/// Common JSON readers give up at 128 levels, and the answer adds a few.
const DEEPEST: usize = 100;

pub(super) fn embed(document: &str, json: &mut Vec<u8>) {
    let start = json.len();
    if serde_json::from_str::<IgnoredAny>(document).is_err() || copy_tokens(document, json).is_none() {
        json.truncate(start);
        Cell::Text(document).write(json);
    }
}

/// Adds the strings and numbers in a document to `values`.
pub(super) fn collect_values(document: &str, values: &mut Vec<String>) {
    fn collect(value: Value, values: &mut Vec<String>) {
        match value {
            Value::String(text) => values.push(text),
            Value::Number(number) => values.push(number.to_string()),
            Value::Array(items) => items.into_iter().for_each(|item| collect(item, values)),
            Value::Object(fields) => fields.into_values().for_each(|field| collect(field, values)),
            Value::Null | Value::Bool(_) => {}
        }
    }
    collect(serde_json::from_str(document).unwrap_or_else(|_| document.into()), values);
}

/// Takes well-formed JSON. Gives `None` for what clients cannot read: deep nesting, or half a surrogate pair.
fn copy_tokens(document: &str, json: &mut Vec<u8>) -> Option<()> {
    let mut depth: usize = 0;
    let mut rest = document;
    while let Some(&first) = rest.as_bytes().first() {
        let length = match first {
            b'"' => string_length(rest)?,
            b'-' | b'0'..=b'9' => {
                rest.find(|c| !matches!(c, '0'..='9' | '-' | '+' | '.' | 'e' | 'E')).unwrap_or(rest.len())
            }
            _ => 1,
        };
        let token;
        (token, rest) = rest.split_at(length);
        match first {
            b'[' | b'{' if depth == DEEPEST => return None,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'"' if token.contains("\\u") => drop(serde_json::from_str::<String>(token).ok()?),
            b'-' | b'0'..=b'9' if !fits_a_double(token) => {
                Cell::Text(token).write(json);
                continue;
            }
            b' ' | b'\t' | b'\n' | b'\r' => continue,
            _ => {}
        }
        json.extend_from_slice(token.as_bytes());
    }
    Some(())
}

/// The length of the string token that `text` starts with, quotes included.
fn string_length(text: &str) -> Option<usize> {
    let mut end = 1;
    loop {
        match text.as_bytes().get(end)? {
            b'"' => return Some(end + 1),
            b'\\' => end += 2,
            _ => end += 1,
        }
    }
}

/// Whether a client that reads this number as a double would write the same value back.
fn fits_a_double(number: &str) -> bool {
    fn significant_digits(number: &str) -> String {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    }
    if !number.contains(['.', 'e', 'E']) {
        return number.parse::<i64>().is_ok_and(|integer| integer.unsigned_abs() <= LARGEST_EXACT_INTEGER);
    }
    let written_back = number.parse().ok().and_then(serde_json::Number::from_f64);
    written_back.is_some_and(|written| significant_digits(&written.to_string()) == significant_digits(number))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn embedded(document: &str) -> String {
        let mut json = Vec::new();
        embed(document, &mut json);
        String::from_utf8(json).unwrap()
    }

    #[test]
    fn a_document_goes_on_one_line_with_its_strings_untouched() {
        assert_eq!(
            embedded("{ \"a b\": [1, true,\n null], \"a b\": \"\\\" é\" }"),
            r#"{"a b":[1,true,null],"a b":"\" é"}"#
        );
    }

    #[test]
    fn numbers_that_a_double_would_change_become_strings() {
        assert_eq!(embedded("[19.90, 1e20, -0.0, 0.30000000000000004]"), "[19.90,1e20,-0.0,0.30000000000000004]");
        assert_eq!(
            embedded("[9007199254740993, 1e400, 1e-400, 0.12345678901234567890]"),
            r#"["9007199254740993","1e400","1e-400","0.12345678901234567890"]"#
        );
    }

    #[test]
    fn what_clients_cannot_read_stays_text() {
        for document in [r#"1},{"a":2"#, r#""\ud800""#, &format!("{}{}", "[".repeat(200), "]".repeat(200))] {
            assert_eq!(embedded(document), Value::from(document).to_string());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn anything_gives_valid_json(document in r#"[\[\]{}",: \n\\0-9eu.é-]{0,12}"#) {
            let json = embedded(&document);
            prop_assert!(serde_json::from_str::<Value>(&json).is_ok() && !json.contains('\n'));
        }

        #[test]
        fn ordinary_values_are_unchanged(text in "(?s).{0,20}", integer: i32, float in prop::num::f64::NORMAL) {
            let value = serde_json::json!({&text: [text, integer, float]});
            prop_assert_eq!(embedded(&format!("{value:#}")), value.to_string());
        }
    }
}
