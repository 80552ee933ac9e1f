use actix_web::web::Path;
use actix_web::{HttpResponse, delete, get, patch, post};
use askgate_admin::{Admin, ConnectionChanges, ConnectionView, ExposureView, NewConnection};
use askgate_domain::Schema;
use askgate_store::{Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{created, no_content, ok};
use crate::auth::Auth;
use crate::body::{IdempotencyKey, Input};
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config
        .service(create_connection)
        .service(list_connections)
        .service(read_connection)
        .service(edit_connection)
        .service(delete_connection)
        .service(resync_connection)
        .service(read_schema)
        .service(read_exposure);
}

/// Register a database
///
/// Dials first, and stores nothing unless that works. The schema is then read in the background.
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    params(IdempotencyKey),
    request_body = NewConnection,
    responses((status = 201, description = "The connection", body = ConnectionView))
)]
#[post("/v1/connections")]
async fn create_connection(admin: Auth<Admin>, mut input: Input) -> Reply {
    let (new, repeatable) = input.creation(&admin.actor_id).await?;
    created(admin.create_connection(new, repeatable).await?)
}

/// List connections
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    params(PageRequest),
    responses((status = 200, description = "Oldest first", body = Page<ConnectionView>))
)]
#[get("/v1/connections")]
async fn list_connections(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.connections(&input.query()?).await?)
}

/// Read a connection
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    responses((status = 200, description = "The connection", body = ConnectionView))
)]
#[get("/v1/connections/{id}")]
async fn read_connection(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.connection(&id.into_inner().into()).await?)
}

/// Edit a connection
///
/// Omitted fields are kept. A new connection string is dialled first, and keeps the approvals when only its password
/// or options differ.
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    request_body = ConnectionChanges,
    responses((status = 200, description = "The connection", body = ConnectionView))
)]
#[patch("/v1/connections/{id}")]
async fn edit_connection(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    ok(admin.edit_connection(&id.into_inner().into(), input.json().await?).await?)
}

/// Delete a connection and its questions
#[utoipa::path(tag = "Connections", security(("admin_key" = [])), responses((status = 204, description = "Deleted")))]
#[delete("/v1/connections/{id}")]
async fn delete_connection(admin: Auth<Admin>, id: Path<String>) -> Reply {
    admin.delete_connection(&id.into_inner().into()).await?;
    no_content()
}

/// Read the schema again
///
/// The status is `syncing` until that ends. Approved questions keep answering meanwhile.
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    responses((status = 202, description = "Started", body = ConnectionView))
)]
#[post("/v1/connections/{id}/resync")]
async fn resync_connection(admin: Auth<Admin>, id: Path<String>) -> Reply {
    Ok(HttpResponse::Accepted().json(admin.resync(&id.into_inner().into()).await?))
}

/// Read the schema snapshot
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    responses((status = 200, description = "What the login can read", body = Schema))
)]
#[get("/v1/connections/{id}/schema")]
async fn read_schema(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.schema(&id.into_inner().into()).await?)
}

/// Read what the approved questions let out
#[utoipa::path(
    tag = "Connections",
    security(("admin_key" = [])),
    responses((status = 200, description = "Columns, and SQL that narrows the login", body = ExposureView))
)]
#[get("/v1/connections/{id}/exposure")]
async fn read_exposure(admin: Auth<Admin>, id: Path<String>) -> Reply {
    ok(admin.exposure(&id.into_inner().into()).await?)
}
