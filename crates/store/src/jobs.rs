//! The durable queue of schema syncs, one job at most per connection, shared by all nodes.

use std::time::Duration;

use askgate_domain::{ConnectionId, Result, Timestamp, new_id};
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use crate::entities::jobs::{Column, Entity};
use crate::entities::receipts;
use crate::error::OrProblem;
use crate::{Change, Job, Store, Workspace};

impl Workspace {
    fn job(&self, connection: &ConnectionId) -> crate::entities::jobs::ActiveModel {
        let (connection_id, workspace_id) = (connection.clone(), self.id.clone());
        Job { connection_id, workspace_id, ticket: new_id("job"), run_at: Timestamp::now(), failures: 0 }
            .into_active_model()
    }

    /// Asks for a sync unless one is already waiting or running.
    pub async fn suggest_sync(&self, connection: &ConnectionId) -> Result<()> {
        let insert = Entity::insert(self.job(connection)).on_conflict_do_nothing();
        insert.exec_without_returning(&self.store.0.writer).await.or_problem()?;
        self.store.wake_job_runner();
        Ok(())
    }
}

impl Change {
    /// Asks for a sync now. One already running may have read too early, so it is overtaken.
    pub async fn request_sync(&self, connection: &ConnectionId) -> Result<()> {
        let overtake = OnConflict::column(Column::ConnectionId)
            .update_columns([Column::Ticket, Column::RunAt, Column::Failures])
            .to_owned();
        let insert = Entity::insert(self.job(connection)).on_conflict(overtake);
        insert.exec_without_returning(&self.db()).await.or_problem()?;
        Ok(())
    }

    /// Sets when the job next runs, or ends it. False if the job has been overtaken or its connection deleted.
    pub async fn settle_job(&self, job: &Job, retry_at: Option<Timestamp>) -> Result<bool> {
        let Some(run_at) = retry_at else {
            let delete = Entity::delete_many()
                .filter(Column::ConnectionId.eq(job.connection_id.clone()))
                .filter(Column::Ticket.eq(&job.ticket));
            return Ok(delete.exec(&self.db()).await.or_problem()?.rows_affected == 1);
        };
        replace(&self.db(), job, Job { run_at, failures: job.failures + 1, ticket: new_id("job"), ..job.clone() }).await
    }
}

impl Store {
    /// Claims a due job. It falls due again after `hold`, unless [`Store::hold_job`] extends that.
    pub async fn claim_job(&self, hold: Duration) -> Result<Option<Job>> {
        let due = Entity::find().filter(Column::RunAt.lte(Timestamp::now())).order_by_asc(Column::RunAt).limit(8);
        for job in due.all(&self.0.reader).await.or_problem()? {
            let claimed = Job { ticket: new_id("job"), run_at: Timestamp::now().plus(hold), ..job.clone() };
            if replace(&self.0.writer, &job, claimed.clone()).await? {
                return Ok(Some(claimed));
            }
        }
        Ok(None)
    }

    /// False once the job is no longer this worker's.
    pub async fn hold_job(&self, job: &Job, hold: Duration) -> Result<bool> {
        replace(&self.0.writer, job, Job { run_at: Timestamp::now().plus(hold), ..job.clone() }).await
    }

    pub fn wake_job_runner(&self) {
        self.0.job_posted.notify_one();
    }

    /// Completes when this node posts a job. Those of other nodes are found by polling.
    pub async fn job_posted(&self) {
        self.0.job_posted.notified().await;
    }

    pub async fn forget_receipts(&self, before: Timestamp) -> Result<()> {
        let delete = receipts::Entity::delete_many().filter(receipts::Column::CreatedAt.lt(before));
        delete.exec(&self.0.writer).await.or_problem()?;
        Ok(())
    }
}

async fn replace(db: &impl ConnectionTrait, old: &Job, new: Job) -> Result<bool> {
    let update = Entity::update_many()
        .set(new.into_active_model().reset_all())
        .filter(Column::ConnectionId.eq(old.connection_id.clone()))
        .filter(Column::Ticket.eq(&old.ticket));
    Ok(update.exec(db).await.or_problem()?.rows_affected == 1)
}
