//! `askgate evaluate`: figures from labelled data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use askgate_matching::{Embedder, evaluation};
use clap::Subcommand;

#[derive(Subcommand)]
pub enum Command {
    /// Print the accuracy and speed of matching as JSON
    Matching {
        /// The phrasings: JSON lines of `intent`, `text` and, if the file is shared, `split`; plain or .gz
        #[arg(long, value_name = "FILE")]
        train: PathBuf,
        /// The callers' wordings, in the same form
        #[arg(long, value_name = "FILE")]
        test: PathBuf,
        /// Match with the sentence-embedding model in this folder
        #[arg(long, env = "ASKGATE_EMBEDDING_MODEL", value_name = "DIR")]
        embedding_model: Option<PathBuf>,
    },
}

pub fn run(Command::Matching { train, test, embedding_model }: Command) -> Result<()> {
    let read = |path: &Path, split: &str| {
        evaluation::read(path, split).with_context(|| format!("cannot use {}", path.display()))
    };
    let (train, test) = (read(&train, "train")?, read(&test, "test")?);
    let embedder = embedding_model.as_deref().map(Embedder::load).transpose()?.map(Arc::new);
    println!("{}", serde_json::to_string_pretty(&evaluation::evaluate(&train, &test, embedder))?);
    Ok(())
}
