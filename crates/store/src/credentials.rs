//! Keys and conversation tokens, which are stored only as hashes.

use askgate_domain::{AgentId, KeyId, Result, Secret, Timestamp, TokenHash, TokenKind, WorkspaceId};
use sea_orm::{ColumnTrait, EntityTrait, Order, QueryFilter};

use crate::entities::{conversation_tokens, keys};
use crate::error::OrProblem;
use crate::{Conversation, Key, Page, PageRequest, Store, Workspace};

impl Key {
    /// A new agent key, or an API key when there is no agent, and the token to show once.
    pub fn generate(workspace_id: WorkspaceId, agent_id: Option<AgentId>) -> (Self, Secret) {
        let token = if agent_id.is_some() { TokenKind::AgentKey } else { TokenKind::ApiKey }.generate();
        let key = Self {
            id: KeyId::generate(),
            workspace_id,
            agent_id,
            name: None,
            token_hash: TokenHash::of(token.expose()).to_vec(),
            created_at: Timestamp::now(),
            expires_at: None,
            revoked_at: None,
        };
        (key, token)
    }

    pub fn is_live(&self) -> bool {
        self.revoked_at.is_none() && !self.expires_at.is_some_and(Timestamp::has_passed)
    }
}

impl Store {
    pub async fn live_key(&self, hash: TokenHash) -> Result<Option<Key>> {
        let select = keys::Entity::find().filter(keys::Column::TokenHash.eq(hash.to_vec()));
        Ok(select.one(&self.0.reader).await.or_problem()?.filter(Key::is_live))
    }

    pub async fn conversation_of(&self, hash: TokenHash) -> Result<Option<Conversation>> {
        match conversation_tokens::Entity::find_by_id(hash.to_vec()).one(&self.0.reader).await.or_problem()? {
            Some(token) => self.workspace(token.workspace_id).find(&token.conversation_id).await,
            None => Ok(None),
        }
    }
}

impl Workspace {
    pub async fn keys_of(&self, agent: &AgentId, request: &PageRequest) -> Result<Page<Key>> {
        self.page_of(self.select::<Key>().filter(keys::Column::AgentId.eq(agent.clone())), Order::Asc, request).await
    }
}
