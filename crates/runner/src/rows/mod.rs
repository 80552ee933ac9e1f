//! Cells in, JSON out, within the row and byte limits and with masks applied. The same for every engine.

mod cell;
mod document;

use askgate_domain::Mask;
use serde_json::Value;

pub(crate) use cell::Cell;

/// The most characters of a masked value that are reported for scrubbing. Nobody repeats a longer one exactly.
pub(crate) const LONGEST_MASKED: usize = 1_024;

pub struct Rows {
    /// A JSON array of objects, no longer than the byte limit.
    pub json: Vec<u8>,
    pub count: u32,
    pub truncated: bool,
    /// The unmasked text of masked cells, for the scrubber.
    pub masked_values: Vec<String>,
}

pub(crate) struct Column {
    pub name: String,
    pub mask: Option<Mask>,
    /// The name as JSON, with its colon.
    key: String,
}

impl Column {
    pub fn new(name: &str, mask: Option<Mask>) -> Self {
        Self { name: name.to_owned(), mask, key: format!("{}:", Value::from(name)) }
    }
}

/// For each row: `begin_row`, one `cell` for each pinned column in order, `end_row`. Stop once either says false.
/// A row that does not fit is left out whole, so no value is ever shortened.
pub(crate) struct RowWriter<'a> {
    columns: &'a [Column],
    row_limit: u32,
    byte_limit: usize,
    rows: Rows,
    next_column: usize,
    /// The length of the JSON up to the end of the last whole row.
    kept: usize,
}

impl<'a> RowWriter<'a> {
    pub fn new(columns: &'a [Column], row_limit: u32, byte_limit: u32) -> Self {
        let mut json = Vec::with_capacity(512);
        json.push(b'[');
        let rows = Rows { json, count: 0, truncated: false, masked_values: Vec::new() };
        Self { columns, row_limit, byte_limit: byte_limit as usize, rows, next_column: 0, kept: 1 }
    }

    /// Call only when there is another row: at the row limit this marks the result as cut.
    #[must_use]
    pub fn begin_row(&mut self) -> bool {
        if self.rows.truncated || self.rows.count == self.row_limit {
            self.cut();
            return false;
        }
        self.next_column = 0;
        self.rows.json.extend_from_slice(if self.rows.count == 0 { b"{" } else { b",{" });
        true
    }

    pub fn cell(&mut self, cell: Cell<'_>) {
        let column = &self.columns[self.next_column];
        self.next_column += 1;
        let Some(mask) = column.mask else { return self.write(column, cell) };
        let text = cell.text();
        if mask == Mask::LastFour {
            self.write(column, text.as_deref().map(last_four).as_deref().map_or(Cell::Null, Cell::Text));
        }
        if let Some(text) = text.filter(|text| text.chars().nth(LONGEST_MASKED).is_none()) {
            match cell {
                Cell::Json(_) => document::collect_values(&text, &mut self.rows.masked_values),
                _ => self.rows.masked_values.push(text.into_owned()),
            }
        }
    }

    #[must_use]
    pub fn end_row(&mut self) -> bool {
        self.rows.json.push(b'}');
        // The closing bracket needs a byte too.
        if self.rows.truncated || self.rows.json.len() >= self.byte_limit {
            self.cut();
            return false;
        }
        self.kept = self.rows.json.len();
        self.rows.count += 1;
        true
    }

    /// Marks the result as cut, for an engine that met a row too large even to read.
    pub fn cut(&mut self) {
        self.rows.truncated = true;
    }

    pub fn finish(mut self) -> Rows {
        self.rows.json.truncate(self.kept);
        self.rows.json.push(b']');
        self.rows
    }

    fn write(&mut self, column: &Column, cell: Cell<'_>) {
        if self.rows.truncated || self.rows.json.len() + cell.least_length() > self.byte_limit {
            return self.cut();
        }
        let json = &mut self.rows.json;
        if json.last() != Some(&b'{') {
            json.push(b',');
        }
        json.extend_from_slice(column.key.as_bytes());
        cell.write(json);
    }
}

/// A value of four characters or fewer would be shown whole, so none of it is.
fn last_four(text: &str) -> String {
    let start = text.char_indices().nth_back(3).map(|(start, _)| start).filter(|&start| start > 0);
    format!("****{}", start.map_or("", |start| &text[start..]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn written(columns: &[Column], row_limit: u32, byte_limit: u32, rows: &[Vec<Cell<'_>>]) -> Rows {
        let mut writer = RowWriter::new(columns, row_limit, byte_limit);
        for row in rows {
            if !writer.begin_row() {
                break;
            }
            row.iter().for_each(|cell| writer.cell(*cell));
            if !writer.end_row() {
                break;
            }
        }
        writer.finish()
    }

    #[test]
    fn only_a_row_past_the_limit_marks_a_cut() {
        let columns = [Column::new("id", None)];
        let rows: Vec<_> = (1..=3).map(|id| vec![Cell::Integer(id)]).collect();
        assert!(!written(&columns, 3, 256, &rows).truncated);
        let cut = written(&columns, 2, 256, &rows);
        assert_eq!((&*cut.json, cut.count, cut.truncated), (&br#"[{"id":1},{"id":2}]"#[..], 2, true));
    }

    #[test]
    fn masks_apply_and_report_what_they_covered() {
        let columns = [
            Column::new("contacts", Some(Mask::Hide)),
            Column::new("card", Some(Mask::LastFour)),
            Column::new("pin", Some(Mask::LastFour)),
            Column::new("none", Some(Mask::LastFour)),
        ];
        let row = vec![Cell::Json(r#"["a@b.example", 77]"#), Cell::Text("12345é78"), Cell::Integer(1234), Cell::Null];
        let rows = written(&columns, 3, 256, &[row]);
        assert_eq!(rows.json, r#"[{"card":"****5é78","pin":"****","none":null}]"#.as_bytes());
        assert_eq!(rows.masked_values, ["a@b.example", "77", "12345é78", "1234"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn whole_rows_fit_the_byte_limit(texts in prop::collection::vec("(?s).{0,40}", 0..8), limit in 2..400u32) {
            let cells: Vec<_> = texts.iter().map(|text| vec![Cell::Text(text)]).collect();
            let rows = written(&[Column::new("a\"b", None)], 50, limit, &cells);
            let first = |count: usize| {
                Value::from_iter(texts[..count].iter().map(|text| serde_json::json!({"a\"b": text}))).to_string()
            };
            let count = rows.count as usize;
            prop_assert!(rows.json.len() <= limit as usize);
            prop_assert_eq!(rows.json, first(count).into_bytes());
            prop_assert_eq!(rows.truncated, count < texts.len());
            prop_assert!(!rows.truncated || first(count + 1).len() > limit as usize);
        }
    }
}
