//! Tells a model what a parameter takes, in words and as JSON Schema.

use serde_json::{Value, json};

use super::{Argument, Parameter, ParameterType, pattern};

impl Parameter {
    /// What the value must be, worded to follow "must be".
    pub(super) fn wording(&self) -> String {
        match self.kind {
            ParameterType::List => format!("a list in which each item is {}", self.item_wording()),
            _ => self.item_wording(),
        }
    }

    pub(super) fn item_wording(&self) -> String {
        match &self.values {
            Some(values) => format!("one of: {}", values.join(", ")),
            None => self.item_type().wording().to_owned(),
        }
    }

    pub(super) fn range_wording(&self) -> Option<String> {
        let unquoted = |limit: &Value| limit.as_str().map_or_else(|| limit.to_string(), str::to_owned);
        match (self.min.as_ref().map(unquoted), self.max.as_ref().map(unquoted)) {
            (Some(min), Some(max)) => Some(format!("from {min} to {max}")),
            (Some(min), None) => Some(format!("at least {min}")),
            (None, Some(max)) => Some(format!("at most {max}")),
            (None, None) => None,
        }
    }

    /// One type and no combinators, which is all that every vendor accepts.
    pub(super) fn json_schema(&self) -> Value {
        let (mut schema, length_keyword) = match self.kind {
            ParameterType::List => (json!({ "type": "array", "items": self.item_schema() }), "maxItems"),
            _ => (self.item_schema(), "maxLength"),
        };
        // A phone number is measured after its punctuation is gone, which a schema cannot say.
        if let Some(most) = self.max_length.filter(|_| self.kind != ParameterType::Phone) {
            schema[length_keyword] = most.into();
        }
        schema["description"] = self.full_description().into();
        schema
    }

    fn item_schema(&self) -> Value {
        let kind = self.item_type();
        let mut schema = match kind {
            ParameterType::Integer | ParameterType::Boolean => json!({ "type": kind }),
            ParameterType::Decimal => json!({ "type": "number" }),
            ParameterType::Date | ParameterType::Uuid | ParameterType::Email => {
                json!({ "type": "string", "format": kind })
            }
            ParameterType::Choice => json!({ "type": "string", "enum": self.values }),
            _ => json!({ "type": "string" }),
        };
        let as_number = |limit: &Option<Value>| match kind.convert(limit.as_ref()?)? {
            Argument::Integer(number) => Some(number.into()),
            Argument::Decimal(digits) => digits.parse().ok().map(Value::Number),
            _ => None,
        };
        let text_pattern = self.pattern.as_deref().filter(|_| kind == ParameterType::Text);
        let keywords = [
            ("minimum", as_number(&self.min)),
            ("maximum", as_number(&self.max)),
            ("pattern", text_pattern.and_then(pattern::for_json_schema).map(Value::String)),
        ];
        for (keyword, value) in keywords {
            if let Some(value) = value {
                schema[keyword] = value;
            }
        }
        schema
    }

    /// Several platforms drop schema keywords, so the description repeats each of them.
    fn full_description(&self) -> String {
        let own = self.description.as_deref().map(str::trim).filter(|text| !text.is_empty());
        let unit = if self.kind == ParameterType::List { "items" } else { "characters" };
        let range = self.range_wording().map(|range| format!(", {range}")).unwrap_or_default();
        let sentences = [
            own.map(|text| if text.ends_with(['.', '?', '!']) { text.to_owned() } else { format!("{text}.") }),
            Some(format!("Must be {}{range}.", self.wording())),
            self.max_length.map(|most| format!("At most {most} {unit}.")),
            self.pattern.as_ref().map(|pattern| format!("Must match the pattern {pattern} in full.")),
            (!self.is_required()).then(|| match &self.default {
                Some(default) => format!("Optional; the default is {default}."),
                None => "Optional.".to_owned(),
            }),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
