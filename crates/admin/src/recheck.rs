//! Checking that approved questions still work on a database as it is now.

use std::collections::HashMap;

use askgate_calls::{Tenant, Vault};
use askgate_domain::{Code, ConnectionId, Engine, QuestionId, Result};
use askgate_runner::Database;
use askgate_store::{Change, Question, Revision};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use crate::Admin;
use crate::prepare::check;

/// Leaves most of the pool to calls.
const AT_ONCE: usize = 4;

/// For each revision that was checked, why it must be suspended, if it must.
pub(crate) struct Recheck(HashMap<(QuestionId, i32), Option<String>>);

impl Recheck {
    pub async fn run(tenant: &Tenant, connection: &ConnectionId, engine: Engine, database: &Database) -> Result<Self> {
        let vault = tenant.vault().await?;
        let approved = tenant.store.approved_questions(Some(connection)).await?;
        let findings = stream::iter(approved).map(|(question, revision)| async move {
            let fault = find_fault(vault, engine, database, &revision).await?;
            Ok(((question.id, revision.number), fault))
        });
        findings.buffer_unordered(AT_ONCE).try_collect().await.map(Self)
    }

    /// `None` when the question's approved revision is not the one that was checked.
    pub fn finding(&self, question: &Question) -> Option<Option<String>> {
        self.0.get(&(question.id.clone(), question.approved_revision?)).cloned()
    }

    /// How many were checked, and how many of them work.
    pub fn tally(&self) -> (usize, usize) {
        (self.0.len(), self.0.values().filter(|fault| fault.is_none()).count())
    }
}

/// A database that cannot be reached is an error, not a fault of the question.
pub(crate) async fn find_fault(
    vault: &Vault,
    engine: Engine,
    database: &Database,
    revision: &Revision,
) -> Result<Option<String>> {
    let definition = &revision.definition;
    let query = vault.open_query(revision)?;
    let described = async {
        database.describe(&check(engine, &query, &definition.parameters).await?, &definition.parameters).await
    };
    match described.await {
        Ok(columns) => {
            let gone = definition.columns.iter().find(|pinned| columns.iter().all(|column| column.name != pinned.name));
            Ok(gone.map(|gone| format!("The query no longer returns the column `{}`.", gone.name)))
        }
        Err(problem) if problem.code == Code::QueryRefused => Ok(Some(problem.detail.into_owned())),
        Err(problem) => Err(problem),
    }
}

impl Admin {
    /// Suspends a question, or lets one answer again whose fault has gone.
    pub(crate) async fn set_suspension(
        &self,
        change: &Change,
        question: Question,
        suspension: Option<String>,
    ) -> Result<()> {
        if question.suspension == suspension {
            return Ok(());
        }
        let action = if suspension.is_some() { "question.suspended" } else { "question.resumed" };
        self.log(change, action, question.id.as_str(), json!({ "name": question.name, "reason": suspension })).await?;
        change.update(Question { suspension, ..question }).await
    }
}
