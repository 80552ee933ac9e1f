//! A parameter's regular expression, which the whole value must match.

use regex::{Regex, RegexBuilder};

const MAX_PATTERN_BYTES: usize = 1_000;
const MAX_COMPILED_BYTES: usize = 2 << 20;

/// The error is worded to follow the parameter's name.
pub(super) fn compile(pattern: &str) -> Result<Regex, String> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(format!("has a `pattern` longer than {MAX_PATTERN_BYTES} bytes"));
    }
    let build = |source: &str| {
        RegexBuilder::new(source).size_limit(MAX_COMPILED_BYTES).build().map_err(|error| match error {
            regex::Error::Syntax(report) => {
                let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
                format!("has a `pattern` that is not a valid regular expression: {cause}")
            }
            _ => "has a `pattern` that is too complex; lower its repeat counts, or use `max_length`".to_owned(),
        })
    };
    let source = with_ascii_classes(pattern);
    // Alone first: `a)|(b` is valid only once wrapped, and would then escape the anchors.
    build(&source)?;
    build(&anchored(&source))
}

/// The pattern for a JSON Schema, whose patterns are not anchored. `None` if it uses syntax that only Rust reads.
pub(super) fn for_json_schema(pattern: &str) -> Option<String> {
    let plain_groups = pattern.replace("(?:", "(");
    let is_portable = !["(?", "[:", "&&", r"\p", r"\P", r"\A", r"\z"].iter().any(|mark| plain_groups.contains(mark));
    is_portable.then(|| anchored(pattern))
}

fn anchored(pattern: &str) -> String {
    format!("^(?:{pattern})$")
}

/// `\d` and `\w` are ASCII in JSON Schema. The regex crate's cover Unicode, and are a thousand times the size.
fn with_ascii_classes(pattern: &str) -> String {
    let between_backslashes = pattern.split(r"\\").map(|part| {
        part.replace(r"\d", "[0-9]")
            .replace(r"\D", "[^0-9]")
            .replace(r"\w", "[0-9A-Za-z_]")
            .replace(r"\W", "[^0-9A-Za-z_]")
    });
    between_backslashes.collect::<Vec<_>>().join(r"\\")
}
