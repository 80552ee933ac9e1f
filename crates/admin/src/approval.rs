//! Approval names one revision, and is the only thing that lets an agent ask a question.

use askgate_domain::{Code, QuestionId, Result, Review};
use askgate_store::Question;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::assess::Columns;
use crate::{Admin, QuestionView};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Approval {
    /// The revision that the approver has read. It must be the latest.
    pub revision: i32,
    /// Needed when the question has risks. The trail of changes records which were accepted.
    #[serde(default)]
    pub accept_risks: bool,
}

impl Admin {
    pub async fn approve(&self, id: &QuestionId, approval: Approval) -> Result<QuestionView> {
        let (store, vault) = (&self.tenant.store, self.tenant.vault().await?);
        let question = store.get::<Question>(id).await?;
        check_latest(&question, &approval)?;
        let mut revision = store.revision(id, approval.revision).await?;
        // The database may have changed since the approver's copy of the review was written.
        let assessor = self.assessor(&store.get(&question.connection_id).await?).await?;
        let review = assessor.assess(&vault.open_query(&revision)?, &mut revision.definition.0, Columns::Keep).await?;

        let change = store.change_access().await?;
        let mut question = change.get::<Question>(id).await?;
        check_latest(&question, &approval)?;
        if change.record().await?.settings.require_second_approver
            && change
                .authors_since(id, question.approved_revision.unwrap_or(0))
                .await?
                .iter()
                .any(|author| [&self.author_id, &self.actor_id].contains(&author))
        {
            return Err(
                Code::Forbidden.because("In this workspace, someone other than a question's author must approve it.")
            );
        }
        let shown = vault.open_review(id, &question.sealed_review)?;
        question.sealed_review = vault.seal_review(id, &review);
        if let Err(refusal) = check_consent(&shown, &review, &approval) {
            change.update(question).await?;
            change.commit().await?;
            return Err(refusal);
        }
        question.approved_revision = Some(approval.revision);
        question.sealed_approved_review = Some(question.sealed_review.clone());
        question.suspension = None;
        question.touch();
        change.update(question.clone()).await?;
        let accepted: Vec<_> = review.risks.iter().map(|risk| risk.code).collect();
        let details = json!({ "name": question.name, "revision": approval.revision, "accepted_risks": accepted });
        self.commit(change, "question.approved", id.as_str(), details).await?;
        QuestionView::open(vault, question, revision)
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
        change
            .update(Question { approved_revision: None, sealed_approved_review: None, suspension: None, ..question })
            .await
    }
}

fn check_consent(shown: &Review, present: &Review, approval: &Approval) -> Result<()> {
    if !present.risks.is_empty() && !approval.accept_risks {
        let risks: Vec<_> = present.risks.iter().map(|risk| risk.message.as_str()).collect();
        let detail = format!("{} Send `accept_risks` to approve it all the same.", risks.join(" "));
        return Err(Code::RisksNotAccepted.because(detail));
    }
    if !present.exposure.is_subset(&shown.exposure) {
        return Err(Code::StaleRevision.because(
            "The database has changed what this question exposes. Read its explanation and risks again, then approve.",
        ));
    }
    Ok(())
}

fn check_latest(question: &Question, approval: &Approval) -> Result<()> {
    if question.revision == approval.revision {
        return Ok(());
    }
    let latest = question.revision;
    Err(Code::StaleRevision.because(format!("The latest revision is {latest}. Read it, and approve that one.")))
}
