//! The one transaction behind every call, shared by all the calls that are waiting.
//!
//! It checks that the call was authorised from the current access version and that its conversation is open, debits
//! the budgets and appends the audit record. Rows leave only after it has reached the disk.

use std::collections::HashMap;
use std::sync::Arc;

use askgate_domain::scrub::KnownValue;
use askgate_domain::{
    AgentId, Budgets, Code, ConversationId, KeyId, QuestionId, Result, Timestamp, WorkspaceId, new_id,
};
use sea_orm::sea_query::{CaseStatement, Expr};
use sea_orm::{ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};
use tokio::sync::{mpsc, oneshot};

use crate::entities::{AuditBatch, MaskedValues, audit_batches, conversations, masked_values};
use crate::error::{OrProblem, unavailable};
use crate::open::PATIENCE;
use crate::{CallRecord, Json, Standing, Store};

const MAX_BATCH: usize = 512;
const MAX_WAITING: usize = 16_384;

/// The conversation that a call belongs to.
#[derive(Debug)]
pub struct CallSource {
    pub workspace_id: WorkspaceId,
    pub conversation_id: ConversationId,
    pub agent_id: AgentId,
    pub key_id: KeyId,
}

pub struct Entry {
    pub source: Arc<CallSource>,
    /// The version that authorised the call; `None` when it was read after the call began, and so needs no check.
    pub access_version: Option<i64>,
    /// The budgets to debit, for a call that reached the database.
    pub charge: Option<Budgets>,
    pub question_id: Option<QuestionId>,
    pub failure: Option<Code>,
    pub record: CallRecord,
    /// Masked values that this conversation had not read before.
    pub masked: Vec<KnownValue>,
}

#[derive(Debug)]
pub enum Verdict {
    /// The call stands as it was entered. The counts are the conversation's new totals.
    Recorded { call_count: i64, row_count: i64 },
    /// Nothing was recorded: authorise again, from this version or a later one.
    Stale { access_version: i64 },
    /// Recorded as refused: the conversation has ended or expired.
    Closed,
    /// Recorded as refused.
    OverBudget,
}

type Waiting = (Entry, oneshot::Sender<Verdict>);

#[derive(Clone)]
pub struct GroupCommit(mpsc::Sender<Waiting>);

impl GroupCommit {
    /// Starts the committing task on the current runtime.
    pub fn start(store: Store) -> Self {
        let (sender, mut receiver) = mpsc::channel::<Waiting>(MAX_WAITING);
        tokio::spawn(async move {
            let mut waiting = Vec::new();
            while receiver.recv_many(&mut waiting, MAX_BATCH).await > 0 {
                let (entries, replies): (Vec<_>, Vec<_>) = waiting.drain(..).unzip();
                // On failure the replies are dropped, which refuses every call in the batch.
                if let Ok(Ok(verdicts)) = tokio::time::timeout(PATIENCE * 2, commit(&store, entries)).await {
                    for (reply, verdict) in replies.into_iter().zip(verdicts) {
                        let _ = reply.send(verdict);
                    }
                }
            }
        });
        Self(sender)
    }

    /// The entry is queued at once, and is committed even if the future is dropped.
    pub fn submit(&self, entry: Entry) -> impl Future<Output = Result<Verdict>> + use<> {
        let (reply, verdict) = oneshot::channel();
        // A full queue drops `reply` too.
        let _ = self.0.try_send((entry, reply));
        async { verdict.await.map_err(|_| unavailable()) }
    }
}

async fn commit(store: &Store, entries: Vec<Entry>) -> Result<Vec<Verdict>> {
    let transaction = store.begin_writing().await?;
    let mut standings = lock_standings(&transaction, &entries).await?;
    let mut appended = Appended::default();
    let verdicts = entries
        .into_iter()
        .map(|mut entry| {
            let verdict = judge(&entry, standings.get_mut(&entry.source.conversation_id));
            match verdict {
                Verdict::Stale { .. } => return verdict,
                Verdict::Closed => entry.refuse(Code::Unauthenticated),
                Verdict::OverBudget => entry.refuse(Code::BudgetExhausted),
                Verdict::Recorded { .. } => {}
            }
            appended.add(entry);
            verdict
        })
        .collect();
    save_counts(&transaction, &standings).await?;
    appended.save(&transaction).await?;
    transaction.commit().await.or_problem()?;
    Ok(verdicts)
}

impl Entry {
    fn refuse(&mut self, code: Code) {
        self.failure = Some(code);
        self.record.row_count = 0;
        self.masked.clear();
    }
}

fn judge(entry: &Entry, standing: Option<&mut Standing>) -> Verdict {
    let Some(standing) = standing.filter(|standing| standing.is_open()) else { return Verdict::Closed };
    if entry.access_version.is_some_and(|version| version < standing.access_version) {
        return Verdict::Stale { access_version: standing.access_version };
    }
    if let Some(budgets) = entry.charge {
        let row_count = standing.row_count + i64::from(entry.record.row_count);
        if standing.call_count >= budgets.calls_per_conversation || row_count > budgets.rows_per_conversation {
            return Verdict::OverBudget;
        }
        standing.call_count += 1;
        standing.row_count = row_count;
    }
    Verdict::Recorded { call_count: standing.call_count, row_count: standing.row_count }
}

async fn lock_standings(db: &DatabaseTransaction, entries: &[Entry]) -> Result<HashMap<ConversationId, Standing>> {
    let mut ids: Vec<_> = entries.iter().map(|entry| &entry.source.conversation_id).collect();
    ids.sort_unstable();
    ids.dedup();
    // Every node locks in the same order, so none deadlocks with another.
    let select = conversations::Entity::find()
        .filter(conversations::Column::Id.is_in(ids.into_iter().cloned()))
        .order_by_asc(conversations::Column::Id)
        .lock_exclusive();
    let standings = Standing::select(select).into_model::<Standing>().all(db).await.or_problem()?;
    Ok(standings.into_iter().map(|standing| (standing.id.clone(), standing)).collect())
}

async fn save_counts(db: &DatabaseTransaction, standings: &HashMap<ConversationId, Standing>) -> Result<()> {
    if standings.is_empty() {
        return Ok(());
    }
    let id = conversations::Column::Id;
    let each = |count: fn(&Standing) -> i64| -> Expr {
        standings.values().fold(CaseStatement::new(), |case, one| case.case(id.eq(one.id.clone()), count(one))).into()
    };
    conversations::Entity::update_many()
        .col_expr(conversations::Column::CallCount, each(|standing| standing.call_count))
        .col_expr(conversations::Column::RowCount, each(|standing| standing.row_count))
        .filter(id.is_in(standings.keys().cloned()))
        .exec(db)
        .await
        .or_problem()?;
    Ok(())
}

#[derive(Default)]
struct Appended {
    batches: Vec<AuditBatch>,
    masked: Vec<MaskedValues>,
}

impl Appended {
    fn add(&mut self, Entry { source, question_id, failure, record, masked, .. }: Entry) {
        if !masked.is_empty() {
            self.masked.push(MaskedValues {
                conversation_id: source.conversation_id.clone(),
                id: new_id("msk"),
                workspace_id: source.workspace_id.clone(),
                digests: Json(masked),
            });
        }
        let outcome = failure.map_or("ok", Code::as_str);
        let line = serde_json::to_string(&record).expect("a call record has only text keys");
        // Only the conversation's latest batch is joined, which keeps its calls in order.
        let latest = self.batches.iter_mut().rfind(|batch| batch.conversation_id == source.conversation_id);
        match latest.filter(|batch| batch.question_id == question_id && batch.outcome == outcome) {
            Some(batch) => {
                batch.call_count += 1;
                batch.records.extend(["\n", &line]);
            }
            None => self.batches.push(AuditBatch {
                workspace_id: source.workspace_id.clone(),
                id: new_id("call"),
                at: Timestamp::now(),
                agent_id: source.agent_id.clone(),
                key_id: source.key_id.clone(),
                conversation_id: source.conversation_id.clone(),
                question_id,
                outcome: outcome.to_owned(),
                call_count: 1,
                records: line,
            }),
        }
    }

    async fn save(self, db: &DatabaseTransaction) -> Result<()> {
        let batches = self.batches.into_iter().map(IntoActiveModel::into_active_model);
        audit_batches::Entity::insert_many(batches).exec_without_returning(db).await.or_problem()?;
        let masked = self.masked.into_iter().map(IntoActiveModel::into_active_model);
        masked_values::Entity::insert_many(masked).exec_without_returning(db).await.or_problem()?;
        Ok(())
    }
}
