//! Just enough of an API client for the demo.

use anyhow::{Context, Result, ensure};
use askgate_domain::Secret;
use serde_json::Value;
use ureq::http::Request;

pub struct Client {
    pub base: String,
    pub credential: Secret,
    http: ureq::Agent,
}

impl Client {
    pub fn new(base: String, credential: Secret) -> Self {
        let http = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { base, credential, http }
    }

    /// A client for the same service, holding the credential in `field` of an answer.
    pub fn with_credential(&self, answer: &Value, field: &str) -> Result<Self> {
        Ok(Self::new(self.base.clone(), Secret::new(text(answer, field)?)))
    }

    /// The status and body, also of a refusal.
    pub fn attempt(&self, method: &str, path: &str, body: Option<Value>) -> Result<(u16, Value)> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.base))
            .header("Authorization", format!("Bearer {}", self.credential.expose()))
            .body(body.map(|body| body.to_string()).unwrap_or_default())?;
        let mut response = self.http.run(request)?;
        Ok((response.status().as_u16(), response.body_mut().read_json()?))
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        succeeded(path, self.attempt("GET", path, None)?)
    }

    pub fn post(&self, path: &str, body: Value) -> Result<Value> {
        succeeded(path, self.attempt("POST", path, Some(body))?)
    }

    /// Creates an object in a collection, unless an earlier run left one of that name.
    pub fn find_or_create(&self, path: &str, new: Value) -> Result<Value> {
        let listed = self.get(&format!("{path}?limit=500"))?;
        match listed["items"].as_array().into_iter().flatten().find(|item| item["name"] == new["name"]) {
            Some(found) => Ok(found.clone()),
            None => self.post(path, new),
        }
    }
}

pub fn text<'a>(object: &'a Value, field: &str) -> Result<&'a str> {
    object[field].as_str().with_context(|| format!("the answer has no `{field}`"))
}

fn succeeded(path: &str, (status, body): (u16, Value)) -> Result<Value> {
    ensure!(status < 300, "the demo's call to {path} failed: {}", body["detail"]);
    Ok(body)
}
