//! Removes secrets, card numbers and masked values from text before it is stored.
//!
//! Each finder marks ranges of the original text, and all are replaced at once, so none can hide a secret from another.

mod cards;
mod issuers;
mod known;
mod reading;
mod shapes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Map, Value};

use known::KnownValues;
pub use known::{DigestKey, KnownValue};
use reading::Reading;

pub const CARD: &str = "[scrubbed:card]";
pub const CONNECTION_STRING: &str = "[scrubbed:connection_string]";
pub const MASKED: &str = "[scrubbed:masked]";
pub const SECRET: &str = "[scrubbed:secret]";

/// A byte range of a text, and what replaces it.
type Finding = (Range<usize>, &'static str);

#[derive(Clone)]
pub struct Scrubber {
    key: DigestKey,
    known: Arc<KnownValues>,
}

impl Scrubber {
    pub fn new(key: DigestKey, known: impl IntoIterator<Item = KnownValue>) -> Self {
        Self { key, known: Arc::default() }.with(known)
    }

    /// A scrubber that also knows `more`.
    pub fn with(&self, more: impl IntoIterator<Item = KnownValue>) -> Self {
        let mut scrubber = self.clone();
        let mut more = more.into_iter().peekable();
        if more.peek().is_some() {
            Arc::make_mut(&mut scrubber.known).extend(more);
        }
        scrubber
    }

    pub fn key(&self) -> &DigestKey {
        &self.key
    }

    /// Borrowed when nothing was found.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut findings = self.find_secrets(text);
        if text.len() >= issuers::SHORTEST || self.known.could_be_masked(text) {
            let reading = Reading::of(text);
            findings.extend(cards::find(std::slice::from_ref(&reading)).into_iter().map(|(_, range)| (range, CARD)));
            self.known.find_masked(&self.key, &reading, &mut findings);
        }
        replace(text, findings)
    }

    /// Scrubs consecutive turns of a conversation, in which a card number may be read out in parts.
    pub fn turns(&self, texts: &mut [&mut String]) {
        let readings: Vec<Reading<'_>> = texts.iter().map(|text| Reading::of(text)).collect();
        let mut findings: Vec<Vec<Finding>> = texts.iter().map(|text| self.find_secrets(text)).collect();
        for (turn, range) in cards::find(&readings) {
            findings[turn].push((range, CARD));
        }
        for (reading, findings) in readings.iter().zip(&mut findings) {
            self.known.find_masked(&self.key, reading, findings);
        }
        for (text, findings) in texts.iter_mut().zip(findings) {
            if let Cow::Owned(clean) = replace(text, findings) {
                **text = clean;
            }
        }
    }

    /// Scrubs strings, numbers and object keys at any depth. A scrubbed number becomes a string.
    pub fn json(&self, value: &mut Value) {
        let clean = match value {
            Value::Null | Value::Bool(_) => return,
            Value::Array(items) => return items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => return self.object(fields),
            Value::String(text) => self.text(text),
            Value::Number(number) => self.text(number.as_str()),
        };
        if let Cow::Owned(clean) = clean {
            *value = Value::String(clean);
        }
    }

    fn object(&self, fields: &mut Map<String, Value>) {
        fields.values_mut().for_each(|value| self.json(value));
        if fields.keys().all(|key| matches!(self.text(key), Cow::Borrowed(_))) {
            return;
        }
        for (place, (key, value)) in std::mem::take(fields).into_iter().enumerate() {
            // Two keys may scrub to the same words, and neither value is to be lost.
            let clean = self.text(&key);
            let unique = if fields.contains_key(&*clean) { format!("{clean} {}", place + 1) } else { clean.into() };
            fields.insert(unique, value);
        }
    }

    fn find_secrets(&self, text: &str) -> Vec<Finding> {
        let mut findings = Vec::new();
        shapes::find(text, &mut findings);
        self.known.find_passwords(&self.key, text, &mut findings);
        findings
    }
}

/// Removes what can be told by its shape alone: connection strings, tokens and API keys.
pub fn without_credentials(text: &str) -> Cow<'_, str> {
    let mut findings = Vec::new();
    shapes::find(text, &mut findings);
    replace(text, findings)
}

/// Findings that overlap become one, under the label of the first and longest.
fn replace(text: &str, mut findings: Vec<Finding>) -> Cow<'_, str> {
    if findings.is_empty() {
        return Cow::Borrowed(text);
    }
    findings.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    let mut clean = String::with_capacity(text.len());
    let mut done = 0;
    for (range, label) in findings {
        if range.start >= done {
            clean.push_str(&text[done..range.start]);
            clean.push_str(label);
        }
        done = done.max(range.end);
    }
    clean.push_str(&text[done..]);
    Cow::Owned(clean)
}
