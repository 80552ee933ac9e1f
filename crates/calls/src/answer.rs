//! The JSON that a successful call returns, the same on every interface.

use askgate_runner::Rows;
use utoipa::ToSchema;

/// The fields of an answer, for the API description. [`Answer`] writes them without a second pass over the rows.
#[derive(ToSchema)]
#[schema(as = Answer)]
#[expect(dead_code)]
struct Fields {
    /// Decimals, and integers beyond 2^53, are strings.
    rows: Vec<std::collections::BTreeMap<String, serde_json::Value>>,
    row_count: u32,
    /// Whether a row, byte or budget limit cut the result.
    truncated: bool,
    /// Words for the model when nothing matched, or when there is more.
    note: Option<String>,
}

pub struct Answer(Vec<u8>);

impl Answer {
    pub fn new(rows: &Rows) -> Self {
        let ending = match (rows.count, rows.truncated) {
            (0, false) => r#"false,"note":"Nothing matched."}"#,
            (0, true) => r#"true,"note":"Something matched, but it is too large to show."}"#,
            (_, true) => r#"true,"note":"There are more results than these. Narrow the request to see others."}"#,
            (_, false) => "false}",
        };
        let mut count = itoa::Buffer::new();
        let count = count.format(rows.count).as_bytes();
        Self(
            [br#"{"rows":"#, &rows.json[..], br#","row_count":"#, count, br#","truncated":"#, ending.as_bytes()]
                .concat(),
        )
    }

    pub fn into_json(self) -> Vec<u8> {
        self.0
    }
}

impl utoipa::PartialSchema for Answer {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        Fields::schema()
    }
}

impl ToSchema for Answer {}
