//! Assembles the routes into a server.

use std::net::TcpListener;
use std::sync::Arc;

use actix_web::body::MessageBody;
use actix_web::dev::{Server, ServiceRequest, ServiceResponse};
use actix_web::http::header::{self, HeaderValue};
use actix_web::middleware::{Next, from_fn};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, ResponseError, web};
use askgate_accounts::Accounts;
use askgate_admin::AdminSettings;
use askgate_calls::Gateway;
use askgate_domain::{Code, Problem};
use utoipa::openapi::OpenApi;
use utoipa_actix_web::AppExt;
use utoipa_swagger_ui::{Config, SwaggerUi};

use crate::error::ApiError;
use crate::request_id::{self, request_id};
use crate::{console, document, routes};

#[derive(Clone)]
pub struct ApiSettings {
    pub accounts: Arc<Accounts>,
    pub admin: Arc<AdminSettings>,
}

/// The server stops, finishing the calls in flight, on SIGTERM.
pub fn serve(gateway: Arc<Gateway>, settings: ApiSettings, listener: TcpListener) -> std::io::Result<Server> {
    let document = web::Data::new(document());
    let app = move || {
        let reference = Config::from("../openapi.json").validator_url("none");
        App::new()
            .app_data(gateway.clone())
            .app_data(settings.clone())
            .app_data(document.clone())
            .into_utoipa_app()
            .configure(routes::register)
            .into_app()
            .configure(console::register)
            .service(web::redirect("/docs", "docs/"))
            .service(SwaggerUi::new("/docs/{_:.*}").config(reference))
            .default_service(web::to(no_route))
            .wrap(from_fn(around_every_request))
    };
    // Without half-closed connections, a client that leaves drops its handler, which stops its query.
    Ok(HttpServer::new(app).h1_allow_half_closed(false).tcp_nodelay(true).listen(listener)?.run())
}

async fn around_every_request(
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse> {
    let id = request_id(request.request());
    // No id or name holds a NUL, and a PostgreSQL store would fail on one.
    let mut response = if request.path().contains("%00") {
        request.error_response(ApiError(Problem::not_found("object")))
    } else if request.query_string().contains("%00") {
        request.error_response(ApiError(Problem::invalid("The query string must not hold a NUL character.")))
    } else {
        next.call(request).await?.map_into_boxed_body()
    };
    // The route's pattern, not the path: a client can put anything in a path.
    tracing::debug!(
        method = %response.request().method(),
        route = response.request().match_pattern(),
        status = response.status().as_u16(),
        "answered"
    );
    let headers = response.headers_mut();
    headers.insert(request_id::HEADER, HeaderValue::from_str(id.as_str())?);
    if !headers.contains_key(header::CACHE_CONTROL) {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    Ok(response)
}

async fn no_route(request: HttpRequest, document: web::Data<OpenApi>) -> actix_web::Result<HttpResponse> {
    let pattern = request.resource_map().match_pattern(request.path());
    let Some(path) = pattern.and_then(|pattern| document.paths.get_path_item(pattern)) else {
        return Ok(ApiError(Problem::not_found("route")).error_response());
    };
    let methods = [("GET", &path.get), ("POST", &path.post), ("PATCH", &path.patch), ("DELETE", &path.delete)];
    let allowed: Vec<_> = methods.iter().filter(|(_, operation)| operation.is_some()).map(|(name, _)| *name).collect();
    let allowed = allowed.join(", ");
    let mut response =
        ApiError(Code::MethodNotAllowed.because(format!("This route takes {allowed}."))).error_response();
    response.headers_mut().insert(header::ALLOW, HeaderValue::from_str(&allowed)?);
    Ok(response)
}
