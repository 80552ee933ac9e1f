//! The stored form: a version byte, the root key's id, the wrapped data key, then the encrypted value.
//!
//! The id and the wrapped key each follow a big-endian 16-bit length. The whole header is authenticated.

use crate::SealError;

const VERSION: u8 = 1;
/// The largest ciphertext that KMS accepts.
const MAX_FIELD_BYTES: usize = 6_144;

pub(crate) struct Envelope<'a> {
    pub header: &'a [u8],
    pub root_key_id: &'a str,
    pub wrapped_key: &'a [u8],
    pub body: &'a [u8],
}

impl<'a> Envelope<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (id, rest) = split_field(bytes.strip_prefix(&[VERSION])?)?;
        let (wrapped_key, body) = split_field(rest)?;
        let header = &bytes[..bytes.len() - body.len()];
        Some(Self { header, root_key_id: str::from_utf8(id).ok()?, wrapped_key, body })
    }
}

pub(crate) fn header(root_key_id: &str, wrapped_key: &[u8]) -> Result<Vec<u8>, SealError> {
    let mut header = vec![VERSION];
    for field in [root_key_id.as_bytes(), wrapped_key] {
        if !fits(field) {
            return Err(SealError::Unavailable("the root key gave an empty or oversized id or data key".to_owned()));
        }
        header.extend((field.len() as u16).to_be_bytes());
        header.extend(field);
    }
    Ok(header)
}

/// The id of the root key that an envelope says sealed it. Fit for messages only: it is unproven until opened.
pub fn root_key_of(envelope: &[u8]) -> Option<&str> {
    Envelope::parse(envelope).map(|envelope| envelope.root_key_id)
}

fn split_field(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u16::from_be_bytes(*length).into()).filter(|(field, _)| fits(field))
}

fn fits(field: &[u8]) -> bool {
    (1..=MAX_FIELD_BYTES).contains(&field.len())
}
