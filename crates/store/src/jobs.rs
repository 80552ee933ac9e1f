//! The durable queue of schema syncs, one job for each connection, shared by all nodes.

use std::time::Duration;

use askgate_domain::{ConnectionId, Result, Timestamp, new_id};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use crate::entities::jobs::{Column, Entity};
use crate::entities::receipts;
use crate::error::OrProblem;
use crate::{Change, Job, Store, Workspace};

impl Workspace {
    /// Brings a scheduled sync forward. One that is running, or waiting to be retried, is left alone.
    pub async fn suggest_sync(&self, connection: &ConnectionId) -> Result<()> {
        if let Some(job) = self.find::<Job>(connection).await?.filter(|job| job.resting) {
            replace(&self.store.0.writer, &job, Job { run_at: Timestamp::now(), resting: false, ..job.clone() })
                .await?;
            self.store.wake_job_runner();
        }
        Ok(())
    }
}

impl Change {
    /// Asks for a sync now. One already running may have read too early, so it is overtaken.
    pub async fn request_sync(&self, connection: &ConnectionId) -> Result<()> {
        let (connection_id, workspace_id) = (connection.clone(), self.id.clone());
        self.delete::<Job>(connection).await?;
        let (ticket, run_at) = (new_id("job"), Timestamp::now());
        self.insert(Job { connection_id, workspace_id, ticket, run_at, failures: 0, resting: false }).await
    }

    /// Sets when the job next runs. False if it has been overtaken, or its connection deleted.
    pub async fn settle_job(&self, job: &Job, succeeded: bool, run_at: Timestamp) -> Result<bool> {
        let failures = if succeeded { 0 } else { job.failures + 1 };
        replace(&self.db(), job, Job { run_at, failures, resting: succeeded, ticket: new_id("job"), ..job.clone() })
            .await
    }
}

impl Store {
    /// Claims a due job. It falls due again after `hold`, unless [`Store::hold_job`] extends that.
    pub async fn claim_job(&self, hold: Duration) -> Result<Option<Job>> {
        let due = Entity::find().filter(Column::RunAt.lte(Timestamp::now())).order_by_asc(Column::RunAt).limit(8);
        for job in due.all(&self.0.reader).await.or_problem()? {
            let claimed =
                Job { ticket: new_id("job"), run_at: Timestamp::now().plus(hold), resting: false, ..job.clone() };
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
