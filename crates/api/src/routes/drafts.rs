use actix_web::web::Path;
use actix_web::{get, post};
use askgate_admin::{Admin, DraftRequest, Drafted, QuestionView, Removal};
use askgate_drafting::{Adjustment, Outline};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{created, no_content, ok};
use crate::auth::Auth;
use crate::body::Input;
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config.service(request_drafts).service(dismiss_draft).service(read_outline).service(adjust_question);
}

/// Ask for more drafts
#[utoipa::path(
    tag = "Drafts",
    security(("admin_key" = [])),
    request_body = DraftRequest,
    responses((status = 201, description = "What was drafted, and what was refused", body = Drafted))
)]
#[post("/v1/connections/{id}/drafts")]
async fn request_drafts(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    created(admin.request_drafts(&id.into_inner().into(), input.json().await?).await?)
}

/// Dismiss a draft
///
/// It is deleted, and no resync brings it back.
#[utoipa::path(tag = "Drafts", security(("admin_key" = [])), responses((status = 204, description = "Dismissed")))]
#[post("/v1/questions/{id}/dismiss")]
async fn dismiss_draft(admin: Auth<Admin>, id: Path<String>) -> Reply {
    admin.delete_question(&id.into_inner().into(), Removal::Dismiss).await?;
    no_content()
}

/// Read a drafted question's columns, filters and order
#[utoipa::path(
    tag = "Drafts",
    security(("admin_key" = [])),
    responses((status = 200, description = "What can be adjusted", body = Outline))
)]
#[get("/v1/questions/{id}/outline")]
async fn read_outline(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.outline(&id.into_inner().into()).await?)
}

/// Adjust a drafted question without SQL
///
/// Makes a new revision, which needs approval.
#[utoipa::path(
    tag = "Drafts",
    security(("admin_key" = [])),
    request_body = Adjustment,
    responses((status = 200, description = "The question", body = QuestionView))
)]
#[post("/v1/questions/{id}/adjust")]
async fn adjust_question(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    ok(admin.adjust(&id.into_inner().into(), input.json().await?).await?)
}
