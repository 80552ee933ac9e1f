//! Ranks questions by kernel ridge regression over the phrasings nearest to the wording.
//!
//! The regression is solved for each wording, so nothing is trained, and an index grows in step with its phrasings.
//! Unlike a softmax, it gives every question a low score when no phrasing is near.

use std::sync::Arc;

use crate::algebra::{dot, solve};
use crate::embedder::Vector;
use crate::lexicon::Lexicon;
use crate::{Embedder, text};

const NEIGHBOURS: usize = 64;
const RIDGE: f32 = 0.1;
/// With a model, the part of a similarity that still comes from spelling.
const LEXICAL_SHARE: f32 = 0.1;
/// The part of a score that is plain similarity. It orders the questions that the regression gives nothing.
const TIE_BREAK: f32 = 0.01;

/// How similarities of one kind are read.
struct Scale {
    kernel: fn(f32) -> f32,
    /// To be confident, the first question needs a phrasing this similar...
    near: f32,
    /// ...and a score this far above the second's.
    lead: f32,
}

const LEXICAL: Scale = Scale { kernel: |similarity| similarity * similarity, near: 0.4, lead: 0.15 };
const SEMANTIC: Scale = Scale { kernel: |similarity| (3.5 * (similarity - 1.0)).exp(), near: 0.45, lead: 0.1 };

/// One question.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub name: String,
    /// The title, then the phrasings.
    pub texts: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranking {
    /// Positions of entries with scores from 0 to 1, best first. Entries with no likeness at all are left out.
    pub matches: Vec<(usize, f32)>,
    /// The first match really fits, and no other fits about as well.
    pub confident: bool,
}

pub struct Index {
    entries: usize,
    /// The entry of each phrasing.
    owners: Vec<usize>,
    lexicon: Lexicon,
    meanings: Option<Meanings>,
}

struct Meanings {
    embedder: Arc<Embedder>,
    vectors: Vec<Vector>,
}

impl Index {
    /// Matches by spelling alone.
    pub fn quick(entries: &[Entry]) -> Self {
        Self {
            entries: entries.len(),
            owners: phrasings(entries).map(|(owner, _)| owner).collect(),
            lexicon: Lexicon::new(phrasings(entries).map(|(_, text)| text::grams(&text::words(text)))),
            meanings: None,
        }
    }

    /// Blocks while the embedder reads the phrasings that are new to it. Without one, this is [`Index::quick`].
    pub fn build(entries: &[Entry], embedder: Option<Arc<Embedder>>) -> Self {
        let meanings = embedder.and_then(|embedder| {
            let vectors = phrasings(entries).map(|(_, text)| embedder.embed_phrasing(text)).collect::<Option<_>>()?;
            Some(Meanings { embedder, vectors })
        });
        Self { meanings, ..Self::quick(entries) }
    }

    pub fn rank(&self, text: &str) -> Ranking {
        let words = text::words(text);
        if words.is_empty() || self.owners.is_empty() {
            return Ranking::default();
        }
        let mut similarities = self.lexicon.similarities(&text::grams(&words));
        let vectors = self.meanings.as_ref().and_then(|Meanings { embedder, vectors }| {
            let meaning = embedder.embed(text)?;
            similarities.iter_mut().zip(vectors).for_each(|(lexical, vector)| blend(lexical, &meaning, vector));
            Some(vectors.as_slice())
        });
        let scale = if vectors.is_some() { SEMANTIC } else { LEXICAL };

        let mut nearest = vec![0.0_f32; self.entries];
        for (&owner, &similarity) in self.owners.iter().zip(&similarities) {
            nearest[owner] = nearest[owner].max(similarity.min(1.0));
        }
        let votes = self.regress(&similarities, vectors, &scale);
        let score = |entry: usize| (1.0 - TIE_BREAK) * votes[entry].clamp(0.0, 1.0) + TIE_BREAK * nearest[entry];
        let mut matches: Vec<_> =
            (0..self.entries).filter(|&entry| nearest[entry] > 0.0).map(|entry| (entry, score(entry))).collect();
        matches.sort_by(|a, b| b.1.total_cmp(&a.1));

        let second = matches.get(1).map_or(0.0, |&(_, score)| score);
        let confident =
            matches.first().is_some_and(|&(entry, score)| nearest[entry] >= scale.near && score - second >= scale.lead);
        Ranking { matches, confident }
    }

    /// Expresses the wording as a mix of its neighbours, and gives each entry the weight of its own.
    fn regress(&self, similarities: &[f32], vectors: Option<&[Vector]>, scale: &Scale) -> Vec<f32> {
        let mut neighbours: Vec<usize> = (0..similarities.len()).collect();
        if neighbours.len() > NEIGHBOURS {
            neighbours.select_nth_unstable_by(NEIGHBOURS, |&a, &b| similarities[b].total_cmp(&similarities[a]));
            neighbours.truncate(NEIGHBOURS);
        }
        let mut comparer = self.lexicon.comparer();
        let kernel = neighbours.iter().enumerate().map(|(position, &phrasing)| {
            let earlier = &neighbours[..position];
            let mut row = comparer.compare(earlier, &[phrasing]);
            for (similarity, &other) in row.iter_mut().zip(earlier) {
                if let Some(vectors) = vectors {
                    blend(similarity, &vectors[phrasing], &vectors[other]);
                }
                *similarity = (scale.kernel)(*similarity);
            }
            row.push(1.0 + RIDGE);
            row
        });
        let wording = neighbours.iter().map(|&phrasing| (scale.kernel)(similarities[phrasing]));
        let mut votes = vec![0.0; self.entries];
        for (&phrasing, weight) in neighbours.iter().zip(solve(kernel.collect(), wording.collect())) {
            votes[self.owners[phrasing]] += weight;
        }
        votes
    }
}

fn blend(lexical: &mut f32, meaning: &[f32], other: &[f32]) {
    *lexical = LEXICAL_SHARE * *lexical + (1.0 - LEXICAL_SHARE) * dot(meaning, other);
}

/// Each text that says something, with the position of its entry.
fn phrasings(entries: &[Entry]) -> impl Iterator<Item = (usize, &str)> {
    let all =
        entries.iter().enumerate().flat_map(|(owner, entry)| entry.texts.iter().map(move |text| (owner, &**text)));
    all.filter(|(_, text)| text.contains(char::is_alphanumeric))
}
