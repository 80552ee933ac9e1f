//! A loopback server in the place of a language model. It gives scripted replies, and records what it is sent.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::Value;

pub struct ModelRequest {
    /// Such as `POST /v1/messages HTTP/1.1`.
    pub line: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub text: String,
    pub at: Instant,
}

#[derive(Default)]
struct State {
    script: VecDeque<String>,
    requests: Vec<ModelRequest>,
}

pub struct ScriptedModel {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl ScriptedModel {
    pub fn start() -> Self {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let model = Self { address: socket.local_addr().unwrap(), state: Arc::default() };
        let state = model.state.clone();
        std::thread::spawn(move || socket.incoming().flatten().for_each(|client| drop(serve(&client, &state))));
        model
    }

    /// Sets the next replies, each made by [`http_reply`]. An empty one hangs up, as does the end of the script.
    pub fn will_send(&self, replies: impl IntoIterator<Item = String>) {
        self.state.lock().unwrap().script = replies.into_iter().collect();
    }

    /// Those since it was last asked.
    pub fn requests(&self) -> Vec<ModelRequest> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

/// Each of the `headers` ends with CRLF.
pub fn http_reply(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

fn serve(mut client: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(client);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let line = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.map_while(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let mut state = state.lock().unwrap();
    let text = String::from_utf8_lossy(&body).into_owned();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    state.requests.push(ModelRequest { line, headers, body, text, at: Instant::now() });
    client.write_all(state.script.pop_front().unwrap_or_default().as_bytes())
}
