//! The key that wraps all others.

use async_trait::async_trait;

use crate::{Context, Key, SealError};

pub struct DataKey {
    pub plain: Key,
    pub wrapped: Vec<u8>,
    /// The lasting id of the root key that wrapped it, never an alias.
    pub root_key_id: String,
}

#[async_trait]
pub trait RootKey: Send + Sync {
    /// Names the configured key. Safe to show.
    fn id(&self) -> &str;

    async fn generate_data_key(&self, context: &Context) -> Result<DataKey, SealError>;

    async fn unwrap_data_key(&self, context: &Context, wrapped: &[u8]) -> Result<Key, SealError>;
}
