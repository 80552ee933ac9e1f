//! The one way to reach a host that a tenant names: address rules, dialling and TLS trust.

mod dial;
mod rules;
mod tls;
mod verifier;

pub use dial::DialError;
pub use rules::AddressRules;
pub use tls::{TlsError, explain_tls_failure, tls_config};
