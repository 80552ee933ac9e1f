//! The HTTP surface: REST and MCP, both thin over `askgate-admin` and `askgate-calls`.

mod auth;
mod body;
mod document;
mod error;
mod mcp;
mod request_id;
mod routes;
mod server;

pub use document::document;
pub use server::{ApiSettings, serve};
