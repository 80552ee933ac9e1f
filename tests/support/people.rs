//! People in a browser: how they get a session, and what an owner usually does with one.

use super::{Admin, Client, Json, Node, Object, Reply, Site, Value, json, unique};

pub const PASSPHRASE: &str = "seven green lanterns";
pub const NEW_PASSPHRASE: &str = "nine paper boats";

pub fn new_email() -> String {
    format!("{}@example.com", unique("person"))
}

pub fn link_token(link: &str) -> &str {
    link.trim().split_once('#').unwrap().1
}

pub struct Person {
    pub client: Client,
    /// Empty for someone in no workspace.
    pub id: String,
    pub email: String,
    pub token: String,
    pub body: Value,
}

/// A running Askgate with one workspace, whose owner is signed in. It has no database.
pub struct Office {
    pub node: Node,
    pub admin: Admin,
    pub owner: Person,
    pub site: Site,
}

impl Office {
    pub fn new() -> Self {
        Self::on(Site::new())
    }

    pub fn on(site: Site) -> Self {
        let node = site.serve();
        let admin = site.workspace(&node);
        Self { owner: admin.owner(&node), node, admin, site }
    }
}

impl Admin {
    /// Uses the link that came with the workspace.
    #[track_caller]
    pub fn owner(&self, node: &Node) -> Person {
        node.redeem(&self.sign_in_link).person(node)
    }
}

impl Node {
    #[track_caller]
    pub fn sign_in(&self, email: &str, password: &str) -> Reply {
        self.anonymous().post("/v1/session", json!({"email": email, "password": password}))
    }

    #[track_caller]
    pub fn redeem(&self, link: &str) -> Reply {
        self.redeem_with(link, PASSPHRASE)
    }

    #[track_caller]
    pub fn redeem_with(&self, link: &str, password: &str) -> Reply {
        self.anonymous().post("/v1/links/redeem", json!({"token": link_token(link), "password": password}))
    }
}

impl Reply {
    /// Whoever this reply signed in.
    #[track_caller]
    pub fn person(&self, node: &Node) -> Person {
        let Some(line) = self.cookie("askgate_session") else { panic!("no session: {self}") };
        let cookie = line.split(';').next().unwrap();
        let client = node.anonymous().with_header("Cookie", cookie);
        let body = client.get("/v1/session").ok();
        let members = if body["workspaces"] == json!([]) { json!([]) } else { client.list("/v1/members") };
        let member = members.items().iter().find(|member| member["email"] == body["email"]);
        Person {
            client: client.with_header("X-CSRF-Token", body.text("csrf_token")),
            id: member.map(|member| member.text("id").to_owned()).unwrap_or_default(),
            email: body.text("email").to_owned(),
            token: cookie.split_once('=').unwrap().1.to_owned(),
            body,
        }
    }
}

impl Person {
    #[track_caller]
    pub fn invite(&self, email: &str, role: &str) -> Value {
        self.post("/v1/invitations", json!({"email": email, "role": role})).created()
    }

    /// A new member, signed in.
    #[track_caller]
    pub fn add(&self, node: &Node, role: &str) -> Person {
        node.redeem(self.invite(&new_email(), role).text("link")).person(node)
    }

    #[track_caller]
    pub fn api_key(&self, kind: &str) -> Object {
        Object::new("/v1/api-keys", self.post("/v1/api-keys", json!({"name": unique("key"), "kind": kind})).created())
    }

    #[track_caller]
    pub fn try_reset(&self, member: &Person) -> Reply {
        self.post(&format!("{}/reset", member.path()), json!({}))
    }

    pub fn path(&self) -> String {
        format!("/v1/members/{}", self.id)
    }

    #[track_caller]
    pub fn assert_signed_out(&self) {
        self.get("/v1/session").unauthenticated();
    }
}
