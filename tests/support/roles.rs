//! The three holders of a credential, each a [`Client`] that knows its usual calls.

use std::ops::Deref;

use super::{Client, Json, Reply, Value, eventually, json};

/// Something that the API made, as it was when it was read.
pub struct Object {
    pub id: String,
    pub path: String,
    pub body: Value,
}

impl Object {
    #[track_caller]
    pub fn new(collection: &str, body: Value) -> Self {
        let id = body.text("id").to_owned();
        Self { path: format!("{collection}/{id}"), id, body }
    }

    /// The path of something under this object.
    pub fn at(&self, suffix: &str) -> String {
        format!("{}/{suffix}", self.path)
    }
}

/// `base`, with `fields` added or put in the place of its own.
pub fn merged(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}

/// A name that no other call gives.
pub fn unique(prefix: &str) -> String {
    format!("{prefix}_{:08x}", rand::random::<u32>())
}

pub struct Admin {
    pub client: Client,
    pub workspace_id: String,
    pub key: String,
    pub sign_in_link: String,
}

impl Admin {
    #[track_caller]
    pub fn try_register(&self, connection_string: &str) -> Reply {
        self.try_register_with(json!({"connection_string": connection_string}))
    }

    #[track_caller]
    pub fn try_register_with(&self, fields: Value) -> Reply {
        self.post("/v1/connections", merged(json!({"name": unique("shop")}), fields))
    }

    /// Registers a database and waits until its schema has been read.
    #[track_caller]
    pub fn register(&self, connection_string: &str) -> Object {
        self.register_with(json!({"connection_string": connection_string}))
    }

    #[track_caller]
    pub fn register_with(&self, fields: Value) -> Object {
        let connection = Object::new("/v1/connections", self.try_register_with(fields).created());
        let body = self.synced(&connection);
        body.has(json!({"status": "ready"}));
        Object { body, ..connection }
    }

    /// The connection, once it is no longer syncing.
    #[track_caller]
    pub fn synced(&self, connection: &Object) -> Value {
        let mut body = Value::Null;
        eventually("the schema is read", || {
            body = self.get(&connection.path).ok();
            body["status"] != "syncing"
        });
        body
    }

    #[track_caller]
    pub fn resync(&self, connection: &Object) -> Value {
        self.post(&connection.at("resync"), json!({})).expect(202);
        self.synced(connection)
    }

    /// Makes up a name and a title where `fields` has none.
    #[track_caller]
    pub fn try_draft(&self, connection: &Object, fields: Value) -> Reply {
        self.post(&connection.at("questions"), merged(json!({"name": unique("q"), "title": "A question"}), fields))
    }

    #[track_caller]
    pub fn draft(&self, connection: &Object, fields: Value) -> Object {
        Object::new("/v1/questions", self.try_draft(connection, fields).created())
    }

    /// Approves the latest revision.
    #[track_caller]
    pub fn approve(&self, question: &Object) -> Value {
        let revision = self.get(&question.path).ok()["revision"].take();
        self.post(&question.at("approve"), json!({"revision": revision, "accept_risks": true})).ok()
    }

    #[track_caller]
    pub fn approved(&self, connection: &Object, fields: Value) -> Object {
        let question = self.draft(connection, fields);
        Object { body: self.approve(&question), ..question }
    }

    /// An agent with one key.
    #[track_caller]
    pub fn agent(&self, fields: Value) -> Agent {
        let created = self.post("/v1/agents", merged(json!({"name": unique("agent")}), fields)).created();
        self.add_key(Object::new("/v1/agents", created), json!({}))
    }

    /// The same agent under another key.
    #[track_caller]
    pub fn another_key(&self, agent: &Agent, fields: Value) -> Agent {
        self.add_key(Object::new("/v1/agents", agent.object.body.clone()), fields)
    }

    #[track_caller]
    fn add_key(&self, object: Object, fields: Value) -> Agent {
        let key = Object::new(&object.at("keys"), self.post(&object.at("keys"), fields).created());
        Agent { client: self.with_token(key.body.text("key")), object, key }
    }

    /// A conversation's audit records, oldest first.
    #[track_caller]
    pub fn audit(&self, conversation: &Conversation) -> Value {
        let newest_first = self.list(&format!("/v1/audit?conversation_id={}", conversation.object.id));
        newest_first.items().iter().rev().cloned().collect()
    }
}

pub struct Agent {
    pub client: Client,
    pub object: Object,
    pub key: Object,
}

impl Agent {
    #[track_caller]
    pub fn start(&self) -> Conversation {
        self.start_with(json!({}))
    }

    #[track_caller]
    pub fn start_with(&self, fields: Value) -> Conversation {
        let object = Object::new("/v1/conversations", self.post("/v1/conversations", fields).created());
        Conversation { client: self.with_token(object.body.text("token")), object }
    }

    #[track_caller]
    pub fn end(&self, conversation: &Conversation) {
        self.post(&conversation.object.at("end"), json!({})).ok();
    }
}

pub struct Conversation {
    pub client: Client,
    pub object: Object,
}

impl Conversation {
    /// The names of the questions in the catalogue that it started with, sorted.
    pub fn catalogue(&self) -> Vec<&str> {
        let connections = self.object.body["catalogue"]["connections"].items();
        let mut names: Vec<_> =
            connections.iter().flat_map(|c| c["questions"].items()).map(|q| q.text("name")).collect();
        names.sort_unstable();
        names
    }
}

impl Client {
    #[track_caller]
    pub fn ask(&self, name: &str, arguments: Value) -> Reply {
        self.post(&format!("/v1/ask/{name}"), json!({"arguments": arguments}))
    }

    /// A JSON-RPC request to `/mcp`, with no protocol headers but those the client has.
    #[track_caller]
    pub fn mcp(&self, method: &str, params: Value) -> Reply {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.with_header("Accept", "application/json, text/event-stream").post("/mcp", request)
    }

    #[track_caller]
    pub fn call_tool(&self, name: &str, arguments: Value) -> Reply {
        self.mcp("tools/call", json!({"name": name, "arguments": arguments}))
    }
}

/// The answer in the first text block of a successful MCP tool result.
#[track_caller]
pub fn tool_answer(result: &Value) -> Value {
    assert_ne!(result["isError"], true, "{result}");
    serde_json::from_str(result["content"][0].text("text")).unwrap()
}

macro_rules! is_a_client {
    ($($role:ty),*) => {$(
        impl Deref for $role {
            type Target = Client;

            fn deref(&self) -> &Client {
                &self.client
            }
        }
    )*};
}

is_a_client!(Admin, Agent, Conversation, super::Person);
