//! Seals a workspace's other data and keys its digests, with no call to the root key.

use askgate_domain::WorkspaceId;
use zeroize::Zeroizing;

use crate::context::framed;
use crate::{Key, SealError};

const VERSION: u8 = 1;
/// The version, then a salt from which the value's own key is derived. Random GCM nonces are safe for only 2^32
/// values under one key, and a busy workspace's audit records would pass that.
type Header = [u8; 17];

pub struct WorkspaceKey {
    workspace: WorkspaceId,
    sealing: Key,
    digesting: Key,
}

impl WorkspaceKey {
    pub(crate) fn new(workspace: WorkspaceId, key: &Key) -> Self {
        Self { workspace, sealing: key.derive(b"seal"), digesting: key.derive(b"digest") }
    }

    /// The result opens only in this workspace, for the same purpose and object.
    pub fn seal(&self, purpose: &str, object: &str, plain: &[u8]) -> Vec<u8> {
        let mut header: Header = rand::random();
        header[0] = VERSION;
        [&header[..], &self.sealing.derive(&header).encrypt(&self.associated_data(purpose, object), plain)].concat()
    }

    pub fn open(&self, purpose: &str, object: &str, sealed: &[u8]) -> Result<Zeroizing<Vec<u8>>, SealError> {
        let (header, body): (&Header, _) =
            sealed.split_first_chunk().filter(|(header, _)| header[0] == VERSION).ok_or(SealError::Unopenable)?;
        self.sealing.derive(header).decrypt(&self.associated_data(purpose, object), body)
    }

    /// Equal for equal values, but only within one workspace and purpose.
    pub fn digest(&self, purpose: &str, value: &[u8]) -> [u8; 32] {
        *self.digesting.derive(purpose.as_bytes()).derive(value).expose()
    }

    fn associated_data(&self, purpose: &str, object: &str) -> Vec<u8> {
        framed([self.workspace.as_str(), purpose, object])
    }
}
