//! Reading the two trails: calls, and changes.

use askgate_domain::{AgentId, ConversationId, KeyId, Problem, QuestionId, Result, Timestamp};
use sea_orm::{ColumnTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::entities::audit_batches::Column;
use crate::entities::{AuditBatch, changes};
use crate::error::{OrProblem, unavailable};
use crate::workspace::Matching;
use crate::{ChangeRecord, Page, PageRequest, Workspace};

/// What sets one call apart from the others in its batch. Everything in it has been scrubbed.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallRecord {
    /// The name that was asked for, which may be no question's.
    pub question: String,
    pub revision: Option<i32>,
    pub arguments: Box<RawValue>,
    pub row_count: u32,
    pub duration_ms: u32,
    pub request_id: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AuditedCall {
    pub id: String,
    pub at: Timestamp,
    pub agent_id: AgentId,
    pub key_id: KeyId,
    pub conversation_id: ConversationId,
    pub question_id: Option<QuestionId>,
    /// The name that was asked for, which may be no question's.
    pub question: String,
    pub revision: Option<i32>,
    /// What the model sent, scrubbed.
    #[schema(value_type = Value)]
    pub arguments: Box<RawValue>,
    pub row_count: u32,
    pub duration_ms: u32,
    /// `ok`, or the error code.
    pub outcome: String,
    pub request_id: String,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    pub conversation_id: Option<ConversationId>,
    pub agent_id: Option<AgentId>,
    pub question_id: Option<QuestionId>,
    /// `ok`, or an error code.
    pub outcome: Option<String>,
    /// Calls at or after this time.
    pub since: Option<Timestamp>,
    /// Calls before this time.
    pub until: Option<Timestamp>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChangeFilter {
    pub object_id: Option<String>,
    pub actor_id: Option<String>,
    /// Such as `question.approved`.
    pub action: Option<String>,
}

impl Workspace {
    /// Newest first. A call's id is its batch's id and its place in the batch.
    pub async fn audited_calls(&self, filter: &AuditFilter, request: &PageRequest) -> Result<Page<AuditedCall>> {
        let size = request.size()?;
        let last = request.after().map(split_cursor).transpose()?;
        let batches = self
            .select::<AuditBatch>()
            .matching(Column::ConversationId, &filter.conversation_id)
            .matching(Column::AgentId, &filter.agent_id)
            .matching(Column::QuestionId, &filter.question_id)
            .matching(Column::Outcome, &filter.outcome)
            .apply_if(filter.since, |select, since| select.filter(Column::At.gte(since)))
            .apply_if(filter.until, |select, until| select.filter(Column::At.lt(until)))
            .apply_if(last, |select, (batch, _)| select.filter(Column::Id.lte(batch)))
            .order_by_desc(Column::Id)
            // The cursor's own batch may have nothing left, and one more call shows that there is a next page.
            .limit(size as u64 + 2)
            .all(&self.db())
            .await
            .or_problem()?;
        let calls = batches
            .iter()
            .flat_map(|batch| {
                let places = (0..batch.call_count).rev();
                places.zip(batch.records.lines().rev()).map(move |(place, line)| (batch, place, line))
            })
            .filter(|(batch, place, _)| last.is_none_or(|last| (batch.id.as_str(), *place) < last))
            .take(size + 1)
            .map(|(batch, place, line)| read_call(batch, place, line))
            .collect::<Result<_>>()?;
        Ok(Page::cut(calls, size, |call| call.id.clone()))
    }

    /// Newest first.
    pub async fn changes(&self, filter: &ChangeFilter, request: &PageRequest) -> Result<Page<ChangeRecord>> {
        let select = self
            .select::<ChangeRecord>()
            .matching(changes::Column::ObjectId, &filter.object_id)
            .matching(changes::Column::ActorId, &filter.actor_id)
            .matching(changes::Column::Action, &filter.action);
        self.page_of(select, Order::Desc, request).await
    }
}

fn split_cursor(cursor: &str) -> Result<(&str, i32)> {
    cursor
        .rsplit_once('_')
        .and_then(|(batch, place)| Some((batch, place.parse().ok()?)))
        .ok_or_else(|| Problem::invalid("`cursor` must be the `next_cursor` of an earlier page."))
}

fn read_call(batch: &AuditBatch, place: i32, line: &str) -> Result<AuditedCall> {
    let record: CallRecord = serde_json::from_str(line).map_err(|_| unavailable())?;
    Ok(AuditedCall {
        id: format!("{}_{place}", batch.id),
        at: batch.at,
        agent_id: batch.agent_id.clone(),
        key_id: batch.key_id.clone(),
        conversation_id: batch.conversation_id.clone(),
        question_id: batch.question_id.clone(),
        question: record.question,
        revision: record.revision,
        arguments: record.arguments,
        row_count: record.row_count,
        duration_ms: record.duration_ms,
        outcome: batch.outcome.clone(),
        request_id: record.request_id,
    })
}
