//! What the audit trail keeps of a call's arguments.

use askgate_domain::Arguments;
use askgate_domain::scrub::{MASKED, Scrubber};
use serde_json::Value;

use crate::Runnable;

/// Room for the question's own parameters, and for whatever else was sent. Values are kept or left out whole, since
/// part of a secret would get past the scrubber.
const DECLARED_BYTES: usize = 256 << 10;
const EXTRA_BYTES: usize = 4 << 10;
const TOO_LARGE: &str = "[too large to keep]";

pub fn audited_arguments(sent: &Arguments, runnable: Option<&Runnable>, scrubber: &Scrubber) -> Value {
    let (mut declared_room, mut extra_room) = (DECLARED_BYTES, EXTRA_BYTES);
    let mut kept = Arguments::new();
    for (name, value) in sent {
        let declared = runnable.is_some_and(|runnable| runnable.signature.parameters().iter().any(|p| p.name == *name));
        let room = if declared { &mut declared_room } else { &mut extra_room };
        let Some(left) = room.checked_sub(name.len() + size(value)) else {
            kept.insert(if declared { name.clone() } else { "...".to_owned() }, TOO_LARGE.into());
            continue;
        };
        *room = left;
        let masked = runnable.is_some_and(|runnable| runnable.is_masked_argument(name));
        kept.insert(name.clone(), if masked { MASKED.into() } else { value.clone() });
    }
    let mut kept = Value::Object(kept);
    scrubber.json(&mut kept);
    kept
}

/// Roughly the length as JSON.
fn size(value: &Value) -> usize {
    4 + match value {
        Value::Null | Value::Bool(_) => 0,
        Value::Number(number) => number.as_str().len(),
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(fields) => fields.iter().map(|(name, value)| name.len() + size(value)).sum(),
    }
}
