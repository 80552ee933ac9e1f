//! The console's cookies: HttpOnly, SameSite, and Secure wherever the service is reached over HTTPS.

use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::cookie::{Cookie, SameSite};

use crate::auth::settings;

pub const SESSION: &str = "askgate_session";
pub const SSO_ATTEMPT: &str = "askgate_sso";

/// Lax, because the return from an identity provider is a navigation from another site. No `life` removes the cookie.
pub fn cookie(request: &HttpRequest, name: &'static str, value: &str, life: Duration) -> Cookie<'static> {
    let public_url = settings(request).admin.public_url.as_deref().unwrap_or_default();
    Cookie::build(name, value.to_owned())
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(public_url.starts_with("https:") || request.connection_info().scheme() == "https")
        .max_age(life.try_into().unwrap_or_default())
        .finish()
}
