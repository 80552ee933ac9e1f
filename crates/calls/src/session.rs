//! A conversation as its token's holder sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use askgate_domain::{Budgets, Caller, Code, Problem, Result, TokenHash};
use askgate_store::{CallSource, Conversation};

use crate::{Catalogue, Gateway};

/// Holding one proves only that the token was once issued. Whether it still works is settled on each use.
pub struct Session {
    pub(crate) source: Arc<CallSource>,
    pub(crate) caller: Caller,
    // What this node last heard; the store has the true counts.
    call_count: AtomicI64,
    row_count: AtomicI64,
}

pub fn unauthenticated() -> Problem {
    Code::Unauthenticated
        .because("The credential is missing, unknown, expired or revoked, or its conversation has ended.")
}

pub(crate) fn budget_exhausted() -> Problem {
    Code::BudgetExhausted.because("This conversation has used up its look-ups. Do not try again; offer other help.")
}

impl Session {
    pub(crate) fn new(conversation: Conversation, caller: Caller) -> Self {
        let Conversation { workspace_id, id, agent_id, key_id, call_count, row_count, .. } = conversation;
        Self {
            source: Arc::new(CallSource { workspace_id, conversation_id: id, agent_id, key_id }),
            caller,
            call_count: call_count.into(),
            row_count: row_count.into(),
        }
    }

    pub(crate) fn rows_left(&self, budgets: &Budgets) -> Result<u32> {
        let rows_left = budgets.rows_per_conversation - self.row_count.load(Relaxed);
        if rows_left <= 0 || self.call_count.load(Relaxed) >= budgets.calls_per_conversation {
            return Err(budget_exhausted());
        }
        Ok(u32::try_from(rows_left).unwrap_or(u32::MAX))
    }

    pub(crate) fn note_counts(&self, call_count: i64, row_count: i64) {
        self.call_count.fetch_max(call_count, Relaxed);
        self.row_count.fetch_max(row_count, Relaxed);
    }
}

impl Gateway {
    pub async fn session(&self, token: &str) -> Result<Arc<Session>> {
        let hash = TokenHash::of(token);
        match self.sessions.get(&hash) {
            Some(session) => Ok(session),
            None => Box::pin(self.load_session(hash)).await,
        }
    }

    async fn load_session(&self, hash: TokenHash) -> Result<Arc<Session>> {
        let conversation = self.store().conversation_of(hash).await?.ok_or_else(unauthenticated)?;
        let caller = self.tenant(&conversation.workspace_id).vault().await?.open_caller(&conversation)?;
        let session = Arc::new(Session::new(conversation, caller));
        self.sessions.insert(hash, session.clone());
        Ok(session)
    }

    /// The conversation's catalogue as it is now. This is also how a request that asks nothing proves its token.
    pub async fn catalogue(&self, session: &Session) -> Result<Arc<Catalogue>> {
        let tenant = self.tenant(&session.source.workspace_id);
        let standing = tenant.store.standing(&session.source.conversation_id).await?;
        let standing = standing.filter(|standing| standing.is_open()).ok_or_else(unauthenticated)?;
        let access = tenant.access_at_least(standing.access_version).await?;
        Ok(access.catalogue(access.agent_behind(&session.source)?))
    }
}
