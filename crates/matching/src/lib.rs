//! A caller's wording in, ranked questions out. `docs/matching.md` gives the method and its figures.

pub mod evaluation;

mod algebra;
mod bert;
mod embedder;
mod group;
mod index;
mod lexicon;
mod text;

pub use embedder::{Embedder, MODEL_FILES, ModelError};
pub use group::group;
pub use index::{Entry, Index, Ranking};

impl Entry {
    pub fn new(name: &str, title: &str, phrasings: &[String]) -> Self {
        Self { name: name.to_owned(), texts: [&[title.to_owned()], phrasings].concat() }
    }
}
