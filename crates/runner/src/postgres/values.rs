//! From the server's text form of a value to a cell.

use std::borrow::Cow;

use crate::rows::Cell;

/// The most dimensions that an array can have.
const DEEPEST_ARRAY: usize = 6;

/// How a type is written in an answer.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Boolean,
    Integer,
    Float,
    Timestamp,
    Json,
    /// As psql shows it.
    Text,
    List {
        item: Box<Kind>,
        delimiter: u8,
    },
}

impl Kind {
    /// Text that does not read as its kind stays text. `scratch` holds the cell when the text must be rewritten.
    pub fn cell<'a>(&self, text: &'a str, scratch: &'a mut Vec<u8>) -> Cell<'a> {
        scratch.clear();
        let cell = match self {
            Self::Text => None,
            Self::Json => Some(Cell::Json(text)),
            Self::Boolean => Some(Cell::Boolean(text == "t")),
            Self::Integer => text.parse().ok().map(Cell::Integer),
            // The server writes a whole float with no fraction, and so do we.
            Self::Float => match text.parse() {
                Ok(whole) if text != "-0" => Some(Cell::Integer(whole)),
                _ => text.parse().ok().map(Cell::Float),
            },
            Self::Timestamp => write_timestamp(text, scratch).and(str::from_utf8(scratch).ok()).map(Cell::Text),
            Self::List { item, delimiter } => {
                write_list(text, item, *delimiter, scratch).and(str::from_utf8(scratch).ok()).map(Cell::Json)
            }
        };
        cell.unwrap_or(Cell::Text(text))
    }
}

/// `2027-03-04 09:15:00+02` becomes `2027-03-04T09:15:00+02:00`. A closing ` BC` is kept.
fn write_timestamp(text: &str, out: &mut Vec<u8>) -> Option<()> {
    let date_end = text.bytes().position(|byte| byte == b' ')?;
    let (time, era) = text.strip_suffix(" BC").map_or((text, ""), |time| (time, " BC"));
    out.extend_from_slice(time.as_bytes());
    *out.get_mut(date_end)? = b'T';
    if let [.., b'+' | b'-', _, _] = time.as_bytes() {
        out.extend_from_slice(b":00");
    }
    out.extend_from_slice(era.as_bytes());
    Some(())
}

/// Reads what `array_out` writes, such as `{{1,NULL},{"a b",4}}`, leaving out bounds such as `[0:1]=`.
fn write_list(text: &str, item: &Kind, delimiter: u8, json: &mut Vec<u8>) -> Option<()> {
    let mut rest = &text[text.find('{')?..];
    let mut scratch = Vec::new();
    let mut depth: usize = 0;
    while let Some(&first) = rest.as_bytes().first() {
        let mut length = 1;
        match first {
            b'{' if depth < DEEPEST_ARRAY => {
                depth += 1;
                json.push(b'[');
            }
            b'}' => {
                depth = depth.checked_sub(1)?;
                json.push(b']');
            }
            _ if first == delimiter => json.push(b','),
            _ => {
                let element;
                (element, length) = read_element(rest, delimiter)?;
                element.as_deref().map_or(Cell::Null, |text| item.cell(text, &mut scratch)).write(json);
            }
        }
        rest = rest.get(length..)?;
    }
    (depth == 0).then_some(())
}

/// The element that `text` starts with, and how many bytes it takes up.
fn read_element(text: &str, delimiter: u8) -> Option<(Option<Cow<'_, str>>, usize)> {
    let Some(quoted) = text.strip_prefix('"') else {
        let bare = text.get(..text.bytes().position(|byte| byte == delimiter || byte == b'}')?)?;
        return Some(((bare != "NULL").then_some(bare.into()), bare.len()));
    };
    let mut element = String::new();
    let mut characters = quoted.chars();
    loop {
        match characters.next()? {
            '"' => return Some((Some(element.into()), text.len() - characters.as_str().len())),
            '\\' => element.push(characters.next()?),
            character => element.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::Value;

    use super::*;

    fn json(kind: &Kind, text: &str) -> String {
        let mut json = Vec::new();
        kind.cell(text, &mut Vec::new()).write(&mut json);
        String::from_utf8(json).unwrap()
    }

    fn list(item: Kind) -> Kind {
        Kind::List { item: Box::new(item), delimiter: b',' }
    }

    #[test]
    fn timestamps_take_iso_form_without_shifting() {
        for (text, expected) in [
            ("2027-03-04 09:15:00", "2027-03-04T09:15:00"),
            ("2027-03-04 09:15:00.5-07", "2027-03-04T09:15:00.5-07:00"),
            ("2027-03-04 09:15:00+05:30", "2027-03-04T09:15:00+05:30"),
            ("0044-03-15 12:00:00+00 BC", "0044-03-15T12:00:00+00:00 BC"),
            ("-infinity", "-infinity"),
        ] {
            assert_eq!(json(&Kind::Timestamp, text), format!("\"{expected}\""));
        }
    }

    #[test]
    fn arrays_become_lists_of_their_kind() {
        let boxes = Kind::List { item: Box::new(Kind::Text), delimiter: b';' };
        for (kind, text, expected) in [
            (list(Kind::Integer), "{{1,NULL},{3,9007199254740993}}", r#"[[1,null],[3,"9007199254740993"]]"#),
            (list(Kind::Boolean), "[0:1]={t,f}", "[true,false]"),
            (list(Kind::Float), "{2,0.5,-0,NaN,-Infinity}", r#"[2,0.5,-0.0,"NaN","-Infinity"]"#),
            (list(Kind::Text), r#"{"NULL",NULL,"",é}"#, r#"["NULL",null,"","é"]"#),
            (list(Kind::Json), r#"{"{\"a\": [1]}"}"#, r#"[{"a":[1]}]"#),
            (list(Kind::Text), "{}", "[]"),
            (boxes, "{(1,1),(0,0);(2,2),(1,1)}", r#"["(1,1),(0,0)","(2,2),(1,1)"]"#),
        ] {
            assert_eq!(json(&kind, text), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn quoted_elements_come_back_whole(items in prop::collection::vec(r#"[{}",\\ aé\n]{0,6}"#, 0..5)) {
            let quoted: Vec<_> =
                items.iter().map(|item| format!("\"{}\"", item.replace('\\', r"\\").replace('"', "\\\""))).collect();
            prop_assert_eq!(json(&list(Kind::Text), &format!("{{{}}}", quoted.join(","))), Value::from(items).to_string());
        }

        #[test]
        fn any_text_gives_valid_json(text in r#"[{}",\\ 1+éBC-]{0,12}"#) {
            for kind in [list(Kind::Integer), list(list(Kind::Json)), Kind::Timestamp, Kind::Float] {
                prop_assert!(serde_json::from_str::<Value>(&json(&kind, &text)).is_ok());
            }
        }
    }
}
