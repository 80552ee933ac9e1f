//! Reading the two trails: calls, and changes.

use askgate_domain::{AgentId, ConversationId, KeyId, Problem, QuestionId, Result, Timestamp, first_id_at, made_at};
use sea_orm::{ColumnTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::entities::audit_batches::Column;
use crate::entities::{AuditBatch, changes};
use crate::error::{OrProblem, unavailable};
use crate::traffic::{HOUR_MS, SETTLING};
use crate::workspace::Matching;
use crate::{ChangeRecord, Conversation, Page, PageRequest, Workspace};

pub(crate) const BATCH_PREFIX: &str = "call";

/// What was asked. Everything in it has been scrubbed.
#[derive(Debug, Serialize, Deserialize)]
pub struct CallRecord {
    /// The name that was asked for, which may be no question's.
    pub question: String,
    pub revision: Option<i32>,
    pub arguments: Box<RawValue>,
    pub duration_ms: u32,
    pub request_id: String,
}

/// One line of a batch.
#[derive(Serialize, Deserialize)]
pub(crate) struct Line<'a, R> {
    pub conversation: &'a str,
    pub key: &'a str,
    /// The id of the conversation's call before this one.
    pub previous: Option<&'a str>,
    pub rows: u32,
    pub call: R,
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
        let calls = match &filter.conversation_id {
            Some(conversation) => self.follow(conversation, filter, request.after(), size + 1).await?,
            None => self.scan(filter, request.after(), size + 1).await?,
        };
        Ok(Page::cut(calls, size, |call| call.id.clone()))
    }

    async fn scan(&self, filter: &AuditFilter, after: Option<&str>, wanted: usize) -> Result<Vec<AuditedCall>> {
        let last = after.map(split_id).transpose()?;
        // The cursor's own batch may have nothing left.
        let most = wanted + 1;
        let mut batches: Vec<AuditBatch> = Vec::new();
        for (from, to) in self.stretches(filter, last.map(|(batch, _)| batch), most).await? {
            let select = self
                .select::<AuditBatch>()
                .matching(Column::AgentId, &filter.agent_id)
                .matching(Column::QuestionId, &filter.question_id)
                .matching(Column::Outcome, &filter.outcome)
                .apply_if(filter.since, |select, since| select.filter(Column::At.gte(since)))
                .apply_if(filter.until, |select, until| select.filter(Column::At.lt(until)))
                .filter(Column::Id.between(from, to));
            let select = select.order_by_desc(Column::Id).limit((most - batches.len()) as u64);
            batches.extend(select.all(&self.db()).await.or_problem()?);
            if batches.len() == most {
                break;
            }
        }
        let lines = batches.iter().flat_map(|batch| {
            let places = (0..batch.call_count as usize).rev();
            places.zip(batch.records.lines().rev()).map(move |(place, line)| (batch, place, line))
        });
        lines
            .filter(|(batch, place, _)| last.is_none_or(|last| (batch.id.as_str(), *place) < last))
            .take(wanted)
            .map(|(batch, place, line)| Ok(read_call(batch, place, line)?.0))
            .collect()
    }

    /// The ranges of batch ids worth reading, newest first and apart. The hourly counts stand in for an index, which
    /// would slow every call.
    async fn stretches(&self, filter: &AuditFilter, last: Option<&str>, most: usize) -> Result<Vec<(String, String)>> {
        let id_at = |at: Timestamp| first_id_at(BATCH_PREFIX, at);
        let ends = [last.map(str::to_owned), filter.until.map(|until| id_at(until.plus(SETTLING)))];
        let mut end = ends.into_iter().flatten().min().unwrap_or_else(|| id_at(Timestamp::from_millis(i64::MAX)));
        let mut stretches = vec![(self.record().await?.counted_to, end.clone())];
        let last_hour = made_at(&end).map_or(i64::MAX, |at| at.plus(SETTLING).as_millis() / HOUR_MS);
        // The hours at either end may turn out to hold nothing that is wanted.
        for hour in self.hours_with(filter, last_hour, most + 3).await? {
            end = stretches.last().map_or(end.clone(), |(from, _)| from.clone().min(end));
            let start = Timestamp::from_millis(hour * HOUR_MS);
            stretches.push((
                id_at(start.minus(SETTLING)),
                end.clone().min(id_at(Timestamp::from_millis((hour + 1) * HOUR_MS).plus(SETTLING))),
            ));
        }
        Ok(stretches)
    }

    /// Walks back along a conversation's calls.
    async fn follow(
        &self,
        conversation: &ConversationId,
        filter: &AuditFilter,
        after: Option<&str>,
        wanted: usize,
    ) -> Result<Vec<AuditedCall>> {
        let mut next = match after {
            Some(after) => Some(after.to_owned()),
            None => self.find::<Conversation>(conversation).await?.and_then(|found| found.last_call_id),
        };
        let (mut calls, mut batch) = (Vec::new(), None::<AuditBatch>);
        while let Some(id) = next.take().filter(|_| calls.len() < wanted) {
            let (batch_id, place) = split_id(&id)?;
            if batch.as_ref().is_none_or(|batch| batch.id != batch_id) {
                batch = self.find(&batch_id.to_owned()).await?;
            }
            let Some((batch, line)) = batch.as_ref().and_then(|b| Some((b, b.records.lines().nth(place)?))) else {
                break;
            };
            let (call, previous) = read_call(batch, place, line)?;
            next = previous.filter(|_| call.conversation_id == *conversation);
            if after != Some(&id) && filter.admits(&call) {
                calls.push(call);
            }
        }
        Ok(calls)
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

impl AuditFilter {
    fn admits(&self, call: &AuditedCall) -> bool {
        self.agent_id.as_ref().is_none_or(|id| *id == call.agent_id)
            && (self.question_id.is_none() || self.question_id == call.question_id)
            && self.outcome.as_ref().is_none_or(|outcome| *outcome == call.outcome)
            && self.since.is_none_or(|since| call.at >= since)
            && self.until.is_none_or(|until| call.at < until)
    }
}

pub(crate) fn call_id(batch_id: &str, place: usize) -> String {
    format!("{batch_id}_{place}")
}

fn split_id(id: &str) -> Result<(&str, usize)> {
    id.rsplit_once('_')
        .and_then(|(batch, place)| Some((batch, place.parse().ok()?)))
        .ok_or_else(|| Problem::invalid("`cursor` must be the `next_cursor` of an earlier page."))
}

/// The call, and the id of the one before it in its conversation.
fn read_call(batch: &AuditBatch, place: usize, line: &str) -> Result<(AuditedCall, Option<String>)> {
    let line: Line<'_, CallRecord> = serde_json::from_str(line).map_err(|_| unavailable())?;
    let call = AuditedCall {
        id: call_id(&batch.id, place),
        at: batch.at,
        agent_id: batch.agent_id.clone(),
        key_id: line.key.to_owned().into(),
        conversation_id: line.conversation.to_owned().into(),
        question_id: batch.question_id.clone(),
        question: line.call.question,
        revision: line.call.revision,
        arguments: line.call.arguments,
        row_count: line.rows,
        duration_ms: line.call.duration_ms,
        outcome: batch.outcome.clone(),
        request_id: line.call.request_id,
    };
    Ok((call, line.previous.map(str::to_owned)))
}
