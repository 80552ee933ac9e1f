use std::sync::Arc;
use std::time::Duration;

use actix_web::http::header;
use actix_web::web::Path;
use actix_web::{HttpRequest, HttpResponse, delete, get, post};
use askgate_accounts::{
    Accounts, Browser, Credentials, LinkDetails, LinkToken, NewSession, PasswordChange, Redemption, ResetRequest,
    SessionView, SignInOptions, SignUp, SignedIn, SsoReturn, Visitor,
};
use askgate_domain::{Code, Result, random_hex};
use askgate_store::{Page, PageRequest};
use serde::de::DeserializeOwned;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{no_content, ok};
use crate::auth::{self, Auth};
use crate::body::Input;
use crate::cookies::{SESSION, SSO_ATTEMPT, cookie};
use crate::error::Reply;

const SSO_PATIENCE: Duration = Duration::from_secs(600);

pub fn register(config: &mut ServiceConfig) {
    config
        .service(read_sign_in_options)
        .service(sign_in)
        .service(read_session)
        .service(sign_out)
        .service(change_password)
        .service(list_sessions)
        .service(end_session)
        .service(sign_up)
        .service(request_reset)
        .service(inspect_link)
        .service(redeem_link)
        .service(start_sso)
        .service(finish_sso);
}

pub(super) fn accounts(request: &HttpRequest) -> Arc<Accounts> {
    auth::settings(request).accounts.clone()
}

fn browser(request: &HttpRequest) -> Browser {
    let user_agent = auth::header(request, "user-agent").unwrap_or_default().to_owned();
    Browser { address: request.peer_addr().map(|peer| peer.ip()), user_agent }
}

/// There is no CSRF token before sign-in. But another site's page cannot send this media type without our consent.
async fn form<T: DeserializeOwned>(input: &mut Input) -> Result<(Arc<Accounts>, Browser, T)> {
    if !auth::header(&input.request, "content-type").is_some_and(|kind| kind.starts_with("application/json")) {
        return Err(Code::Forbidden.because("Send this with Content-Type: application/json."));
    }
    Ok((accounts(&input.request), browser(&input.request), input.json().await?))
}

fn welcome(request: &HttpRequest, session: NewSession) -> Reply {
    let cookie = cookie(request, SESSION, session.token.expose(), accounts(request).session_life);
    Ok(HttpResponse::Ok().cookie(cookie).json(session.signed_in))
}

/// Learn how people can sign in here
#[utoipa::path(tag = "Sign-in", responses((status = 200, description = "The ways", body = SignInOptions)))]
#[get("/v1/sign-in-options")]
async fn read_sign_in_options(request: HttpRequest) -> Reply {
    ok(accounts(&request).sign_in_options())
}

/// Sign in with a password
#[utoipa::path(
    tag = "Sign-in",
    request_body = Credentials,
    responses((status = 200, description = "Signed in; the cookie is set", body = SignedIn))
)]
#[post("/v1/session")]
async fn sign_in(mut input: Input) -> Reply {
    let (accounts, browser, sent) = form(&mut input).await?;
    welcome(&input.request, accounts.sign_in(sent, &browser).await?)
}

/// Read who is signed in
#[utoipa::path(
    tag = "Sign-in",
    security(("session" = [])),
    responses((status = 200, description = "The person and their workspaces", body = SignedIn))
)]
#[get("/v1/session")]
async fn read_session(visitor: Auth<Visitor>, request: HttpRequest) -> Reply {
    ok(accounts(&request).signed_in(&visitor).await?)
}

/// Sign out
#[utoipa::path(tag = "Sign-in", security(("session" = [])), responses((status = 204, description = "Signed out")))]
#[delete("/v1/session")]
async fn sign_out(visitor: Auth<Visitor>, request: HttpRequest) -> Reply {
    accounts(&request).end_session(&visitor, &visitor.session.id).await?;
    Ok(HttpResponse::NoContent().cookie(cookie(&request, SESSION, "", Duration::ZERO)).finish())
}

/// Change the password
///
/// Every other session ends.
#[utoipa::path(
    tag = "Sign-in",
    security(("session" = [])),
    request_body = PasswordChange,
    responses((status = 200, description = "Signed in; the cookie is set", body = SignedIn))
)]
#[post("/v1/session/password")]
async fn change_password(visitor: Auth<Visitor>, mut input: Input) -> Reply {
    let (accounts, browser, sent) = form(&mut input).await?;
    welcome(&input.request, accounts.change_password(&visitor, sent, &browser).await?)
}

/// List one's own sessions
#[utoipa::path(
    tag = "Sign-in",
    security(("session" = [])),
    params(PageRequest),
    responses((status = 200, description = "Newest first", body = Page<SessionView>))
)]
#[get("/v1/sessions")]
async fn list_sessions(visitor: Auth<Visitor>, input: Input) -> Reply {
    ok(accounts(&input.request).sessions(&visitor, &input.query()?).await?)
}

/// End one of one's own sessions
#[utoipa::path(tag = "Sign-in", security(("session" = [])), responses((status = 204, description = "Ended")))]
#[delete("/v1/sessions/{id}")]
async fn end_session(visitor: Auth<Visitor>, id: Path<String>, request: HttpRequest) -> Reply {
    accounts(&request).end_session(&visitor, &id).await?;
    no_content()
}

/// Create an account and a workspace
///
/// Only where the operator has opened sign-up.
#[utoipa::path(
    tag = "Sign-in",
    request_body = SignUp,
    responses((status = 200, description = "Signed in; the cookie is set", body = SignedIn))
)]
#[post("/v1/sign-up")]
async fn sign_up(mut input: Input) -> Reply {
    let (accounts, browser, sent) = form(&mut input).await?;
    welcome(&input.request, accounts.sign_up(sent, &browser).await?)
}

/// Ask for a password reset by mail
#[utoipa::path(
    tag = "Sign-in",
    request_body = ResetRequest,
    responses((status = 204, description = "Sent, if the address has an account"))
)]
#[post("/v1/password-resets")]
async fn request_reset(mut input: Input) -> Reply {
    let (accounts, browser, sent) = form(&mut input).await?;
    accounts.forgot_password(sent, &browser).await?;
    no_content()
}

/// Read what a one-time link is for
#[utoipa::path(
    tag = "Sign-in",
    request_body = LinkToken,
    responses((status = 200, description = "An invitation or a password reset", body = LinkDetails))
)]
#[post("/v1/links/inspect")]
async fn inspect_link(mut input: Input) -> Reply {
    let (accounts, _, sent) = form(&mut input).await?;
    ok(accounts.inspect_link(sent).await?)
}

/// Use a one-time link
#[utoipa::path(
    tag = "Sign-in",
    request_body = Redemption,
    responses((status = 200, description = "Signed in; the cookie is set", body = SignedIn))
)]
#[post("/v1/links/redeem")]
async fn redeem_link(visitor: Option<Auth<Visitor>>, mut input: Input) -> Reply {
    let (accounts, browser, sent) = form(&mut input).await?;
    welcome(&input.request, accounts.redeem(sent, visitor.as_deref(), &browser).await?)
}

/// Start single sign-on
#[utoipa::path(tag = "Sign-in", responses((status = 303, description = "To the identity provider")))]
#[get("/v1/sso/start")]
async fn start_sso(request: HttpRequest) -> Reply {
    let attempt = random_hex();
    let place = accounts(&request)
        .start_sso(&attempt)
        .await
        .unwrap_or_else(|problem| format!("/?sso={}", problem.code.as_str()));
    Ok(HttpResponse::SeeOther()
        .cookie(cookie(&request, SSO_ATTEMPT, &attempt, SSO_PATIENCE))
        .insert_header((header::LOCATION, place))
        .finish())
}

/// Finish single sign-on
#[utoipa::path(tag = "Sign-in", params(SsoReturn), responses((status = 303, description = "To the console")))]
#[get("/v1/sso/callback")]
async fn finish_sso(input: Input) -> Reply {
    let request = &input.request;
    let (accounts, attempt) = (accounts(request), request.cookie(SSO_ATTEMPT));
    let attempt = attempt.as_ref().map(|cookie| cookie.value()).unwrap_or_default();
    let mut response = HttpResponse::SeeOther();
    match accounts.finish_sso(attempt, input.query()?, &browser(request)).await {
        Ok(session) => response
            .cookie(cookie(request, SESSION, session.token.expose(), accounts.session_life))
            .insert_header((header::LOCATION, "/")),
        Err(problem) => response.insert_header((header::LOCATION, format!("/?sso={}", problem.code.as_str()))),
    };
    Ok(response.cookie(cookie(request, SSO_ATTEMPT, "", Duration::ZERO)).finish())
}
