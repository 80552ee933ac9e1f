//! Texts as TF-IDF vectors of length one, and the cosines between them.

use std::collections::HashMap;

use crate::text::Gram;

type Sparse = Vec<(u32, f32)>;

pub struct Lexicon {
    ids: HashMap<Gram, u32>,
    /// For each text, its grams.
    vectors: Vec<Sparse>,
    /// For each gram, the texts that hold it.
    postings: Vec<Sparse>,
}

impl Lexicon {
    pub fn new(texts: impl Iterator<Item = Vec<(Gram, f32)>>) -> Self {
        let mut ids = HashMap::new();
        let mut number = |(gram, count): (Gram, f32)| {
            let next = ids.len() as u32;
            (*ids.entry(gram).or_insert(next), count)
        };
        let mut vectors: Vec<Sparse> = texts.map(|grams| grams.iter().copied().map(&mut number).collect()).collect();
        let mut holding = vec![0; ids.len()];
        vectors.iter().flatten().for_each(|&(id, _)| holding[id as usize] += 1);

        let texts = vectors.len();
        let mut postings: Vec<Sparse> = holding.iter().map(|&texts| Vec::with_capacity(texts)).collect();
        for (text, vector) in (0..).zip(&mut vectors) {
            vector.iter_mut().for_each(|(id, weight)| *weight *= rarity(texts, holding[*id as usize]));
            normalise(vector);
            vector.iter().for_each(|&(id, weight)| postings[id as usize].push((text, weight)));
        }
        Self { ids, vectors, postings }
    }

    /// The cosine of new wording with each text. Grams that no text holds count against it.
    pub fn similarities(&self, grams: &[(Gram, f32)]) -> Vec<f32> {
        let weighed = grams.iter().map(|(gram, count)| {
            let postings = self.ids.get(gram).map_or(&[][..], |&id| &self.postings[id as usize]);
            (postings, count * rarity(self.vectors.len(), postings.len()))
        });
        let mut vector: Vec<_> = weighed.collect();
        normalise(&mut vector);
        let mut similarities = vec![0.0; self.vectors.len()];
        for (postings, weight) in vector {
            postings.iter().for_each(|&(text, other)| similarities[text as usize] += weight * other);
        }
        similarities
    }

    pub fn comparer(&self) -> Comparer<'_> {
        Comparer { vectors: &self.vectors, sum: vec![0.0; self.postings.len()] }
    }
}

/// Compares a few of the texts among themselves, without visiting the rest.
pub struct Comparer<'a> {
    vectors: &'a [Sparse],
    /// A weight for each gram; all zero between calls.
    sum: Vec<f32>,
}

impl Comparer<'_> {
    /// For each of `texts`, its cosines with all of `others` added up.
    pub fn compare(&mut self, texts: &[usize], others: &[usize]) -> Vec<f32> {
        let grams = || others.iter().flat_map(|&other| &self.vectors[other]);
        grams().for_each(|&(id, weight)| self.sum[id as usize] += weight);
        let product =
            |&text: &usize| self.vectors[text].iter().map(|&(id, weight)| weight * self.sum[id as usize]).sum();
        let products = texts.iter().map(product).collect();
        grams().for_each(|&(id, _)| self.sum[id as usize] = 0.0);
        products
    }
}

/// The root of the usual IDF: among a few hundred phrasings, a rare gram is often only an accident.
fn rarity(texts: usize, holding: usize) -> f32 {
    (1.0 + ((1 + texts) as f32 / (1 + holding) as f32).ln()).sqrt()
}

fn normalise<Key>(vector: &mut [(Key, f32)]) {
    let norm = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|(_, weight)| *weight /= norm);
}
