//! The schema sync job: probe, read the schema, and re-check the approved questions.

use std::time::Duration;

use askgate_domain::{Probe, Result, Schema, Timestamp};
use askgate_store::{Connection, ConnectionStatus, Job, Json, Snapshot};

use crate::Admin;
use crate::recheck::Recheck;

const FIRST_RETRY: Duration = Duration::from_secs(5);
const SLOWEST_RETRY: Duration = Duration::from_secs(900);

pub(crate) struct Reading {
    probe: Probe,
    schema: Schema,
    recheck: Recheck,
}

impl Admin {
    pub(crate) async fn read_database(&self, job: &Job) -> Result<Reading> {
        let connection = self.tenant.store.get::<Connection>(&job.connection_id).await?;
        let database = self.tenant.database(&connection).await?;
        Ok(Reading {
            probe: database.probe().await?,
            schema: database.introspect().await?,
            recheck: Recheck::run(&self.tenant, &connection.id, connection.location.engine, &database).await?,
        })
    }

    /// A failed reading leaves the questions answering, and is tried again.
    pub(crate) async fn save_reading(&self, job: &Job, reading: Result<Reading>) -> Result<()> {
        let delay = (FIRST_RETRY * 2u32.pow(job.failures.clamp(0, 10) as u32)).min(SLOWEST_RETRY);
        let change = self.tenant.store.change_access().await?;
        if !change.settle_job(job, reading.is_err().then(|| Timestamp::now().plus(delay))).await? {
            return Ok(());
        }
        let mut connection = change.get::<Connection>(&job.connection_id).await?;
        connection.last_sync_error = reading.as_ref().err().map(ToString::to_string);
        if let Ok(Reading { probe, schema, recheck }) = reading {
            for (question, _) in change.approved_questions(Some(&connection.id)).await? {
                if let Some(suspension) = recheck.finding(&question) {
                    self.set_suspension(&change, question, suspension).await?;
                }
            }
            connection.probe = Json(probe);
            connection.schema_fingerprint = Some(schema.fingerprint());
            connection.synced_at = Some(Timestamp::now());
            let (connection_id, workspace_id) = (connection.id.clone(), connection.workspace_id.clone());
            change.delete::<Snapshot>(&connection_id).await?;
            change.insert(Snapshot { connection_id, workspace_id, schema: Json(schema) }).await?;
        }
        connection.status =
            if connection.synced_at.is_some() { ConnectionStatus::Ready } else { ConnectionStatus::Failed };
        change.update(connection).await?;
        change.commit().await?;
        self.tenant.access_changed();
        Ok(())
    }
}
