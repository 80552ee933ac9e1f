//! Creating, reading, editing and deleting questions. Every edit is a new, immutable revision.

use askgate_calls::{Attempt, Repeatable};
use askgate_domain::{
    Code, ConnectionId, Definition, Limits, Masks, Parameter, Problem, QuestionId, Result, Secret, Timestamp,
    check_portable_name,
};
use askgate_store::{Connection, Json, Page, PageRequest, Question, Revision};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::Admin;
use crate::patch::{Edited, clearable, unless_blank};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewQuestion {
    /// The tool name that a model sees, unique in the workspace.
    #[schema(pattern = "^[a-z][a-z0-9_]{0,63}$")]
    pub name: String,
    pub title: String,
    /// One read statement, with each parameter written `:name`. It is sealed, and never shown again.
    pub query: Secret,
    pub parameters: Option<Vec<Parameter>>,
    #[schema(minimum = 1, maximum = 10_000, default = 50)]
    pub row_limit: Option<u32>,
    #[schema(minimum = 10, maximum = 60_000, default = 3_000)]
    pub time_limit_ms: Option<u32>,
    #[schema(minimum = 256, maximum = 4_194_304, default = 65_536)]
    pub byte_limit: Option<u32>,
    pub result_hint: Option<String>,
    pub phrasings: Option<Vec<String>>,
    #[schema(value_type = Option<BTreeMap<String, askgate_domain::Mask>>)]
    pub masks: Option<Masks>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct QuestionChanges {
    pub name: Option<String>,
    pub title: Option<String>,
    pub query: Option<Secret>,
    pub parameters: Option<Vec<Parameter>>,
    pub row_limit: Option<u32>,
    pub time_limit_ms: Option<u32>,
    pub byte_limit: Option<u32>,
    #[serde(default, deserialize_with = "clearable")]
    pub result_hint: Option<Option<String>>,
    pub phrasings: Option<Vec<String>>,
    #[schema(value_type = Option<BTreeMap<String, askgate_domain::Mask>>)]
    pub masks: Option<Masks>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum QuestionStatus {
    Draft,
    Approved,
    Suspended,
}

/// A question at its latest revision.
#[derive(Serialize, ToSchema)]
pub struct QuestionView {
    pub id: QuestionId,
    pub connection_id: ConnectionId,
    pub name: String,
    pub status: QuestionStatus,
    pub revision: i32,
    /// The revision that answers, until another is approved.
    pub approved_revision: Option<i32>,
    /// Why the question is suspended.
    pub problem: Option<String>,
    #[serde(flatten)]
    pub definition: Definition,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl QuestionView {
    pub(crate) fn new(question: Question, latest: Revision) -> Self {
        Self {
            status: match (question.approved_revision, &question.suspension) {
                (None, _) => QuestionStatus::Draft,
                (Some(_), None) => QuestionStatus::Approved,
                (Some(_), Some(_)) => QuestionStatus::Suspended,
            },
            id: question.id,
            connection_id: question.connection_id,
            name: question.name,
            revision: question.revision,
            approved_revision: question.approved_revision,
            problem: question.suspension,
            definition: latest.definition.0,
            created_at: question.created_at,
            updated_at: latest.created_at,
        }
    }
}

impl Admin {
    pub async fn create_question(
        &self,
        connection_id: &ConnectionId,
        new: NewQuestion,
        request: Option<Repeatable>,
    ) -> Result<QuestionView> {
        let create = async |attempt: Attempt| {
            let connection = self.tenant.store.get::<Connection>(connection_id).await?;
            check_portable_name("A question's name", &new.name)?;
            let defaults = Limits::default();
            let mut definition = Definition {
                title: new.title,
                parameters: new.parameters.unwrap_or_default(),
                limits: Limits {
                    row_limit: new.row_limit.unwrap_or(defaults.row_limit),
                    time_limit_ms: new.time_limit_ms.unwrap_or(defaults.time_limit_ms),
                    byte_limit: new.byte_limit.unwrap_or(defaults.byte_limit),
                },
                result_hint: unless_blank(new.result_hint),
                phrasings: new.phrasings.unwrap_or_default(),
                masks: new.masks.unwrap_or_default(),
                columns: Vec::new(),
            };
            definition.columns = self.prepare(&connection, &new.query, &definition.parameters).await?;
            let question = Question {
                id: QuestionId::generate(),
                workspace_id: connection.workspace_id,
                connection_id: connection.id,
                name: new.name,
                revision: 1,
                approved_revision: None,
                suspension: None,
                created_at: Timestamp::now(),
            };
            let revision = self.revise(&question, &new.query, definition).await?;

            let change = self.tenant.store.change_access().await?;
            change.get::<Connection>(connection_id).await?;
            change.insert(question.clone()).await.map_err(name_taken)?;
            change.insert(revision.clone()).await?;
            attempt.made(&change, question.id.as_str()).await?;
            self.commit(change, "question.created", question.id.as_str(), json!({ "name": question.name })).await?;
            Ok(QuestionView::new(question, revision))
        };
        self.tenant.once(request, create, async |id| self.question(&id.into()).await).await
    }

    pub async fn question(&self, id: &QuestionId) -> Result<QuestionView> {
        let question = self.tenant.store.get::<Question>(id).await?;
        let latest = self.tenant.store.revision(id, question.revision).await?;
        Ok(QuestionView::new(question, latest))
    }

    pub async fn questions(&self, connection: &ConnectionId, request: &PageRequest) -> Result<Page<QuestionView>> {
        let store = self.tenant.store.consistent().await?;
        store.get::<Connection>(connection).await?;
        Ok(store.questions_of(connection, request).await?.map(|(question, latest)| QuestionView::new(question, latest)))
    }

    pub async fn edit_question(&self, id: &QuestionId, changes: QuestionChanges) -> Result<QuestionView> {
        let store = &self.tenant.store;
        let before = store.get::<Question>(id).await?;
        let latest = store.revision(id, before.revision).await?;
        let vault = self.tenant.vault().await?;
        let (mut query, mut definition) = (vault.open_query(&latest)?, latest.definition.0.clone());

        // Rewording and lowering a limit need no database, so they work while it is down.
        let needs_preparing = changes.query.is_some() || changes.parameters.is_some();
        let repin = changes.query.is_some();
        let mut edited = Edited::default();
        edited.set("query", &mut query, changes.query);
        edited.set("title", &mut definition.title, changes.title);
        edited.set("parameters", &mut definition.parameters, changes.parameters);
        edited.set("row_limit", &mut definition.limits.row_limit, changes.row_limit);
        edited.set("time_limit_ms", &mut definition.limits.time_limit_ms, changes.time_limit_ms);
        edited.set("byte_limit", &mut definition.limits.byte_limit, changes.byte_limit);
        edited.set("result_hint", &mut definition.result_hint, changes.result_hint.map(unless_blank));
        edited.set("phrasings", &mut definition.phrasings, changes.phrasings);
        edited.set("masks", &mut definition.masks, changes.masks);
        if needs_preparing {
            let columns =
                self.prepare(&store.get(&before.connection_id).await?, &query, &definition.parameters).await?;
            edited.set("columns", &mut definition.columns, repin.then_some(columns));
        }
        let next = Question { revision: before.revision + 1, ..before.clone() };
        let revision = if edited.0.is_empty() { None } else { Some(self.revise(&next, &query, definition).await?) };

        let change = store.change_access().await?;
        let mut question = change.get::<Question>(id).await?;
        if question.revision != before.revision {
            return Err(
                Code::StaleRevision.because("Someone else edited this question just now. Read it and try again.")
            );
        }
        edited.set("name", &mut question.name, changes.name);
        check_portable_name("A question's name", &question.name)?;
        if let Some(revision) = &revision {
            if let Some(number) = question.approved_revision {
                let approved = change.revision(id, number).await?;
                if vault.open_query(&approved)? == query && revision.definition.is_covered_by(&approved.definition) {
                    question.approved_revision = Some(revision.number);
                }
            }
            question.revision = revision.number;
            change.insert(revision.clone()).await?;
        }
        if !edited.0.is_empty() {
            change.update(question.clone()).await.map_err(name_taken)?;
            let details = json!({
                "name": question.name,
                "fields": edited.0,
                "revision": question.revision,
                "approved_revision": question.approved_revision,
            });
            self.commit(change, "question.edited", id.as_str(), details).await?;
        }
        Ok(QuestionView::new(question, revision.unwrap_or(latest)))
    }

    pub async fn delete_question(&self, id: &QuestionId) -> Result<()> {
        let change = self.tenant.store.change_access().await?;
        let question = change.get::<Question>(id).await?;
        change.delete::<Question>(id).await?;
        crate::agents::forget_deleted(&change).await?;
        self.commit(change, "question.deleted", id.as_str(), json!({ "name": question.name })).await
    }

    async fn revise(&self, question: &Question, query: &Secret, definition: Definition) -> Result<Revision> {
        definition.validate()?;
        Ok(Revision {
            question_id: question.id.clone(),
            number: question.revision,
            workspace_id: question.workspace_id.clone(),
            sealed_query: self.tenant.vault().await?.seal_query(&question.id, question.revision, query),
            definition: Json(definition),
            author_id: self.actor_id.clone(),
            created_at: Timestamp::now(),
        })
    }
}

fn name_taken(problem: Problem) -> Problem {
    match problem.code {
        Code::Duplicate => Code::Duplicate.because("Another question in this workspace has that name."),
        _ => problem,
    }
}
