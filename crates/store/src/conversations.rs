//! Conversations, their transcripts, and the masked values that they have read.

use askgate_domain::scrub::KnownValue;
use askgate_domain::{AgentId, ConversationId, Problem, Result, Timestamp, TokenHash};
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict, Query};
use sea_orm::{
    ColumnTrait, EntityTrait, FromQueryResult, IntoActiveModel, Order, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait, Select,
};

use crate::entities::{ConversationToken, MaskedValues, Turns, conversations, turns, workspaces};
use crate::error::OrProblem;
use crate::workspace::Matching;
use crate::{Change, Conversation, Page, PageRequest, Record, Workspace};

pub struct ConversationFilter {
    pub agent_id: Option<AgentId>,
    pub caller_digest: Option<String>,
}

/// Everything that decides whether a conversation may be answered now.
#[derive(Clone, Debug, FromQueryResult)]
pub struct Standing {
    pub(crate) id: ConversationId,
    pub expires_at: Timestamp,
    ended_at: Option<Timestamp>,
    pub call_count: i64,
    pub row_count: i64,
    pub(crate) last_call_id: Option<String>,
    pub access_version: i64,
}

impl Standing {
    pub fn is_open(&self) -> bool {
        self.ended_at.is_none() && !self.expires_at.has_passed()
    }

    pub(crate) fn select(conversations: Select<conversations::Entity>) -> Select<conversations::Entity> {
        use conversations::Column::{CallCount, EndedAt, ExpiresAt, Id, LastCallId, RowCount, WorkspaceId};
        let version = Query::select()
            .column(workspaces::Column::AccessVersion)
            .from(workspaces::Entity)
            .and_where(workspaces::Column::Id.into_expr().equals((conversations::Entity, WorkspaceId)))
            .take();
        conversations
            .select_only()
            .columns([Id, ExpiresAt, EndedAt, CallCount, RowCount, LastCallId])
            .expr_as(Expr::from(version), "access_version")
    }
}

impl Workspace {
    /// Newest first.
    pub async fn conversations(
        &self,
        filter: &ConversationFilter,
        request: &PageRequest,
    ) -> Result<Page<Conversation>> {
        let select = self
            .select::<Conversation>()
            .matching(conversations::Column::AgentId, &filter.agent_id)
            .apply_if(filter.caller_digest.as_ref(), |select, digest| {
                select.filter(conversations::Column::CallerDigests.contains(digest))
            });
        self.page_of(select, Order::Desc, request).await
    }

    pub async fn standing(&self, id: &ConversationId) -> Result<Option<Standing>> {
        let select = self.select::<Conversation>().filter(conversations::Column::Id.eq(id.clone()));
        Standing::select(select).into_model().one(&self.db()).await.or_problem()
    }

    /// The transcript's sealed parts with their positions, in order: the `last` few, or all.
    pub async fn sealed_turns(&self, id: &ConversationId, last: Option<u64>) -> Result<Vec<(i64, Vec<u8>)>> {
        let select = self.select::<Turns>().filter(Turns::ID.eq(id.clone())).order_by_desc(turns::Column::Position);
        let parts = select.limit(last).all(&self.db()).await.or_problem()?;
        Ok(parts.into_iter().rev().map(|part| (part.position, part.sealed_turns)).collect())
    }

    pub async fn token_hashes(&self, id: &ConversationId) -> Result<Vec<TokenHash>> {
        let tokens = self.find_each::<ConversationToken>([id.clone()]).await?;
        Ok(tokens
            .into_iter()
            .filter_map(|token| <[u8; 32]>::try_from(token.token_hash).ok().map(TokenHash::from))
            .collect())
    }

    pub async fn masked_values(&self, id: &ConversationId) -> Result<Vec<KnownValue>> {
        let rows = self.select::<MaskedValues>().filter(MaskedValues::ID.eq(id.clone())).all(&self.db()).await;
        Ok(rows.or_problem()?.into_iter().flat_map(|row| row.digests.0).collect())
    }
}

impl Change {
    /// Reads a conversation of this agent and keeps the group commit off it until the change ends.
    pub async fn lock_conversation(&self, agent: &AgentId, id: &ConversationId) -> Result<Conversation> {
        let select = self
            .select::<Conversation>()
            .filter(conversations::Column::Id.eq(id.clone()))
            .filter(conversations::Column::AgentId.eq(agent.clone()));
        let found = select.lock_exclusive().one(&self.db()).await.or_problem()?;
        found.ok_or_else(|| Problem::not_found(Conversation::NOUN))
    }

    pub async fn add_token(&self, id: &ConversationId, hash: TokenHash) -> Result<()> {
        let workspace_id = self.id.clone();
        self.insert(ConversationToken { token_hash: hash.to_vec(), workspace_id, conversation_id: id.clone() }).await
    }

    /// Adds a part of the transcript, or replaces the one at that position.
    pub async fn put_turns(&self, id: &ConversationId, position: i64, sealed_turns: Vec<u8>) -> Result<()> {
        use turns::Column::{ConversationId, Position, SealedTurns};
        let part = Turns { conversation_id: id.clone(), position, workspace_id: self.id.clone(), sealed_turns };
        let replace = OnConflict::columns([ConversationId, Position]).update_column(SealedTurns).to_owned();
        let insert = turns::Entity::insert(part.into_active_model()).on_conflict(replace);
        insert.exec_without_returning(&self.db()).await.or_problem()?;
        Ok(())
    }
}
