use actix_web::web::Path;
use actix_web::{delete, get, patch, post};
use askgate_admin::{Admin, Approval, NewQuestion, Preview, QuestionChanges, QuestionView, Removal};
use askgate_calls::Answer;
use askgate_store::{Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{created, json_bytes, no_content, ok};
use crate::auth::Auth;
use crate::body::{IdempotencyKey, Input};
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config
        .service(create_question)
        .service(list_questions)
        .service(read_question)
        .service(edit_question)
        .service(delete_question)
        .service(approve_question)
        .service(unapprove_question)
        .service(preview_question);
}

/// Add a question
///
/// The query is checked by the guard and prepared on the database. The question is a draft until it is approved.
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    params(IdempotencyKey),
    request_body = NewQuestion,
    responses((status = 201, description = "The question", body = QuestionView))
)]
#[post("/v1/connections/{id}/questions")]
async fn create_question(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    let (new, repeatable) = input.creation(&admin.actor_id).await?;
    created(admin.create_question(&id.into_inner().into(), new, repeatable).await?)
}

/// List a connection's questions
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    params(PageRequest),
    responses((status = 200, description = "Oldest first", body = Page<QuestionView>))
)]
#[get("/v1/connections/{id}/questions")]
async fn list_questions(admin: Auth<Admin>, id: Path<String>, input: Input) -> Reply {
    ok(admin.questions(&id.into_inner().into(), &input.query()?).await?)
}

/// Read a question
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    responses((status = 200, description = "The question", body = QuestionView))
)]
#[get("/v1/questions/{id}")]
async fn read_question(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.question(&id.into_inner().into()).await?)
}

/// Edit a question
///
/// Makes a new revision; omitted fields are kept. Rewording, or lowering a limit, keeps the approval. After any other
/// change the approved revision answers until the new one is approved.
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    request_body = QuestionChanges,
    responses((status = 200, description = "The question", body = QuestionView))
)]
#[patch("/v1/questions/{id}")]
async fn edit_question(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    ok(admin.edit_question(&id.into_inner().into(), input.json().await?).await?)
}

/// Delete a question
#[utoipa::path(tag = "Questions", security(("admin_key" = [])), responses((status = 204, description = "Deleted")))]
#[delete("/v1/questions/{id}")]
async fn delete_question(admin: Auth<Admin>, id: Path<String>) -> Reply {
    admin.delete_question(&id.into_inner().into(), Removal::Delete).await?;
    no_content()
}

/// Approve a revision
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    request_body = Approval,
    responses((status = 200, description = "The question", body = QuestionView))
)]
#[post("/v1/questions/{id}/approve")]
async fn approve_question(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    ok(admin.approve(&id.into_inner().into(), input.json().await?).await?)
}

/// Withdraw the approval
///
/// No call that starts after the answer gets rows, on any node.
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    responses((status = 200, description = "The question", body = QuestionView))
)]
#[post("/v1/questions/{id}/unapprove")]
async fn unapprove_question(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.unapprove(&id.into_inner().into()).await?)
}

/// Run the latest revision as a chosen caller
#[utoipa::path(
    tag = "Questions",
    security(("admin_key" = [])),
    request_body = Preview,
    responses((status = 200, description = "What an agent would get", body = Answer))
)]
#[post("/v1/questions/{id}/preview")]
async fn preview_question(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    json_bytes(admin.preview(&id.into_inner().into(), input.json().await?).await?.into_json())
}
