//! A blocking HTTP client that carries one credential.

use std::io::Write;
use std::net::TcpStream;
use std::sync::{Arc, LazyLock, Mutex};

use ureq::http::{HeaderMap, Request};

use super::{Json, Node, PASSWORD_HALVES, PATIENCE, Value, assert_omits};

pub(super) static AGENT: LazyLock<ureq::Agent> = LazyLock::new(|| {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
    // With no idle connections, no request can race the server closing one.
    config.max_idle_connections(0).timeout_global(Some(PATIENCE * 2)).build().into()
});

/// Shared by a node and its clients, so that they follow it across a restart.
#[derive(Default)]
pub(super) struct Endpoint {
    pub address: Mutex<String>,
    pub replies: Mutex<String>,
}

#[derive(Clone)]
pub struct Client {
    pub(super) endpoint: Arc<Endpoint>,
    pub(super) headers: Vec<(String, String)>,
}

impl Client {
    /// Replaces any header of the same name.
    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        client.headers.push((name.to_owned(), value.to_owned()));
        client
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header("Authorization", &format!("Bearer {token}"))
    }

    /// The same credential, sent to another node.
    pub fn on(&self, node: &Node) -> Self {
        Self { headers: self.headers.clone(), ..node.anonymous() }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, b"")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn patch(&self, path: &str, body: Value) -> Reply {
        self.send("PATCH", path, body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, b"")
    }

    /// The items of every page of a list, as one array.
    #[track_caller]
    pub fn list(&self, path: &str) -> Value {
        let mut page = self.get(path).ok();
        let mut items = page["items"].items().to_vec();
        while let Some(cursor) = page["next_cursor"].as_str() {
            let separator = if path.contains('?') { '&' } else { '?' };
            page = self.get(&format!("{path}{separator}cursor={}", url_encoded(cursor))).ok();
            items.extend_from_slice(page["items"].items());
        }
        items.into()
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Reply {
        let mut request = Request::builder().method(method).uri(format!("http://{}{path}", self.address()));
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let (parts, mut body) = AGENT.run(request.body(body).unwrap()).expect("Askgate gave no reply").into_parts();
        let text = body.read_to_string().unwrap();
        let reply =
            Reply { to: format!("{method} {path:.200}"), status: parts.status.as_u16(), headers: parts.headers, text };

        let everything = format!("{:?}\n{}\n", reply.headers, reply.text);
        assert_ne!(reply.status, 500, "{reply}");
        assert_omits(&everything, &PASSWORD_HALVES);
        self.endpoint.replies.lock().unwrap().push_str(&everything);
        reply
    }

    /// Writes a POST and leaves the reply unread. Dropping the stream hangs up.
    pub fn begin_post(&self, path: &str, body: Value) -> TcpStream {
        let mut stream = self.hold_post(path, body);
        stream.write_all(b"}").unwrap();
        stream
    }

    /// Writes all of a POST but its closing brace.
    pub fn hold_post(&self, path: &str, body: Value) -> TcpStream {
        let mut stream = TcpStream::connect(self.address()).unwrap();
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (host, body) = (self.address(), body.to_string());
        let request =
            format!("POST {path} HTTP/1.1\r\nHost: {host}\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(request.strip_suffix('}').unwrap().as_bytes()).unwrap();
        stream
    }

    pub fn address(&self) -> String {
        self.endpoint.address.lock().unwrap().clone()
    }
}

pub fn url_encoded(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}

pub struct Reply {
    to: String,
    pub status: u16,
    headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The whole `Set-Cookie` line for a name.
    pub fn cookie(&self, name: &str) -> Option<&str> {
        self.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap()).find(|line| line.starts_with(name))
    }

    /// Asserts the status, and gives the body: null when there is none.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self}");
        if self.text.is_empty() {
            return Value::Null;
        }
        let Ok(body) = serde_json::from_str(&self.text) else { panic!("not JSON: {self}") };
        body
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        self.expect(200)
    }

    #[track_caller]
    pub fn created(&self) -> Value {
        self.expect(201)
    }

    #[track_caller]
    pub fn rows(&self) -> Value {
        self.ok()["rows"].take()
    }

    /// Asserts a problem document with this status and code, and gives its detail.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str) -> String {
        let problem = self.expect(status);
        assert!(self.header("content-type").starts_with("application/problem+json"), "{self}");
        problem.has(serde_json::json!({"code": code, "status": status, "rows": null})).text("detail").to_owned()
    }

    #[track_caller]
    pub fn invalid(&self) -> String {
        self.problem(422, "invalid_arguments")
    }

    #[track_caller]
    pub fn not_found(&self) -> String {
        self.problem(404, "not_found")
    }

    #[track_caller]
    pub fn forbidden(&self) -> String {
        self.problem(403, "forbidden")
    }

    #[track_caller]
    pub fn unauthenticated(&self) -> String {
        self.problem(401, "unauthenticated")
    }
}

impl std::fmt::Display for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} answered {}: {:.2000}", self.to, self.status, self.text)
    }
}
