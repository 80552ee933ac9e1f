//! Everything that a workspace's key seals or digests, each under a purpose of its own.

use askgate_domain::scrub::{DigestKey, KnownValue};
use askgate_domain::{Caller, ConnectionId, ConversationId, QuestionId, Result, Secret};
use askgate_sealing::{SealError, WorkspaceKey};
use askgate_store::{Connection, Conversation, Revision};
use serde::{Serialize, de::DeserializeOwned};

use crate::StoredTurn;

pub struct Vault(pub(crate) WorkspaceKey);

impl Vault {
    pub fn seal_query(&self, question: &QuestionId, revision: i32, query: &Secret) -> Vec<u8> {
        self.seal("query", &format!("{question}/{revision}"), &query.expose())
    }

    pub fn open_query(&self, revision: &Revision) -> Result<Secret> {
        self.open("query", &format!("{}/{}", revision.question_id, revision.number), &revision.sealed_query)
    }

    pub fn seal_password_digests(&self, connection: &ConnectionId, digests: &[KnownValue]) -> Vec<u8> {
        self.seal("password digests", connection.as_str(), &digests)
    }

    pub fn open_password_digests(&self, connection: &Connection) -> Result<Vec<KnownValue>> {
        self.open("password digests", connection.id.as_str(), &connection.sealed_password_digests)
    }

    pub(crate) fn seal_caller(&self, conversation: &ConversationId, caller: &Caller) -> Vec<u8> {
        self.seal("caller", conversation.as_str(), caller)
    }

    pub fn open_caller(&self, conversation: &Conversation) -> Result<Caller> {
        self.open("caller", conversation.id.as_str(), &conversation.sealed_caller)
    }

    pub(crate) fn seal_turns(&self, conversation: &ConversationId, turns: &[StoredTurn]) -> Vec<u8> {
        self.seal("turns", conversation.as_str(), &turns)
    }

    pub fn open_turns(&self, conversation: &ConversationId, sealed: &[u8]) -> Result<Vec<StoredTurn>> {
        self.open("turns", conversation.as_str(), sealed)
    }

    /// Finds the conversations of a caller by any attribute's value, without opening them.
    pub fn caller_digest(&self, value: &str) -> String {
        hex::encode(&self.0.digest("caller", value.trim().to_lowercase().as_bytes())[..12])
    }

    pub fn scrub_key(&self) -> DigestKey {
        self.0.digest("scrubbing", b"").into()
    }

    pub fn digest(&self, purpose: &str, value: &[u8]) -> Vec<u8> {
        self.0.digest(purpose, value).to_vec()
    }

    fn seal(&self, purpose: &str, object: &str, value: &impl Serialize) -> Vec<u8> {
        let plain = Secret::new(serde_json::to_string(value).expect("sealed types have only text keys"));
        self.0.seal(purpose, object, plain.expose().as_bytes())
    }

    fn open<T: DeserializeOwned>(&self, purpose: &str, object: &str, sealed: &[u8]) -> Result<T> {
        let plain = self.0.open(purpose, object, sealed)?;
        Ok(serde_json::from_slice(&plain).map_err(|_| SealError::Unopenable)?)
    }
}
