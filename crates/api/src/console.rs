//! Serves the console's embedded files, under a policy that lets nothing load from another host.

use actix_web::http::header::{self, ContentType};
use actix_web::web::{self, Path, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse};
use askgate_domain::{Problem, random_hex};

use crate::auth;
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config
        .route("/assets/{name}", web::get().to(asset))
        .service(web::resource(["/", "/w/{_:.*}", "/link", "/sign-up", "/forgot"]).get(page));
}

async fn page() -> HttpResponse {
    let nonce = random_hex();
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{nonce}'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    HttpResponse::Ok()
        .content_type(ContentType::html())
        .insert_header((header::CONTENT_SECURITY_POLICY, policy))
        .insert_header((header::REFERRER_POLICY, "same-origin"))
        .body(askgate_web::page(&nonce))
}

async fn asset(name: Path<String>, request: HttpRequest) -> Reply {
    let asset = askgate_web::asset(&name).ok_or_else(|| Problem::not_found("file"))?;
    let mut response = HttpResponse::Ok();
    response
        .content_type(asset.media_type)
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // A file's name holds a digest of its content.
        .insert_header((header::CACHE_CONTROL, "public, max-age=31536000, immutable"))
        .insert_header((header::VARY, "accept-encoding"));
    Ok(match auth::header(&request, "accept-encoding").is_some_and(|accepted| accepted.contains("gzip")) {
        true => response.insert_header(header::ContentEncoding::Gzip).body(asset.gzipped()),
        false => response.body(asset.bytes),
    })
}
