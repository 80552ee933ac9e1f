//! JSON-RPC framing, and the rules that tell MCP's two protocol families apart.

use std::borrow::Cow;
use std::sync::LazyLock;

use actix_web::HttpRequest;
use actix_web::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::auth::header;

/// Newest first.
pub const HANDSHAKE_VERSIONS: [&str; 3] = ["2025-11-25", "2025-06-18", "2025-03-26"];
pub const STATELESS_VERSION: &str = "2026-07-28";
const VERSION_HEADER: &str = "mcp-protocol-version";

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Starts with `initialize`.
    Handshake,
    /// States its version in every request.
    Stateless,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    #[serde(borrow)]
    jsonrpc: Cow<'a, str>,
    #[serde(borrow)]
    pub id: Option<&'a RawValue>,
    /// Absent from a client's response to a server, which we accept and ignore.
    pub method: Option<String>,
    pub params: Option<Params>,
    #[serde(alias = "error")]
    result: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params {
    pub name: Option<String>,
    pub arguments: Value,
    pub cursor: Option<IgnoredAny>,
    pub protocol_version: Option<String>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
}

#[derive(Deserialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<String>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<IgnoredAny>,
}

impl<'a> Message<'a> {
    pub fn read(body: &'a [u8], request: &HttpRequest) -> Result<(Self, Family), (Option<&'a RawValue>, Fault)> {
        let message: Self = serde_json::from_slice(body).map_err(|error| {
            (
                None,
                if error.is_data() {
                    Fault::invalid_request()
                } else {
                    Fault::new(-32700, "The body is not valid JSON.")
                },
            )
        })?;
        let id_is_valid =
            message.id.is_none_or(|id| id.get().starts_with(|c: char| c == '"' || c == '-' || c.is_ascii_digit()));
        if message.jsonrpc != "2.0" || !id_is_valid || (message.method.is_none() && message.result.is_none()) {
            return Err((None, Fault::invalid_request()));
        }
        match message.family(request) {
            Ok(family) => Ok((message, family)),
            Err(fault) => Err((message.id, fault)),
        }
    }

    fn family(&self, request: &HttpRequest) -> Result<Family, Fault> {
        let stated = header(request, VERSION_HEADER);
        let meta = self.params.as_ref().and_then(|params| params.meta.as_ref());
        let version = meta.and_then(|meta| meta.version.as_deref());
        if version.is_none() {
            match stated {
                None => return Ok(Family::Handshake),
                Some(stated) if HANDSHAKE_VERSIONS.contains(&stated) => return Ok(Family::Handshake),
                Some(STATELESS_VERSION) if self.id.is_none() => return Ok(Family::Stateless),
                Some(STATELESS_VERSION) => {}
                Some(stated) => return Err(Fault::unsupported_version(stated)),
            }
        }
        let Some(version) = version.filter(|_| meta.is_some_and(|meta| meta.capabilities.is_some())) else {
            return Err(Fault::invalid_params(
                "`_meta` must state the protocol version and the client's capabilities.",
            ));
        };
        let name = self.params.as_ref().and_then(|params| params.name.as_deref());
        let name_agrees = self.method.as_deref() != Some("tools/call")
            || header(request, "mcp-name").and_then(decode_name).as_deref() == name.map(str::as_bytes);
        if stated != Some(version) || header(request, "mcp-method") != self.method.as_deref() || !name_agrees {
            return Err(Fault::new(
                -32020,
                "MCP-Protocol-Version, Mcp-Method and Mcp-Name must equal the body's values.",
            ));
        }
        if version != STATELESS_VERSION {
            return Err(Fault::unsupported_version(version));
        }
        Ok(Family::Stateless)
    }
}

/// Only the oldest revision has batches, and it is the one assumed when none is stated.
pub fn takes_batches(request: &HttpRequest) -> bool {
    header(request, VERSION_HEADER).is_none_or(|version| version == HANDSHAKE_VERSIONS[2])
}

fn decode_name(name: &str) -> Option<Cow<'_, [u8]>> {
    match name.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => BASE64_STANDARD.decode(encoded).ok().map(Cow::Owned),
        None => Some(Cow::Borrowed(name.as_bytes())),
    }
}

pub fn server_info() -> Value {
    json!({ "name": "askgate", "version": env!("CARGO_PKG_VERSION") })
}

impl Family {
    /// A response whose result object has these `members`.
    pub fn result(self, id: Option<&RawValue>, members: &[u8]) -> Vec<u8> {
        static STATELESS_MEMBERS: LazyLock<String> = LazyLock::new(|| {
            format!(
                r#","resultType":"complete","_meta":{}"#,
                json!({ "io.modelcontextprotocol/serverInfo": server_info() })
            )
        });
        let extra = if self == Self::Stateless { STATELESS_MEMBERS.as_bytes() } else { b"" };
        let id = id.map_or("null", RawValue::get).as_bytes();
        [br#"{"jsonrpc":"2.0","id":"#, id, br#","result":{"#, members, extra, b"}}"].concat()
    }
}

pub struct Fault {
    code: i32,
    message: Cow<'static, str>,
    requested_version: Option<String>,
}

impl Fault {
    const UNKNOWN_METHOD: i32 = -32601;

    fn new(code: i32, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into(), requested_version: None }
    }

    pub fn invalid_request() -> Self {
        Self::new(-32600, "This is not a JSON-RPC 2.0 request that MCP allows.")
    }

    pub fn unknown_method() -> Self {
        Self::new(Self::UNKNOWN_METHOD, "There is no such method.")
    }

    pub fn invalid_params(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(-32602, message)
    }

    fn unsupported_version(requested: &str) -> Self {
        Self { requested_version: Some(requested.to_owned()), ..Self::new(-32022, "Unsupported protocol version.") }
    }

    /// Handshake clients expect their errors under HTTP 200.
    pub fn respond(self, id: Option<&RawValue>, family: Family) -> (StatusCode, Vec<u8>) {
        let status = match (family, self.code) {
            (Family::Handshake, _) => StatusCode::OK,
            (Family::Stateless, Self::UNKNOWN_METHOD) => StatusCode::NOT_FOUND,
            (Family::Stateless, _) => StatusCode::BAD_REQUEST,
        };
        let mut error = json!({ "code": self.code, "message": self.message });
        if let Some(requested) = self.requested_version {
            error["data"] = json!({ "supported": [STATELESS_VERSION], "requested": requested });
        }
        (status, json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string().into())
    }
}
