//! AES-256-GCM with a random nonce. The output is the nonce, the ciphertext and the tag.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use zeroize::Zeroizing;

use crate::SealError;

const NONCE_BYTES: usize = 12;

/// A 256-bit key that is wiped on drop and cannot be printed.
pub struct Key(Zeroizing<[u8; 32]>);

impl Key {
    pub(crate) fn random() -> Self {
        Self(Zeroizing::new(rand::random()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SealError> {
        bytes.try_into().map(|key| Self(Zeroizing::new(key))).map_err(|_| SealError::Unopenable)
    }

    pub(crate) fn expose(&self) -> &[u8; 32] {
        &self.0
    }

    /// An independent key for each `label`.
    pub(crate) fn derive(&self, label: &[u8]) -> Self {
        Self(Zeroizing::new(blake3::keyed_hash(&self.0, label).into()))
    }

    pub(crate) fn encrypt(&self, associated: &[u8], plain: &[u8]) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let sealed = self.cipher().encrypt(&nonce.into(), Payload { msg: plain, aad: associated });
        [&nonce[..], &sealed.expect("AES-GCM refuses only a message over 64 GiB")].concat()
    }

    pub(crate) fn decrypt(&self, associated: &[u8], sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>, SealError> {
        let (nonce, msg) = sealed.split_first_chunk::<NONCE_BYTES>().ok_or(SealError::Unopenable)?;
        let plain = self.cipher().decrypt(nonce.into(), Payload { msg, aad: associated });
        plain.map(Zeroizing::new).map_err(|_| SealError::Unopenable)
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new(self.expose().into())
    }
}
