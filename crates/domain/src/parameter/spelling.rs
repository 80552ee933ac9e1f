//! Finds the value meant for a parameter among keys that name none. Ignoring it would run the query unfiltered.

use serde_json::Value;

use super::{Arguments, Parameter};
use crate::{Problem, Result};

/// Keys that agent platforms add beside the model's own.
const PLATFORM_KEYS: [&str; 5] = ["toolCallId", "sessionId", "chatInput", "action", "execution_message"];
const MAX_KEY_BYTES: usize = 128;

/// The value sent under `wanted`'s name in another letter case or style. A near miss is an error.
pub(super) fn find<'a>(wanted: &Parameter, all: &[Parameter], arguments: &'a Arguments) -> Result<Option<&'a Value>> {
    let mut found = None;
    for (key, value) in arguments {
        let is_known = all.iter().any(|parameter| parameter.name == *key) || PLATFORM_KEYS.contains(&key.as_str());
        if is_known || key.len() > MAX_KEY_BYTES || wanted.is_blank(value) {
            continue;
        }
        let namesakes = all.iter().filter(|parameter| letters(&parameter.name).eq(letters(key))).count();
        if letters(key).eq(letters(&wanted.name)) {
            if namesakes > 1 || found.replace(value).is_some_and(|earlier| earlier != value) {
                return Err(misspelt(wanted));
            }
        } else if namesakes == 0 && is_near(key, &wanted.name) {
            return Err(misspelt(wanted));
        }
    }
    Ok(found)
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

fn is_near(key: &str, name: &str) -> bool {
    let (key, name): (String, String) = (letters(key).collect(), letters(name).collect());
    let slips = match key.len().max(name.len()) {
        0..=2 => 0,
        3..=7 => 1,
        _ => 2,
    };
    key.len().abs_diff(name.len()) <= slips && strsim::osa_distance(&key, &name) <= slips
}

fn misspelt(wanted: &Parameter) -> Problem {
    let name = &wanted.name;
    Problem::invalid(format!("An argument's name is not known. Did you mean `{name}`? Ask again with that exact name."))
}
