//! Labelled wordings, read from JSON lines.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use serde::Deserialize;

const MAX_BYTES: u64 = 256 << 20;
/// Any other name is refused, as a misspelt one would lose its row unseen.
const SPLITS: [&str; 6] = ["train", "test", "dev", "val", "valid", "validation"];

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Example {
    pub intent: String,
    pub text: String,
    split: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it holds more than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error(r#"expected one {{"intent": "...", "text": "..."}} to a line: {0}"#)]
    Json(serde_json::Error),
    #[error("row {0} has a blank `intent` or `text`")]
    Blank(usize),
    #[error("row {0} has the split `{1}`; expected one of {names}", names = SPLITS.join(", "))]
    Split(usize, String),
    #[error("it has no rows whose `split` is `{0}` or absent")]
    Empty(String),
}

/// The rows of `split`, and those that name none. A file named `*.gz` is unpacked.
pub fn read(path: &Path, split: &str) -> Result<Vec<Example>, ReadError> {
    let file = File::open(path)?;
    let packed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    let reader: Box<dyn Read> = if packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let text = io::read_to_string(reader.take(MAX_BYTES + 1))?;
    if text.len() as u64 > MAX_BYTES {
        return Err(ReadError::TooLarge);
    }
    parse(&text, split)
}

fn parse(text: &str, split: &str) -> Result<Vec<Example>, ReadError> {
    let rows = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<Example>();
    let mut examples = Vec::new();
    for (number, row) in (1..).zip(rows) {
        let mut row = row.map_err(ReadError::Json)?;
        row.intent = row.intent.trim().to_lowercase();
        if row.intent.is_empty() || row.text.trim().is_empty() {
            return Err(ReadError::Blank(number));
        }
        let name = row.split.take().unwrap_or_default().trim().to_lowercase();
        if !name.is_empty() && !SPLITS.contains(&name.as_str()) {
            return Err(ReadError::Split(number, name));
        }
        if name.is_empty() || name == split {
            examples.push(row);
        }
    }
    if examples.is_empty() { Err(ReadError::Empty(split.to_owned())) } else { Ok(examples) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_misspelt_split_is_named() {
        let fault = parse(r#"{"intent": "a", "text": "b", "split": "trian"}"#, "train").unwrap_err().to_string();
        assert!(fault.starts_with("row 1 has the split `trian`"), "{fault}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn rows_read_the_same_however_they_were_saved(
            texts in prop::collection::vec("x\\PC{0,20}", 1..5),
            start in "\u{feff}?\n?",
            line_end in "( ?\r?\n){1,3}",
        ) {
            let rows = texts.iter().flat_map(|text| {
                [json!({"intent": " Card ", "text": text, "split": "Train"}), json!({"intent": "b", "text": "b", "split": "test"})]
            });
            let file = start + &rows.map(|row| row.to_string()).collect::<Vec<_>>().join(&line_end);
            let expected: Vec<_> = texts.into_iter().map(|text| Example { intent: "card".into(), text, split: None }).collect();
            prop_assert_eq!(parse(&file, "train").unwrap(), expected);
        }

        #[test]
        fn a_bad_line_is_named(before in 0..5_usize, bad in "[a-z0-9\\[{\"]{1,12}") {
            let file = "{\"intent\":\"a\",\"text\":\"b\"}\n".repeat(before) + &bad;
            let message = parse(&file, "train").unwrap_err().to_string();
            prop_assert!(message.contains(&format!("line {}", before + 1)), "{}", message);
        }
    }
}
