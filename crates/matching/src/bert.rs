//! A BERT encoder for one text at a time. `candle-transformers` has one, but compiles all its other models too.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear, ops};
use serde::Deserialize;

/// The part of `config.json` that shapes the network.
#[derive(Deserialize)]
pub struct Config {
    pub model_type: String,
    pub hidden_act: String,
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    intermediate_size: usize,
    layer_norm_eps: f64,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
    vocab_size: usize,
}

pub struct Bert {
    words: Embedding,
    /// With the embedding of the first segment added, as every text is one segment.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    heads: usize,
    /// Query, key and value in one, as each multiplication has a fixed cost in candle.
    attention: Linear,
    attended: Residual,
    widen: Linear,
    narrow: Residual,
}

struct Residual {
    dense: Linear,
    norm: LayerNorm,
}

impl Bert {
    pub fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let table = |rows: usize, name: &str| embedding(rows, config.hidden_size, weights.pp("embeddings").pp(name));
        let segment = table(config.type_vocab_size, "token_type_embeddings")?.embeddings().get(0)?;
        let layers =
            (0..config.num_hidden_layers).map(|depth| Layer::load(config, &weights.pp("encoder.layer").pp(depth)));
        Ok(Self {
            words: table(config.vocab_size, "word_embeddings")?,
            positions: table(config.max_position_embeddings, "position_embeddings")?
                .embeddings()
                .broadcast_add(&segment)?,
            norm: layer_norm(config.hidden_size, config.layer_norm_eps, weights.pp("embeddings.LayerNorm"))?,
            layers: layers.collect::<Result<_>>()?,
        })
    }

    /// The mean of the last layer's token vectors.
    pub fn encode(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let words = self.words.forward(&Tensor::new(tokens, &Device::Cpu)?)?;
        let mut state = self.norm.forward(&(words + self.positions.narrow(0, 0, tokens.len())?)?)?;
        for layer in &self.layers {
            state = layer.forward(&state)?;
        }
        state.mean(0)?.to_vec1()
    }
}

impl Layer {
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (width, wide) = (config.hidden_size, config.intermediate_size);
        let stacked = |name: &str, shape: &[usize]| {
            let part = |part: &str| weights.pp("attention.self").pp(part).get(shape, name);
            Tensor::cat(&[part("query")?, part("key")?, part("value")?], 0)
        };
        let residual = |from: usize, name: &str| -> Result<Residual> {
            Ok(Residual {
                dense: linear(from, width, weights.pp(name).pp("dense"))?,
                norm: layer_norm(width, config.layer_norm_eps, weights.pp(name).pp("LayerNorm"))?,
            })
        };
        Ok(Self {
            heads: config.num_attention_heads,
            attention: Linear::new(stacked("weight", &[width, width])?, Some(stacked("bias", &[width])?)),
            attended: residual(width, "attention.output")?,
            widen: linear(width, wide, weights.pp("intermediate.dense"))?,
            narrow: residual(wide, "output")?,
        })
    }

    fn forward(&self, state: &Tensor) -> Result<Tensor> {
        let (tokens, width) = state.dims2()?;
        let parts = self.attention.forward(state)?.reshape((tokens, 3, self.heads, ()))?;
        let parts = parts.permute((1, 2, 0, 3))?.contiguous()?;
        let (query, key, value) = (parts.get(0)?, parts.get(1)?, parts.get(2)?);
        let scores = (query.matmul(&key.t()?)? / (query.dim(2)? as f64).sqrt())?;
        let context = ops::softmax_last_dim(&scores)?.matmul(&value)?;
        let state = self.attended.forward(&context.transpose(0, 1)?.reshape((tokens, width))?, state)?;
        self.narrow.forward(&self.widen.forward(&state)?.gelu_erf()?, &state)
    }
}

impl Residual {
    fn forward(&self, input: &Tensor, skipped: &Tensor) -> Result<Tensor> {
        self.norm.forward(&(self.dense.forward(input)? + skipped)?)
    }
}
