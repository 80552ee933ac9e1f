//! The approved questions that one agent's conversations may ask, built once per access version.

use std::sync::Arc;

use askgate_domain::{ConnectionId, Engine, Limits, Parameter, QuestionId, Signature};
use askgate_store::ToolMode;
use serde::Serialize;
use utoipa::ToSchema;

use crate::access::{Access, AgentAccess, Approved};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Catalogue {
    /// How `/mcp` offers the questions.
    pub tool_mode: ToolMode,
    pub connections: Vec<CatalogueConnection>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CatalogueConnection {
    pub id: ConnectionId,
    pub description: Option<String>,
    pub engine: Engine,
    /// Only for the agent's trusted code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// Only for the agent's trusted code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    pub schema_fingerprint: String,
    pub questions: Vec<CatalogueQuestion>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CatalogueQuestion {
    pub id: QuestionId,
    pub name: String,
    pub title: String,
    pub revision: i32,
    /// Those that the model fills. Bound parameters are left out.
    pub parameters: Vec<Parameter>,
    /// The same parameters as JSON Schema, for a tool definition.
    pub input_schema: serde_json::Value,
    /// The caller attributes that the question needs.
    pub caller_attributes: Vec<String>,
    #[serde(flatten)]
    pub limits: Limits,
    pub result_hint: Option<String>,
}

impl Catalogue {
    pub fn questions(&self) -> impl Iterator<Item = &CatalogueQuestion> {
        self.connections.iter().flat_map(|connection| &connection.questions)
    }

    /// Without what the model's side must not see.
    pub fn for_model(&self) -> Self {
        let hide =
            |connection: &CatalogueConnection| CatalogueConnection { host: None, database: None, ..connection.clone() };
        Self { tool_mode: self.tool_mode, connections: self.connections.iter().map(hide).collect() }
    }
}

impl Access {
    pub fn catalogue(&self, agent: &AgentAccess) -> Arc<Catalogue> {
        let build = || {
            let attached = self.connections.iter().filter(|connection| {
                agent.record.databases_enabled && agent.record.connection_ids.contains(&connection.id)
            });
            let connections = attached.filter_map(|connection| {
                let questions = agent.questions.iter().filter(|question| question.connection_id == connection.id);
                Some(CatalogueConnection {
                    id: connection.id.clone(),
                    description: connection.description.clone(),
                    engine: connection.location.engine,
                    host: Some(connection.location.host.clone()),
                    database: Some(connection.location.database.clone()),
                    schema_fingerprint: connection.schema_fingerprint.clone()?,
                    questions: questions.filter_map(|question| describe(question)).collect(),
                })
            });
            Arc::new(Catalogue { tool_mode: agent.record.tool_mode, connections: connections.collect() })
        };
        agent.catalogue.get_or_init(build).clone()
    }
}

fn describe(question: &Approved) -> Option<CatalogueQuestion> {
    let definition = &question.revision.definition;
    Some(CatalogueQuestion {
        id: question.revision.question_id.clone(),
        name: question.name.clone(),
        title: definition.title.clone(),
        revision: question.revision.number,
        parameters: definition.parameters.iter().filter(|parameter| parameter.bound_to.is_none()).cloned().collect(),
        input_schema: Signature::new(definition.parameters.clone()).ok()?.input_schema(),
        caller_attributes: definition.parameters.iter().filter_map(|parameter| parameter.bound_to.clone()).collect(),
        limits: definition.limits,
        result_hint: definition.result_hint.clone(),
    })
}

impl CatalogueQuestion {
    /// What a model is told about the question as a tool.
    pub fn description(&self) -> String {
        let scope =
            (!self.caller_attributes.is_empty()).then_some("It answers for the caller in this conversation only.");
        [Some(self.title.as_str()), self.result_hint.as_deref(), scope]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n")
    }
}
