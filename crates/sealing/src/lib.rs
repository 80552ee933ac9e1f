//! Envelope encryption, with AWS KMS or a local key file as the root key.
//!
//! A sealed value is bound to its owner, so a copy placed elsewhere does not open. Its length is not hidden, and
//! nothing here stops an older value of the same owner from being put back.

mod cipher;
mod context;
mod envelope;
mod error;
mod key_file;
mod kms;
mod root_key;
mod sealer;
#[cfg(test)]
mod tests;
mod workspace_key;

pub use cipher::Key;
pub use context::Context;
pub use envelope::root_key_of;
pub use error::SealError;
pub use key_file::KeyFile;
pub use kms::KmsKey;
pub use root_key::{DataKey, RootKey};
pub use sealer::Sealer;
pub use workspace_key::WorkspaceKey;
