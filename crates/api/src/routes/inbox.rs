use actix_web::web::Path;
use actix_web::{delete, get, post};
use askgate_admin::{Admin, AsDraft, AsPhrasing, Drafted, QuestionView, WordingGroup};
use askgate_store::{Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{created, no_content, ok};
use crate::auth::Auth;
use crate::body::Input;
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config.service(list_wordings).service(add_as_phrasing).service(draft_from_wording).service(dismiss_wording);
}

/// List the wordings that no question fitted
#[utoipa::path(
    tag = "Drafts",
    security(("admin_key" = [])),
    params(PageRequest),
    responses((status = 200, description = "Grouped, most often heard first", body = Page<WordingGroup>))
)]
#[get("/v1/unmatched")]
async fn list_wordings(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.inbox(&input.query()?).await?)
}

/// Add a wording to a question as a phrasing
#[utoipa::path(
    tag = "Drafts",
    security(("admin_key" = [])),
    request_body = AsPhrasing,
    responses((status = 200, description = "The question", body = QuestionView))
)]
#[post("/v1/unmatched/{id}/phrasing")]
async fn add_as_phrasing(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    ok(admin.add_as_phrasing(&id, input.json().await?).await?)
}

/// Ask for a draft that answers a wording
#[utoipa::path(
    tag = "Drafts",
    security(("admin_key" = [])),
    request_body = AsDraft,
    responses((status = 201, description = "What was drafted", body = Drafted))
)]
#[post("/v1/unmatched/{id}/draft")]
async fn draft_from_wording(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    created(admin.draft_from_wording(&id, input.json().await?).await?)
}

/// Clear a group of wordings
#[utoipa::path(tag = "Drafts", security(("admin_key" = [])), responses((status = 204, description = "Cleared")))]
#[delete("/v1/unmatched/{id}")]
async fn dismiss_wording(admin: Auth<Admin>, id: Path<String>) -> Reply {
    admin.dismiss_wording(&id).await?;
    no_content()
}
