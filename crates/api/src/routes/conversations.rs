use actix_web::web::Path;
use actix_web::{get, post};
use askgate_admin::{Admin, ConversationQuery, ConversationSummary, ConversationView};
use askgate_calls::{AgentKey, ConversationState, NewConversation, NewTurns, Renewal, StartedConversation};
use askgate_store::{Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{created, ok};
use crate::auth::Auth;
use crate::body::{IdempotencyKey, Input};
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config
        .service(start_conversation)
        .service(add_turns)
        .service(end_conversation)
        .service(renew_conversation)
        .service(list_conversations)
        .service(read_conversation);
}

/// Start a conversation
///
/// The agent's trusted code states who the caller is, and hands the token to the model's side.
#[utoipa::path(
    tag = "Conversations",
    security(("agent_key" = [])),
    params(IdempotencyKey),
    request_body = Option<NewConversation>,
    responses((status = 201, description = "The token and the catalogue", body = StartedConversation))
)]
#[post("/v1/conversations")]
async fn start_conversation(agent: Auth<AgentKey>, mut input: Input) -> Reply {
    let (new, repeatable) = input.creation(agent.agent_id.as_str()).await?;
    created(agent.start(new, repeatable).await?)
}

/// Add turns to the transcript
///
/// Secrets, card numbers and masked values are scrubbed before anything is stored.
#[utoipa::path(
    tag = "Conversations",
    security(("agent_key" = [])),
    request_body = NewTurns,
    responses((status = 201, description = "The conversation", body = ConversationState))
)]
#[post("/v1/conversations/{id}/turns")]
async fn add_turns(agent: Auth<AgentKey>, id: Path<String>, mut input: Input) -> Reply {
    created(agent.add_turns(&id.into_inner().into(), input.json().await?).await?)
}

/// End a conversation
///
/// Its token stops working at once.
#[utoipa::path(
    tag = "Conversations",
    security(("agent_key" = [])),
    request_body = Option<NewTurns>,
    responses((status = 200, description = "The conversation", body = ConversationState))
)]
#[post("/v1/conversations/{id}/end")]
async fn end_conversation(agent: Auth<AgentKey>, id: Path<String>, mut input: Input) -> Reply {
    ok(agent.end(&id.into_inner().into(), input.json().await?).await?)
}

/// Extend the life of a conversation's token
#[utoipa::path(
    tag = "Conversations",
    security(("agent_key" = [])),
    request_body = Option<Renewal>,
    responses((status = 200, description = "The conversation", body = ConversationState))
)]
#[post("/v1/conversations/{id}/renew")]
async fn renew_conversation(agent: Auth<AgentKey>, id: Path<String>, mut input: Input) -> Reply {
    ok(agent.renew(&id.into_inner().into(), input.json().await?).await?)
}

/// List conversations
#[utoipa::path(
    tag = "Audit",
    security(("admin_key" = [])),
    params(ConversationQuery, PageRequest),
    responses((status = 200, description = "Newest first", body = Page<ConversationSummary>))
)]
#[get("/v1/conversations")]
async fn list_conversations(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.conversations(input.query()?, &input.query()?).await?)
}

/// Read a conversation
#[utoipa::path(
    tag = "Audit",
    security(("admin_key" = [])),
    responses((status = 200, description = "Its caller and scrubbed transcript", body = ConversationView))
)]
#[get("/v1/conversations/{id}")]
async fn read_conversation(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.conversation(&id.into_inner().into()).await?)
}
