//! Sentence vectors from a model in a folder.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use moka::sync::Cache;
use tokenizers::{Tokenizer, TruncationParams};

use crate::algebra::dot;
use crate::bert::{Bert, Config};
use crate::text;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

/// What a model's folder must hold.
pub const MODEL_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// Bounds the time that one text takes.
const MAX_TOKENS: usize = 64;
const CACHE_BYTES: u64 = 128 << 20;

type Fault = Box<dyn Error + Send + Sync>;
pub(crate) type Vector = Arc<[f32]>;

#[derive(Debug, thiserror::Error)]
#[error("cannot use {}: {fault}", path.display())]
pub struct ModelError {
    path: PathBuf,
    fault: Fault,
}

/// A sentence-transformers model of the BERT family, with mean pooling.
pub struct Embedder {
    tokenizer: Tokenizer,
    bert: Bert,
    phrasings: Cache<String, Vector>,
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Self, ModelError> {
        let config = read(folder, CONFIG, |bytes| {
            let config: Config = serde_json::from_slice(&bytes)?;
            match (config.model_type.as_str(), config.hidden_act.as_str()) {
                ("bert", "gelu") => Ok(config),
                (kind, activation) => Err(format!("the model is {kind} with {activation}, not bert with gelu").into()),
            }
        })?;
        let tokenizer = read(folder, TOKENIZER, |bytes| {
            let mut tokenizer = Tokenizer::from_bytes(bytes)?;
            let max_length = MAX_TOKENS.min(config.max_position_embeddings);
            tokenizer
                .with_padding(None)
                .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
            Ok(tokenizer)
        })?;
        let bert = read(folder, WEIGHTS, |bytes| {
            Ok(Bert::load(&config, &VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)?)?)
        })?;
        let phrasings = Cache::builder()
            .weigher(|text: &String, vector: &Vector| (text.len() + size_of_val(&**vector)) as u32)
            .max_capacity(CACHE_BYTES)
            .build();
        let embedder = Self { tokenizer, bert, phrasings };
        // Files of different models can each load and still not work together.
        embedder.run("Where is my order?").map_err(|fault| ModelError { path: folder.to_owned(), fault })?;
        Ok(embedder)
    }

    /// A vector of length one. Callers' words come this way, so they are never kept.
    pub(crate) fn embed(&self, text: &str) -> Option<Vector> {
        self.run(text).inspect_err(|fault| tracing::error!(%fault, "the model failed, so matching is lexical")).ok()
    }

    pub(crate) fn embed_phrasing(&self, text: &str) -> Option<Vector> {
        self.phrasings.optionally_get_with_by_ref(text::capped(text), || self.embed(text))
    }

    fn run(&self, text: &str) -> Result<Vector, Fault> {
        let vector = self.bert.encode(self.tokenizer.encode_fast(text::capped(text), true)?.get_ids())?;
        let norm = dot(&vector, &vector).sqrt();
        if !norm.is_normal() {
            return Err("the model's output is zero or not a number".into());
        }
        Ok(vector.iter().map(|value| value / norm).collect())
    }
}

fn read<T>(folder: &Path, name: &str, parse: impl FnOnce(Vec<u8>) -> Result<T, Fault>) -> Result<T, ModelError> {
    let path = folder.join(name);
    fs::read(&path).map_err(Fault::from).and_then(parse).map_err(|fault| ModelError { path, fault })
}
