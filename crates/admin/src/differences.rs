//! How a question's latest revision differs from the approved one, in words.

use askgate_domain::{Definition, Parameter, Review};
use serde_json::json;

pub(crate) fn differences(approved: (&Definition, &Review), latest: (&Definition, &Review)) -> Vec<String> {
    let ((before, seen), (after, review)) = (approved, latest);
    let only_in = |label: &str, one: &Review, other: &Review| -> Vec<String> {
        let lines = one.explanation.lines().filter(|line| other.explanation.lines().all(|other| other != *line));
        lines.map(|line| format!("{label}: {line}")).collect()
    };
    let mut words = only_in("Now", review, seen);
    words.extend(only_in("No longer", seen, review));
    words.extend(
        review.risks.iter().filter(|risk| !seen.risks.contains(risk)).map(|risk| format!("New risk: {}", risk.message)),
    );

    for (what, old, new, unit) in [
        ("time", before.limits.time_limit_ms, after.limits.time_limit_ms, "ms"),
        ("size", before.limits.byte_limit, after.limits.byte_limit, "bytes"),
    ] {
        words.extend((old != new).then(|| format!("The {what} limit goes from {old} to {new} {unit}.")));
    }
    for new in &after.parameters {
        words.extend(
            before.parameters.iter().filter(|old| old.name == new.name).flat_map(|old| parameter_changes(old, new)),
        );
    }
    words.extend((before.title != after.title).then(|| format!("The title was “{}”.", before.title)));
    words.extend((before.result_hint != after.result_hint).then(|| "The result hint has changed.".to_owned()));
    words.extend((before.phrasings != after.phrasings).then(|| "The phrasings have changed.".to_owned()));
    if words.is_empty() {
        words.push("The query was rewritten, and reads and returns the same things.".to_owned());
    }
    words
}

fn parameter_changes(old: &Parameter, new: &Parameter) -> Vec<String> {
    let (name, old, new) = (&new.name, json!(old), json!(new));
    let fields: std::collections::BTreeSet<_> =
        [&old, &new].into_iter().flat_map(|it| it.as_object()).flat_map(|it| it.keys()).collect();
    let shown = |value: &serde_json::Value| if value.is_null() { "not set".to_owned() } else { value.to_string() };
    let changed = fields.into_iter().filter(|field| old[field] != new[field]);
    changed
        .map(|field| {
            format!(
                "The {} of {name} goes from {} to {}.",
                field.replace('_', " "),
                shown(&old[field]),
                shown(&new[field])
            )
        })
        .collect()
}
