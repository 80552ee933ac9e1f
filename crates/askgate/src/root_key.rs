//! Finds the root key, and proves that it is the one that the store's data was sealed under.

use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use askgate_domain::Secret;
use askgate_sealing::{Context, KeyFile, KmsKey, SealError, Sealer, root_key_of};
use askgate_store::Store;

pub async fn open(store: &Store, kms_key: Option<&str>, key_file: &Path) -> Result<Sealer> {
    let check = store.key_check().await?;
    let (sealer, source) = match kms_key {
        Some(key) => (Sealer::new(KmsKey::connect(key).await?), format!("the KMS key {key}")),
        None => {
            (Sealer::new(read_or_create(key_file, check.as_deref())?), format!("the key file {}", key_file.display()))
        }
    };
    let check = match check {
        Some(check) => check,
        None => {
            let sealed = sealer.seal(&Context::installation(), &Secret::new("askgate")).await;
            store.settle_key_check(sealed.with_context(|| format!("cannot use {source}"))?).await?
        }
    };
    match sealer.open(&Context::installation(), &check).await {
        Ok(_) => Ok(sealer),
        Err(SealError::Unopenable) => bail!("{source} is the wrong root key. {}", what_is_needed(&check)),
        // A policy that denies us the right key looks like this too, so the key that is needed is named.
        Err(error) => Err(error).with_context(|| {
            format!("cannot use {source} for data sealed under {}", root_key_of(&check).unwrap_or("an unknown key"))
        }),
    }
}

fn read_or_create(path: &Path, check: Option<&[u8]>) -> Result<KeyFile> {
    let key = match (KeyFile::open(path), check) {
        (Err(error), Some(check)) if error.kind() == ErrorKind::NotFound => {
            bail!("the key file {} is missing. {}", path.display(), what_is_needed(check))
        }
        (Err(error), None) if error.kind() == ErrorKind::NotFound => create(path),
        (opened, _) => opened,
    };
    key.with_context(|| format!("cannot use the key file {}", path.display()))
}

fn create(path: &Path) -> std::io::Result<KeyFile> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(Path::new(".")))?;
    match KeyFile::create(path) {
        // Another node on the same folder was first.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => KeyFile::open(path),
        created => created
            .inspect(|_| tracing::info!(path = %path.display(), "made a root key; back it up apart from the store")),
    }
}

fn what_is_needed(check: &[u8]) -> String {
    let key = root_key_of(check).unwrap_or("unknown");
    format!(
        "The store's data was sealed under the root key {key}: restore its file, or name it with --key-file or --kms-key."
    )
}
