//! Wording as comparable words and grams, in any script.

use std::collections::HashSet;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

/// Several spoken sentences. What follows is not read.
const MAX_CHARS: usize = 500;

/// What a function word or a number counts for. "What's the" alone must not make two sentences alike.
const SLIGHT: f32 = 0.5;

/// English, Spanish, French, German, Portuguese, Italian and Dutch, spelled as [`words`] gives them.
static FUNCTION_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("function_words.txt").split_whitespace().collect());

/// Two to four characters, 32 bits each.
pub type Gram = u128;

pub fn capped(text: &str) -> &str {
    let text = text.trim();
    text.char_indices().nth(MAX_CHARS).map_or(text, |(end, _)| &text[..end])
}

/// Lower-case words without accents or apostrophes.
pub fn words(text: &str) -> Vec<String> {
    let plain: String = capped(text)
        .nfkd()
        .filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}' | '\'' | '’'))
        .nfc()
        .take(MAX_CHARS)
        .collect();
    let plain = plain.to_lowercase();
    plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Each distinct gram with its damped count. Sorted, so that sums are taken in the same order every time.
pub fn grams(words: &[String]) -> Vec<(Gram, f32)> {
    let mut grams = Vec::new();
    for word in words {
        let slight = FUNCTION_WORDS.contains(word.as_str()) || word.chars().all(char::is_numeric);
        let letters: Vec<char> = format!(" {word} ").chars().collect();
        for window in (2..=4).flat_map(|length| letters.windows(length)) {
            let gram = window.iter().fold(0, |gram: Gram, &letter| gram << 32 | Gram::from(letter));
            grams.push((gram, if slight { SLIGHT } else { 1.0 }));
        }
    }
    grams.sort_by_key(|&(gram, _)| gram);
    let damped = |same: &[(Gram, f32)]| {
        let count: f32 = same.iter().map(|(_, weight)| weight).sum();
        (same[0].0, if count < 1.0 { count } else { 1.0 + count.ln() })
    };
    grams.chunk_by(|a, b| a.0 == b.0).map(damped).collect()
}
