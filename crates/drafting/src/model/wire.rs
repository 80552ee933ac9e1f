//! The requests and replies of each vendor's API.

use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

use super::ModelApi;

/// Anthropic requires a limit. The others disagree on its name, so there the bounds on time and size serve.
const MOST_TOKENS: u32 = 8_192;

pub(super) struct Completion {
    pub text: String,
    pub cut_short: bool,
}

impl ModelApi {
    /// Takes the base as the vendor's SDK does, with `/v1`, or as the whole address.
    pub(super) fn address(self, mut base: Url) -> Url {
        let path = base.path().trim_end_matches('/');
        let path = match self {
            Self::OpenAi if path.is_empty() => "/v1/chat/completions".to_owned(),
            Self::OpenAi => format!("{}/chat/completions", path.trim_end_matches("/chat/completions")),
            Self::Anthropic => format!("{}/v1/messages", path.trim_end_matches("/messages").trim_end_matches("/v1")),
        };
        base.set_path(&path);
        base
    }

    /// `None` for a key that no header can carry.
    pub(super) fn headers(self, key: Option<&str>) -> Option<HeaderMap> {
        let mut headers = HeaderMap::new();
        if self == Self::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = key {
            let (name, scheme) = match self {
                Self::OpenAi => (AUTHORIZATION, "Bearer "),
                Self::Anthropic => (HeaderName::from_static("x-api-key"), ""),
            };
            let mut value = HeaderValue::try_from(format!("{scheme}{key}")).ok()?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Some(headers)
    }

    /// Nothing optional is sent: some models refuse a temperature, and some servers a response format.
    pub(super) fn body(self, model: &str, rules: &str, request: &str) -> Value {
        let request = json!({"role": "user", "content": request});
        match self {
            Self::OpenAi => json!({"model": model, "messages": [{"role": "system", "content": rules}, request]}),
            Self::Anthropic => {
                json!({"model": model, "max_tokens": MOST_TOKENS, "system": rules, "messages": [request]})
            }
        }
    }

    pub(super) fn completion(self, body: &[u8]) -> Option<Completion> {
        let body: Value = serde_json::from_slice(body).ok()?;
        let (content, cut_short) = match self {
            Self::OpenAi => {
                let choice = &body["choices"][0];
                (&choice.get("message")?["content"], choice["finish_reason"] == "length")
            }
            Self::Anthropic => (body.get("content")?, body["stop_reason"] == "max_tokens"),
        };
        let text = match content {
            Value::Array(blocks) => blocks
                .iter()
                .filter(|block| block["type"] == "text")
                .filter_map(|block| block["text"].as_str())
                .collect(),
            // A refusal has no content.
            _ => content.as_str().unwrap_or_default().to_owned(),
        };
        Some(Completion { text, cut_short })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_given_as_a_base_or_whole() {
        let address = |api: ModelApi, path: &str| api.address(format!("https://m.example{path}").parse().unwrap());
        for path in ["", "/v1", "/v1/", "/v1/chat/completions"] {
            assert_eq!(address(ModelApi::OpenAi, path).path(), "/v1/chat/completions");
        }
        for path in ["", "/v1", "/v1/", "/v1/messages"] {
            assert_eq!(address(ModelApi::Anthropic, path).path(), "/v1/messages");
        }
        assert_eq!(address(ModelApi::OpenAi, "/own?v=2").as_str(), "https://m.example/own/chat/completions?v=2");
    }
}
