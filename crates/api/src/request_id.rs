//! `X-Request-Id`: the client's is kept when it is sensible, and otherwise one is made.

use actix_web::http::header::HeaderName;
use actix_web::{HttpMessage, HttpRequest};
use askgate_calls::RequestId;
use askgate_domain::new_id;

pub const HEADER: HeaderName = HeaderName::from_static("x-request-id");

/// The same value each time it is called for a request.
pub fn request_id(request: &HttpRequest) -> RequestId {
    let choose = || match request.headers().get(HEADER).and_then(|value| value.to_str().ok()) {
        Some(sent) if (1..=200).contains(&sent.len()) => RequestId::Sent(sent.into()),
        _ => RequestId::Made(new_id("req").into()),
    };
    request.extensions_mut().get_or_insert_with(choose).clone()
}
