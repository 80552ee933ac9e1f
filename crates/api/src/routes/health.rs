use actix_web::{HttpRequest, get, web};
use serde_json::json;
use utoipa::openapi::OpenApi;
use utoipa_actix_web::service_config::ServiceConfig;

use super::ok;
use crate::auth::gateway;
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config.service(health).service(readiness).service(read_document);
}

/// Check that the process is up
#[utoipa::path(tag = "Service", responses((status = 200, description = "It is", body = Value)))]
#[get("/healthz")]
async fn health() -> Reply {
    ok(json!({ "status": "ok" }))
}

/// Check that the store answers
#[utoipa::path(tag = "Service", responses((status = 200, description = "It does", body = Value)))]
#[get("/readyz")]
async fn readiness(request: HttpRequest) -> Reply {
    gateway(&request).store().key_check().await?;
    ok(json!({ "status": "ready" }))
}

/// Read this document
#[utoipa::path(tag = "Service", responses((status = 200, description = "OpenAPI 3.1", body = Value)))]
#[get("/openapi.json")]
async fn read_document(document: web::Data<OpenApi>) -> Reply {
    ok(document.get_ref())
}
