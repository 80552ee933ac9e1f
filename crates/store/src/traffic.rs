//! Hourly counts of calls. They are added up off the call path, and the batches since then are counted when read.

use std::time::Duration;

use askgate_domain::{AgentId, Result, Timestamp, first_id_at};
use sea_orm::sea_query::{Expr, ExprTrait, Func, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::audit::BATCH_PREFIX;
use crate::entities::traffic::{Column, Entity};
use crate::entities::{AuditBatch, audit_batches, workspaces};
use crate::error::OrProblem;
use crate::workspace::Matching;
use crate::{AuditFilter, Traffic, Workspace};

pub const HOUR_MS: i64 = 3_600_000;
/// A batch's id is made before it is committed, perhaps on a node whose clock differs.
pub(crate) const SETTLING: Duration = Duration::from_secs(30);

impl Workspace {
    /// From the hour that holds `since`. One hour, agent, question and outcome may have two rows.
    pub async fn traffic(&self, since: Timestamp) -> Result<Vec<Traffic>> {
        let store = self.consistent().await?;
        let first_hour = since.as_millis() / HOUR_MS;
        let mut traffic =
            store.select::<Traffic>().filter(Column::Hour.gte(first_hour)).all(&store.db()).await.or_problem()?;
        let recent = store.count_batches(&store.record().await?.counted_to, None).await?;
        traffic.extend(recent.into_iter().filter(|row| row.hour >= first_hour));
        Ok(traffic)
    }

    /// Adds the batches that have settled to the hourly counts, unless another node is first.
    pub async fn count_traffic(&self, counted_to: &str) -> Result<()> {
        let settled = first_id_at(BATCH_PREFIX, Timestamp::now().minus(SETTLING));
        let rows = self.count_batches(counted_to, Some(&settled)).await?;
        if rows.is_empty() {
            return Ok(());
        }
        let change = self.write().await?;
        let advance = workspaces::Entity::update_many()
            .col_expr(workspaces::Column::CountedTo, Expr::value(settled))
            .filter(workspaces::Column::Id.eq(self.id.clone()))
            .filter(workspaces::Column::CountedTo.eq(counted_to));
        if advance.exec(&change.db()).await.or_problem()?.rows_affected == 0 {
            return Ok(());
        }
        let plus_new = |column: Column| column.into_expr().add(Expr::col(("excluded", column)));
        let add = OnConflict::columns([
            Column::WorkspaceId,
            Column::Hour,
            Column::AgentId,
            Column::QuestionId,
            Column::Outcome,
        ])
        .value(Column::Calls, plus_new(Column::Calls))
        .value(Column::TotalMs, plus_new(Column::TotalMs))
        .to_owned();
        for rows in rows.chunks(500) {
            let insert = Entity::insert_many(rows.iter().cloned().map(IntoActiveModel::into_active_model));
            insert.on_conflict(add.clone()).exec_without_returning(&change.db()).await.or_problem()?;
        }
        change.commit().await
    }

    /// The counted hours up to `last_hour` that hold calls which the filter admits, newest first.
    pub(crate) async fn hours_with(&self, filter: &AuditFilter, last_hour: i64, most: usize) -> Result<Vec<i64>> {
        let select = self
            .select::<Traffic>()
            .matching(Column::AgentId, &filter.agent_id)
            .matching(Column::QuestionId, &filter.question_id)
            .matching(Column::Outcome, &filter.outcome)
            .filter(Column::Hour.lte(last_hour))
            .apply_if(filter.since, |select, since| select.filter(Column::Hour.gte(since.as_millis() / HOUR_MS)));
        let hours = select.select_only().column(Column::Hour).distinct().order_by_desc(Column::Hour).limit(most as u64);
        hours.into_tuple().all(&self.db()).await.or_problem()
    }

    async fn count_batches(&self, from: &str, to: Option<&str>) -> Result<Vec<Traffic>> {
        use audit_batches::Column::{AgentId as Agent, CallCount, Id, Outcome, QuestionId, TotalMs};
        let hour = || Expr::cust(format!("at / {HOUR_MS}"));
        let sum = |column: audit_batches::Column| Expr::from(Func::cast_as(column.sum(), "bigint"));
        let select = self
            .select::<AuditBatch>()
            .filter(Id.gte(from))
            .apply_if(to, |select, to| select.filter(Id.lt(to)))
            .select_only()
            .expr(hour())
            .columns([Agent, QuestionId, Outcome])
            .exprs([sum(CallCount), sum(TotalMs)])
            .group_by(hour())
            .group_by(Agent)
            .group_by(QuestionId)
            .group_by(Outcome);
        let rows = select
            .into_tuple::<(i64, AgentId, Option<String>, String, i64, i64)>()
            .all(&self.db())
            .await
            .or_problem()?;
        let rows = rows.into_iter().map(|(hour, agent_id, question_id, outcome, calls, total_ms)| {
            let (workspace_id, question_id) = (self.id.clone(), question_id.unwrap_or_default());
            Traffic { workspace_id, hour, agent_id, question_id, outcome, calls, total_ms }
        });
        Ok(rows.collect())
    }
}
