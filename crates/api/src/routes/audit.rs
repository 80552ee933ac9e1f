use actix_web::get;
use askgate_admin::{Admin, AuditView, ChangeView};
use askgate_store::{AuditFilter, ChangeFilter, Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::ok;
use crate::auth::Auth;
use crate::body::Input;
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config.service(list_calls).service(list_changes);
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
