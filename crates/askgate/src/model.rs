//! `askgate model`: the only place that downloads a model.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use askgate_matching::{Embedder, MODEL_FILES};
use clap::Subcommand;
use reqwest::{Client, StatusCode};

const MAX_FILE_BYTES: usize = 2 << 30;
const MAX_SILENCE: Duration = Duration::from_secs(120);

#[derive(Subcommand)]
pub enum Command {
    /// Download a sentence-embedding model from Hugging Face, for --embedding-model
    Fetch {
        /// A BERT model with mean pooling
        #[arg(long, value_name = "HF_NAME", default_value = "sentence-transformers/all-MiniLM-L6-v2", value_parser = name)]
        name: String,
        /// Hugging Face, or a mirror of it
        #[arg(long, env = "HF_ENDPOINT", value_name = "URL", default_value = "https://huggingface.co")]
        hub: String,
        /// The folder to put it in
        dir: PathBuf,
    },
}

pub async fn run(Command::Fetch { name, hub, dir }: Command) -> Result<()> {
    let client =
        Client::builder().user_agent("askgate").connect_timeout(MAX_SILENCE).read_timeout(MAX_SILENCE).build()?;
    // Files take their places only once all have arrived and work together, so a failure spares an earlier model.
    let staging = fs::create_dir_all(&dir)
        .and_then(|()| tempfile::tempdir_in(&dir))
        .with_context(|| format!("cannot write in {}", dir.display()))?;
    for file in MODEL_FILES {
        tracing::info!("fetching {file}");
        let url = format!("{}/{name}/resolve/main/{file}", hub.trim().trim_end_matches('/'));
        let fetched = download(&client, &url, &staging.path().join(file)).await;
        fetched.with_context(|| format!("cannot fetch {file} of {name}"))?;
    }
    Embedder::load(staging.path()).with_context(|| format!("{name} is not a model that Askgate can run"))?;
    for file in MODEL_FILES {
        let path = dir.join(file);
        fs::rename(staging.path().join(file), &path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    println!("Fetched {name}. Use it with --embedding-model {}", dir.display());
    Ok(())
}

async fn download(client: &Client, url: &str, path: &Path) -> Result<()> {
    let response = client.get(url).send().await?;
    let status = response.status();
    let missing = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND);
    ensure!(!missing, "the hub has no such public model or file ({status})");
    let mut response = response.error_for_status()?;
    let mut file = File::create(path)?;
    let mut bytes = 0;
    while let Some(chunk) = response.chunk().await? {
        bytes += chunk.len();
        ensure!(bytes <= MAX_FILE_BYTES, "it is larger than {} GiB", MAX_FILE_BYTES >> 30);
        file.write_all(&chunk)?;
    }
    Ok(file.sync_all()?)
}

/// Also takes the address of the model's page, as it is often pasted.
fn name(text: &str) -> Result<String, &'static str> {
    let name = text.trim().trim_start_matches("https://huggingface.co/").trim_end_matches('/');
    let is_part = |part: &str| {
        part.starts_with(|letter: char| letter.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    let valid = name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model));
    valid.then(|| name.to_owned()).ok_or("expected a name such as sentence-transformers/all-MiniLM-L6-v2")
}
