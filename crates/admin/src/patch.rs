//! PATCH bodies: an omitted field is kept, and `null` clears a field that may be empty.

use serde::{Deserialize, Deserializer};

/// Tells `null` (`Some(None)`) from an omitted field (`None`). Use with `#[serde(default)]`.
pub(crate) fn clearable<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    field: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(field).map(Some)
}

/// The names of the fields that a patch really changed, for the trail.
#[derive(Default)]
pub(crate) struct Edited(pub Vec<&'static str>);

impl Edited {
    pub fn set<T: PartialEq>(&mut self, name: &'static str, field: &mut T, new: Option<T>) {
        if let Some(new) = new.filter(|new| new != field) {
            *field = new;
            self.0.push(name);
        }
    }
}

/// Blank text means none.
pub(crate) fn unless_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}
