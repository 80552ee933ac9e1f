use actix_web::{HttpResponse, get};
use askgate_admin::{Admin, AuditView, ChangeView};
use askgate_store::{AuditFilter, ChangeFilter, Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::ok;
use crate::auth::Auth;
use crate::body::Input;
use crate::error::Reply;
use crate::export::calls_as_csv;

pub fn register(config: &mut ServiceConfig) {
    config.service(list_calls).service(list_changes).service(export_calls);
}

/// List calls
///
/// One record for every call, refused ones too.
#[utoipa::path(
    tag = "Audit",
    security(("admin_key" = [])),
    params(AuditFilter, PageRequest),
    responses((status = 200, description = "Newest first", body = Page<AuditView>))
)]
#[get("/v1/audit")]
async fn list_calls(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.audit(&input.query()?, &input.query()?).await?)
}

/// List admins' changes, approvals and previews
#[utoipa::path(
    tag = "Audit",
    security(("admin_key" = [])),
    params(ChangeFilter, PageRequest),
    responses((status = 200, description = "Newest first", body = Page<ChangeView>))
)]
#[get("/v1/audit/changes")]
async fn list_changes(admin: Auth<Admin>, input: Input) -> Reply {
    ok(admin.changes(&input.query()?, &input.query()?).await?)
}

/// Export calls as CSV
#[utoipa::path(
    tag = "Audit",
    security(("admin_key" = [])),
    params(AuditFilter),
    responses((status = 200, description = "Newest first", body = String, content_type = "text/csv"))
)]
#[get("/v1/audit/export")]
async fn export_calls(admin: Auth<Admin>, input: Input) -> Reply {
    Ok(HttpResponse::Ok().content_type("text/csv; charset=utf-8").streaming(calls_as_csv(admin, input.query()?)))
}
