//! A root key in a local file: 32 bytes as one line of base64.

use std::io::{self, Write};
use std::path::Path;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use zeroize::Zeroizing;

use crate::{Context, DataKey, Key, RootKey, SealError};

pub struct KeyFile {
    id: String,
    wrapping_key: Key,
}

impl KeyFile {
    /// Fails with `NotFound` when there is no file, and with `InvalidData` when it holds no key.
    pub fn open(path: &Path) -> io::Result<Self> {
        let text = Zeroizing::new(std::fs::read(path)?);
        let line = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text).trim_ascii();
        // The decoder's own error would quote a byte of the file.
        let key = BASE64_STANDARD.decode(line).ok().and_then(|bytes| Key::from_bytes(&Zeroizing::new(bytes)).ok());
        key.map(Self::new).ok_or_else(|| {
            let cause = format!("{} is not a key file: it must hold 32 bytes as one line of base64", path.display());
            io::Error::new(io::ErrorKind::InvalidData, cause)
        })
    }

    /// Writes a new key with mode 0600. The file appears whole or not at all, and never replaces another.
    pub fn create(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let key = Key::random();
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", *Zeroizing::new(BASE64_STANDARD.encode(key.expose())))?;
        file.as_file().sync_all()?;
        file.persist_noclobber(&path)?;
        #[cfg(unix)]
        std::fs::File::open(folder)?.sync_all()?;
        Ok(Self::new(key))
    }

    fn new(key: Key) -> Self {
        let fingerprint = blake3::keyed_hash(key.expose(), b"id").to_hex();
        Self { id: format!("key-file:{}", &fingerprint[..16]), wrapping_key: key.derive(b"wrap") }
    }
}

#[async_trait]
impl RootKey for KeyFile {
    fn id(&self) -> &str {
        &self.id
    }

    async fn generate_data_key(&self, context: &Context) -> Result<DataKey, SealError> {
        let plain = Key::random();
        let wrapped = self.wrapping_key.encrypt(&context.to_bytes(), plain.expose());
        Ok(DataKey { plain, wrapped, root_key_id: self.id.clone() })
    }

    async fn unwrap_data_key(&self, context: &Context, wrapped: &[u8]) -> Result<Key, SealError> {
        Key::from_bytes(&self.wrapping_key.decrypt(&context.to_bytes(), wrapped)?)
    }
}
