//! The one call path. Every interface ends here, and every call that enters leaves an audit record.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use askgate_domain::scrub::KnownValue;
use askgate_domain::{Arguments, Budgets, Code, Problem, Result, read_arguments};
use askgate_runner::{Rows, RunError};
use askgate_store::{CallRecord, Entry, Verdict};
use serde_json::Value;

use crate::access::{Access, Approved};
use crate::session::{budget_exhausted, unauthenticated};
use crate::{Answer, Gateway, Session, Tenant, audited_arguments};

/// How often a call is held back for a newer access version. After that its snapshot is still newer than the call
/// itself, which is all that revocation needs, and a stream of changes cannot starve it.
const VERSION_CHECKS: u32 = 2;

pub struct Asked<'a> {
    pub name: &'a str,
    /// An error when the request could not be read, which is audited like any other refusal.
    pub arguments: Result<Value>,
    pub request_id: &'a str,
}

impl Gateway {
    pub async fn ask(&self, session: &Session, asked: Asked<'_>) -> Result<Answer> {
        let started = Instant::now();
        let tenant = self.tenant(&session.source.workspace_id);
        let mut call = Call {
            gateway: self,
            access: tenant.access_at_least(0).await?,
            tenant,
            session,
            name: asked.name,
            arguments: asked.arguments.and_then(read_arguments),
            request_id: asked.request_id,
            started,
            admitted: false,
            charge: None,
            ran: None,
            known_masked: Vec::new(),
            submitted: false,
        };
        let mut checks_left = VERSION_CHECKS;
        loop {
            let failure = call.attempt().await.err();
            let entry = call.entry(failure.as_ref().map(|problem| problem.code), checks_left > 0);
            call.submitted = true;
            match self.commit.submit(entry).await? {
                Verdict::Recorded { call_count, row_count } => {
                    session.note_counts(call_count, row_count);
                    return failure.map_or_else(|| call.answer(), Err);
                }
                Verdict::Closed => return Err(unauthenticated()),
                Verdict::OverBudget => return Err(budget_exhausted()),
                Verdict::Stale { access_version } => {
                    call.submitted = false;
                    call.access = call.tenant.access_at_least(access_version).await?;
                    checks_left -= 1;
                }
            }
        }
    }
}

struct Call<'a> {
    gateway: &'a Gateway,
    tenant: Arc<Tenant>,
    access: Arc<Access>,
    session: &'a Session,
    name: &'a str,
    arguments: Result<Arguments>,
    request_id: &'a str,
    started: Instant,
    admitted: bool,
    /// Set once the call reaches the database.
    charge: Option<Budgets>,
    /// Kept, so that authorising again does not run an unchanged question twice.
    ran: Option<(Arc<Approved>, Result<Rows>)>,
    known_masked: Vec<KnownValue>,
    submitted: bool,
}

impl Call<'_> {
    /// Authorises from the snapshot in hand, and runs the question.
    async fn attempt(&mut self) -> Result<()> {
        let access = self.access.clone();
        let earlier = self.ran.take();
        self.charge = None;

        let agent = access.agent_behind(&self.session.source)?;
        if agent.has_masks {
            self.known_masked = Box::pin(self.tenant.store.masked_values(&self.session.source.conversation_id)).await?;
        }
        if !agent.record.databases_enabled {
            return Err(Code::DatabasesOff.because("Look-ups are switched off for this agent. Offer other help."));
        }
        self.admitted = self.admitted || agent.rate.check().is_ok();
        if !self.admitted {
            return Err(Code::RateLimited.because("There are too many look-ups right now. Try again in a second."));
        }
        let question = access
            .approved(self.name)
            .filter(|question| agent.is_offered(question))
            .ok_or_else(|| Code::NotFound.because("There is no such question. Use one of those in the catalogue."))?;
        let rows_left = self.session.rows_left(&agent.record.budgets)?;
        let runnable = question.runnable().map_err(|_| RunError::Failed.for_model())?;
        let values = runnable.signature.bind(self.arguments.as_ref().map_err(Clone::clone)?, &self.session.caller)?;

        self.charge = Some(*agent.record.budgets);
        let rows = match earlier {
            Some((ran, rows)) if Arc::ptr_eq(&ran, question) => rows,
            _ => runnable
                .run(question.lease.database(), &values, rows_left)
                .await
                .map_err(|error| self.report(question, &error)),
        };
        let outcome = rows.as_ref().map(drop).map_err(Clone::clone);
        self.ran = Some((question.clone(), rows));
        outcome
    }

    /// The model gets a plain sentence; the operator's log and a resync get the cause.
    fn report(&self, question: &Approved, error: &RunError) -> Problem {
        let (question_id, connection) = (&question.revision.question_id, question.connection_id.clone());
        tracing::debug!(%question_id, cause = %error.for_admin(), "a call failed");
        if matches!(error, RunError::SchemaChanged | RunError::RowsHidden(_)) {
            let tenant = self.tenant.clone();
            self.gateway.services.background.spawn(async move { tenant.store.suggest_sync(&connection).await });
        }
        error.for_model()
    }

    fn rows(&self) -> Option<&Rows> {
        self.ran.as_ref().and_then(|(_, rows)| rows.as_ref().ok())
    }

    fn answer(&self) -> Result<Answer> {
        self.rows().map(Answer::new).ok_or_else(|| RunError::Failed.for_model())
    }

    fn entry(&self, failure: Option<Code>, check_version: bool) -> Entry {
        let rows = self.rows().filter(|_| failure.is_none());
        let masked = self.newly_masked(rows);
        let widened;
        let scrubber = if masked.is_empty() && self.known_masked.is_empty() {
            &self.access.scrubber
        } else {
            widened = self.access.scrubber.with(self.known_masked.iter().chain(&masked).cloned());
            &widened
        };
        let question = self.access.approved(self.name);
        let runnable = question.and_then(|question| question.runnable().ok());
        let arguments = self.arguments.as_ref().ok().map(|arguments| audited_arguments(arguments, runnable, scrubber));
        let question_id = self.access.question_ids.get(self.name).cloned();
        Entry {
            source: self.session.source.clone(),
            access_version: check_version.then_some(self.access.version),
            charge: self.charge,
            failure,
            record: CallRecord {
                question: match question_id {
                    Some(_) => self.name.to_owned(),
                    None => scrubber.text(self.name).chars().take(128).collect(),
                },
                revision: question.map(|question| question.revision.number),
                arguments: serde_json::value::to_raw_value(&arguments).unwrap_or_default(),
                row_count: rows.map_or(0, |rows| rows.count),
                duration_ms: self.started.elapsed().as_micros().div_ceil(1000) as u32,
                request_id: scrubber.text(self.request_id).into_owned(),
            },
            question_id,
            masked,
        }
    }

    fn newly_masked(&self, rows: Option<&Rows>) -> Vec<KnownValue> {
        let values = rows.iter().flat_map(|rows| &rows.masked_values);
        let mut new: BTreeSet<_> =
            values.filter_map(|value| KnownValue::masked(self.access.scrubber.key(), value)).collect();
        for known in &self.known_masked {
            new.remove(known);
        }
        new.into_iter().collect()
    }
}

/// The client left, and took the request's future with it.
impl Drop for Call<'_> {
    fn drop(&mut self) {
        if !self.submitted {
            drop(self.gateway.commit.submit(self.entry(Some(Code::Cancelled), false)));
        }
    }
}
