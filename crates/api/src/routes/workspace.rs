use actix_web::web::Path;
use actix_web::{delete, get, patch, post};
use askgate_admin::{Admin, KeyView, NewApiKey, Overview, OverviewQuery, WorkspaceChanges, WorkspaceView};
use askgate_store::{Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{created, no_content, ok};
use crate::auth::Auth;
use crate::body::{IdempotencyKey, Input};
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config
        .service(read_workspace)
        .service(edit_workspace)
        .service(read_overview)
        .service(create_api_key)
        .service(list_api_keys)
        .service(revoke_api_key);
}

/// Read the workspace's settings
#[utoipa::path(
    tag = "Workspace",
    security(("admin_key" = [])),
    responses((status = 200, description = "The workspace", body = WorkspaceView))
)]
#[get("/v1/workspace")]
async fn read_workspace(admin: Auth<Admin>) -> Reply {
    ok(admin.workspace().await?)
}

/// Edit the workspace's settings
#[utoipa::path(
    tag = "Workspace",
    security(("admin_key" = [])),
    request_body = WorkspaceChanges,
    responses((status = 200, description = "The workspace", body = WorkspaceView))
)]
#[patch("/v1/workspace")]
async fn edit_workspace(admin: Auth<Admin>, mut input: Input) -> Reply {
    ok(admin.edit_workspace(input.json().await?).await?)
}

/// Read the traffic, and what needs attention
#[utoipa::path(
    tag = "Workspace",
    security(("admin_key" = [])),
    params(OverviewQuery),
    responses((status = 200, description = "The overview", body = Overview))
)]
#[get("/v1/overview")]
async fn read_overview(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.overview(input.query()?).await?)
}

/// Make an API key
#[utoipa::path(
    tag = "Workspace",
    security(("session" = [])),
    params(IdempotencyKey),
    request_body = NewApiKey,
    responses((status = 201, description = "The key, shown this once", body = KeyView))
)]
#[post("/v1/api-keys")]
async fn create_api_key(admin: Auth<Admin>, mut input: Input) -> Reply {
    let (new, repeatable) = input.creation(&admin.actor_id).await?;
    created(admin.create_api_key(new, repeatable).await?)
}

/// List API keys
#[utoipa::path(
    tag = "Workspace",
    security(("session" = [])),
    params(PageRequest),
    responses((status = 200, description = "Oldest first", body = Page<KeyView>))
)]
#[get("/v1/api-keys")]
async fn list_api_keys(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.keys(None, &input.query()?).await?)
}

/// Revoke an API key
#[utoipa::path(tag = "Workspace", security(("session" = [])), responses((status = 204, description = "Revoked")))]
#[delete("/v1/api-keys/{id}")]
async fn revoke_api_key(admin: Auth<Admin>, id: Path<String>) -> Reply {
    admin.revoke_key(None, &id.into_inner().into()).await?;
    no_content()
}
