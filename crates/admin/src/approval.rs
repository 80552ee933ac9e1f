//! Approval names one revision, and is the only thing that lets an agent ask a question.

use askgate_domain::{Code, QuestionId, Result};
use askgate_store::{Connection, Question};
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::recheck::find_fault;
use crate::{Admin, QuestionView};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// The revision that the approver has read. It must be the latest.
    pub revision: i32,
    #[serde(default)]
    pub accept_risks: bool,
}

impl Admin {
    pub async fn approve(&self, id: &QuestionId, approval: Approval) -> Result<QuestionView> {
        let store = &self.tenant.store;
        let question = store.get::<Question>(id).await?;
        check_latest(&question, &approval)?;
        let revision = store.revision(id, approval.revision).await?;
        // The database may have changed since the revision was written.
        let connection = store.get::<Connection>(&question.connection_id).await?;
        let (vault, database) = (self.tenant.vault().await?, self.tenant.database(&connection).await?);
        if let Some(fault) = find_fault(vault, connection.location.engine, &database, &revision).await? {
            return Err(Code::QueryRefused.because(fault));
        }

        let change = store.change_access().await?;
        let question =
            Question { approved_revision: Some(approval.revision), suspension: None, ..change.get(id).await? };
        check_latest(&question, &approval)?;
        change.update(question.clone()).await?;
        let details =
            json!({ "name": question.name, "revision": approval.revision, "accept_risks": approval.accept_risks });
        self.commit(change, "question.approved", id.as_str(), details).await?;
        Ok(QuestionView::new(question, revision))
    }

    pub async fn unapprove(&self, id: &QuestionId) -> Result<QuestionView> {
        let change = self.tenant.store.change_access().await?;
        self.withdraw_approval(&change, change.get(id).await?).await?;
        change.commit().await?;
        self.tenant.access_changed();
        self.question(id).await
    }

    pub(crate) async fn withdraw_approval(&self, change: &askgate_store::Change, question: Question) -> Result<()> {
        let details = json!({ "name": question.name, "revision": question.approved_revision });
        self.log(change, "question.unapproved", question.id.as_str(), details).await?;
        change.update(Question { approved_revision: None, suspension: None, ..question }).await
    }
}

fn check_latest(question: &Question, approval: &Approval) -> Result<()> {
    if question.revision == approval.revision {
        return Ok(());
    }
    let latest = question.revision;
    Err(Code::StaleRevision.because(format!("The latest revision is {latest}. Read it, and approve that one.")))
}
