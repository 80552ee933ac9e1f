//! `X-Request-Id`: the client's is kept when it is sensible, and otherwise one is made.

use std::rc::Rc;

use actix_web::http::header::HeaderName;
use actix_web::{HttpMessage, HttpRequest};
use askgate_domain::new_id;

pub const HEADER: HeaderName = HeaderName::from_static("x-request-id");

#[derive(Clone)]
struct RequestId(Rc<str>);

/// The same value each time it is called for a request.
pub fn request_id(request: &HttpRequest) -> Rc<str> {
    let mut extensions = request.extensions_mut();
    let id = extensions.get_or_insert_with(|| {
        let sent = request.headers().get(HEADER).and_then(|value| value.to_str().ok());
        RequestId(sent.filter(|sent| (1..=200).contains(&sent.len())).map_or_else(|| new_id("req").into(), Rc::from))
    });
    id.0.clone()
}
