//! Agents: which connections and questions each may use, and how much.

use std::collections::HashSet;
use std::hash::Hash;

use askgate_calls::{Attempt, Repeatable};
use askgate_domain::{AgentId, Budgets, ConnectionId, Problem, QuestionId, Result, Timestamp, check_text};
use askgate_store::{Agent, Change, Connection, Json, Page, PageRequest, Question, Record};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::Admin;
use crate::patch::{Edited, clearable};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    pub name: String,
    #[serde(default)]
    pub connection_ids: Vec<ConnectionId>,
    /// Narrows the agent to these questions. Without it, it has every approved question of its connections.
    pub question_ids: Option<Vec<QuestionId>>,
    /// On by default when the agent is made with connections.
    pub databases_enabled: Option<bool>,
    pub limits: Option<BudgetChanges>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentChanges {
    pub name: Option<String>,
    pub connection_ids: Option<Vec<ConnectionId>>,
    /// Null gives the agent every approved question of its connections.
    #[serde(default, deserialize_with = "clearable")]
    pub question_ids: Option<Option<Vec<QuestionId>>>,
    pub databases_enabled: Option<bool>,
    pub limits: Option<BudgetChanges>,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BudgetChanges {
    #[schema(minimum = 1, default = 100)]
    pub calls_per_conversation: Option<i64>,
    #[schema(minimum = 1, default = 1_000)]
    pub rows_per_conversation: Option<i64>,
    #[schema(minimum = 1, default = 200)]
    pub calls_per_second: Option<i64>,
}

impl BudgetChanges {
    fn over(self, budgets: Budgets) -> Budgets {
        Budgets {
            calls_per_conversation: self.calls_per_conversation.unwrap_or(budgets.calls_per_conversation),
            rows_per_conversation: self.rows_per_conversation.unwrap_or(budgets.rows_per_conversation),
            calls_per_second: self.calls_per_second.unwrap_or(budgets.calls_per_second),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct AgentView {
    pub id: AgentId,
    pub name: String,
    pub connection_ids: Vec<ConnectionId>,
    pub question_ids: Option<Vec<QuestionId>>,
    pub databases_enabled: bool,
    pub limits: Budgets,
    pub created_at: Timestamp,
}

impl From<Agent> for AgentView {
    fn from(agent: Agent) -> Self {
        Self {
            id: agent.id,
            name: agent.name,
            connection_ids: agent.connection_ids.0,
            question_ids: agent.question_ids.map(|ids| ids.0),
            databases_enabled: agent.databases_enabled,
            limits: agent.budgets.0,
            created_at: agent.created_at,
        }
    }
}

impl Admin {
    pub async fn create_agent(&self, new: NewAgent, request: Option<Repeatable>) -> Result<AgentView> {
        let create = async |attempt: Attempt| {
            let agent = Agent {
                id: AgentId::generate(),
                workspace_id: self.tenant.store.id().clone(),
                name: new.name.trim().to_owned(),
                databases_enabled: new.databases_enabled.unwrap_or(!new.connection_ids.is_empty()),
                connection_ids: distinct(new.connection_ids),
                question_ids: new.question_ids.map(distinct),
                budgets: Json(new.limits.unwrap_or_default().over(Budgets::default())),
                created_at: Timestamp::now(),
            };
            let change = self.tenant.store.change_access().await?;
            validate(&change, &agent).await?;
            change.insert(agent.clone()).await?;
            attempt.made(&change, agent.id.as_str()).await?;
            let view = AgentView::from(agent);
            self.commit(change, "agent.created", view.id.as_str(), json!(view)).await?;
            Ok(view)
        };
        self.tenant.once(request, create, async |id| self.agent(&id.into()).await).await
    }

    pub async fn agent(&self, id: &AgentId) -> Result<AgentView> {
        Ok(self.tenant.store.get::<Agent>(id).await?.into())
    }

    pub async fn agents(&self, request: &PageRequest) -> Result<Page<AgentView>> {
        Ok(self.tenant.store.page::<Agent>(request).await?.map(Into::into))
    }

    pub async fn edit_agent(&self, id: &AgentId, changes: AgentChanges) -> Result<AgentView> {
        let change = self.tenant.store.change_access().await?;
        let mut agent = change.get::<Agent>(id).await?;
        let budgets = changes.limits.map(|limits| Json(limits.over(agent.budgets.0)));
        let mut edited = Edited::default();
        edited.set("name", &mut agent.name, changes.name.map(|name| name.trim().to_owned()));
        edited.set("connection_ids", &mut agent.connection_ids, changes.connection_ids.map(distinct));
        edited.set("question_ids", &mut agent.question_ids, changes.question_ids.map(|ids| ids.map(distinct)));
        edited.set("databases_enabled", &mut agent.databases_enabled, changes.databases_enabled);
        edited.set("limits", &mut agent.budgets, budgets);
        validate(&change, &agent).await?;
        change.update(agent.clone()).await?;
        let view = AgentView::from(agent);
        let mut details = json!(view);
        details["fields"] = json!(edited.0);
        self.commit(change, "agent.edited", id.as_str(), details).await?;
        Ok(view)
    }

    /// Its keys go with it. Its conversations and audit records stay.
    pub async fn delete_agent(&self, id: &AgentId) -> Result<()> {
        let change = self.tenant.store.change_access().await?;
        let agent = change.get::<Agent>(id).await?;
        change.delete::<Agent>(id).await?;
        self.commit(change, "agent.deleted", id.as_str(), json!({ "name": agent.name })).await
    }
}

/// Takes deleted connections and questions off every agent. A subset that empties stays a subset.
pub(crate) async fn forget_deleted(change: &Change) -> Result<()> {
    let (connections, questions) = (change.ids::<Connection>().await?, change.ids::<Question>().await?);
    for before in change.all::<Agent>().await? {
        let mut agent = before.clone();
        agent.connection_ids.0.retain(|id| connections.contains(id));
        if let Some(subset) = &mut agent.question_ids {
            subset.0.retain(|id| questions.contains(id));
        }
        if agent != before {
            change.update(agent).await?;
        }
    }
    Ok(())
}

async fn validate(change: &Change, agent: &Agent) -> Result<()> {
    check_text("name", &agent.name, 1..=200)?;
    agent.budgets.validate()?;
    check_exist::<Connection>(change, &agent.connection_ids).await?;
    check_exist::<Question>(change, agent.question_ids.as_ref().map_or(&[], |ids| ids)).await
}

async fn check_exist<R: Record>(change: &Change, ids: &[R::Id]) -> Result<()> {
    let known = change.ids::<R>().await?;
    if ids.iter().all(|id| known.contains(id)) { Ok(()) } else { Err(Problem::not_found(R::NOUN)) }
}

fn distinct<T: Clone + Eq + Hash>(mut ids: Vec<T>) -> Json<Vec<T>> {
    let mut seen = HashSet::new();
    ids.retain(|id| seen.insert(id.clone()));
    Json(ids)
}
