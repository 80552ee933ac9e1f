//! Names from a schema as words that a caller would say, and as names for tools and parameters.

use askgate_domain::survey::{plural, singular, words};

/// Leaves room for a suffix within the 63 bytes that PostgreSQL keeps of a name.
const LONGEST_NAME: usize = 48;

#[derive(Clone, Debug)]
pub(crate) struct Noun {
    pub one: String,
    pub many: String,
}

impl Noun {
    pub fn new(words: &[String]) -> Self {
        let (last, before) = words.split_last().map_or(("record", &[][..]), |(last, before)| (last, before));
        let before: String = before.iter().map(|word| format!("{word} ")).collect();
        let one = singular(last);
        Self { many: format!("{before}{}", plural(&one)), one: format!("{before}{one}") }
    }

    /// The last word, which says what kind of thing it is.
    pub fn head(&self) -> &str {
        self.one.rsplit(' ').next().unwrap_or_default()
    }

    /// Whether the last word is one of a list separated by spaces.
    pub fn is(&self, kinds: &str) -> bool {
        among(self.head(), kinds)
    }

    pub fn mentions(&self, list: &str) -> bool {
        self.one.split(' ').any(|word| among(word, list))
    }

    pub fn with_article(&self) -> String {
        let starts = |list: &str| list.split(' ').any(|start| self.one.starts_with(start));
        let sounds_vowel = starts("a e i o u hour honest") && !starts("uni use usa uti eu one");
        format!("{} {}", if sounds_vowel { "an" } else { "a" }, self.one)
    }
}

/// Whether a word is in a list separated by spaces.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

pub(crate) fn spoken(name: &str) -> String {
    words(name).join(" ")
}

/// A name that every model vendor accepts.
pub(crate) fn portable(text: &str) -> String {
    let is_plain = |word: &str| word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_');
    let parts =
        text.split_whitespace().flat_map(|word| if is_plain(word) { vec![word.to_owned()] } else { words(word) });
    let mut name = parts.collect::<Vec<_>>().join("_");
    name.retain(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        name.insert_str(0, "the_");
    }
    name.truncate(LONGEST_NAME);
    name.trim_end_matches('_').to_owned()
}

/// The name itself if it is free, or else with the lowest number that makes it so.
pub(crate) fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut candidate, mut number) = (name.to_owned(), 1);
    while is_taken(&candidate) {
        number += 1;
        candidate = format!("{name}_{number}");
    }
    candidate
}
