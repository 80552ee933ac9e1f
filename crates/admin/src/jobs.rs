//! Runs the store's jobs. A job whose node dies falls due again, and any node takes it.

use std::sync::Arc;
use std::time::Duration;

use askgate_calls::Gateway;
use askgate_store::{Job, Store};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::actor::SYSTEM;
use crate::housekeeping::keep_house;
use crate::{Admin, AdminSettings};

/// A claim lapses this long after its worker was last heard from.
const HOLD: Duration = Duration::from_secs(9);
const POLL: Duration = Duration::from_secs(1);
/// Jobs mostly wait on tenants' databases, so this is high enough that dead ones do not hold up the rest.
const AT_ONCE: usize = 256;

/// Never returns. Store failures are logged where they happen, and tried again at the next poll.
pub async fn run_jobs(gateway: Arc<Gateway>, settings: Arc<AdminSettings>) {
    tokio::join!(claim_jobs(&gateway, &settings), keep_house(gateway.store()));
}

async fn claim_jobs(gateway: &Arc<Gateway>, settings: &Arc<AdminSettings>) {
    let slots = Arc::new(Semaphore::new(AT_ONCE));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        match gateway.store().claim_job(HOLD).await {
            Ok(Some(job)) => {
                let work = work(gateway.clone(), settings.clone(), job);
                tokio::spawn(async move {
                    work.await;
                    drop(slot);
                });
            }
            _ => drop(timeout(POLL, gateway.store().job_posted()).await),
        }
    }
}

async fn work(gateway: Arc<Gateway>, settings: Arc<AdminSettings>, job: Job) {
    let tenant = gateway.tenant(&job.workspace_id);
    let system = Admin {
        settings,
        gateway,
        tenant,
        actor_id: SYSTEM.to_owned(),
        author_id: SYSTEM.to_owned(),
        is_owner: false,
        request_id: None,
    };
    let reading = tokio::select! {
        reading = system.read_database(&job) => reading,
        () = hold(system.gateway.store(), &job) => return,
    };
    if let Err(problem) = &reading {
        tracing::warn!(connection_id = %job.connection_id, %problem, "a schema sync failed");
    }
    let _ = system.save_reading(&job, reading).await;
}

/// Keeps the claim alive, and ends when the job has been overtaken.
async fn hold(store: &Store, job: &Job) {
    loop {
        sleep(HOLD / 3).await;
        if store.hold_job(job, HOLD).await == Ok(false) {
            return;
        }
    }
}
