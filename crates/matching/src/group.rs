//! Groups like wordings.

use crate::lexicon::Lexicon;
use crate::text;

/// "Can I change my address" and "can I change my password" fall short of this.
const ALIKE: f32 = 0.6;
/// The work grows with the square of a text's length, and its opening says what it is about.
const MAX_WORDS: usize = 24;

/// Each text not yet in a group starts one, and takes in the later texts that are like it. A group lists positions in
/// `texts`, its most typical first.
pub fn group(texts: &[&str]) -> Vec<Vec<usize>> {
    let grams = |text: &str| {
        let mut words = text::words(text);
        words.truncate(MAX_WORDS);
        text::grams(&words)
    };
    let lexicon = Lexicon::new(texts.iter().map(|text| grams(text)));
    let mut comparer = lexicon.comparer();
    let mut left: Vec<usize> = (0..texts.len()).collect();
    let mut groups = Vec::new();
    while let Some(&first) = left.first() {
        let similarities = lexicon.similarities(&grams(texts[first]));
        let members: Vec<usize> = left.extract_if(.., |text| *text == first || similarities[*text] >= ALIKE).collect();
        let mut typical: Vec<_> = comparer.compare(&members, &members).into_iter().zip(members).collect();
        typical.sort_by(|a, b| b.0.total_cmp(&a.0));
        groups.push(typical.into_iter().map(|(_, text)| text).collect());
    }
    groups
}
