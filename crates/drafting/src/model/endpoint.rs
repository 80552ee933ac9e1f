//! One exchange with the operator's model endpoint, bounded in time and size.
//!
//! What the endpoint or the HTTP client says of a failure is never passed on: it can quote the key or the address.

use std::time::Duration;

use askgate_domain::{Code, Problem, Result};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, Response, StatusCode, Url};
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::wire::Completion;
use super::{ModelApi, ModelSettings};

const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
/// For every attempt and wait together.
const TIME_LIMIT: Duration = Duration::from_secs(180);
const MOST_RETRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// An admin is waiting, so an endpoint that asks for longer is given up on.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_REPLY_BYTES: usize = 1 << 20;

pub(super) struct Endpoint {
    client: Client,
    api: ModelApi,
    address: Url,
    model: String,
}

enum Failure {
    Lasting(&'static str),
    /// With the wait that the endpoint asked for.
    Passing(&'static str, Option<Duration>),
}

impl Endpoint {
    pub fn new(ModelSettings { api, url, model, key }: ModelSettings) -> Result<Self> {
        let base = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let base = base.ok_or_else(|| Problem::invalid("`--drafting-url` must be an https:// or http:// address."))?;
        let model = model.trim().to_owned();
        if model.is_empty() {
            return Err(Problem::invalid("`--drafting-model` must name a model."));
        }
        let headers = api.headers(key.as_ref().map(|key| key.expose().trim()).filter(|key| !key.is_empty()));
        let headers = headers.ok_or_else(|| Problem::invalid("ASKGATE_DRAFTING_KEY must be one line of text."))?;
        // A redirect would carry the key and the schema elsewhere. A kept connection would tie us to one runtime.
        let client = Client::builder().redirect(Policy::none()).pool_max_idle_per_host(0);
        let client = client.user_agent("askgate").default_headers(headers).connect_timeout(TIME_TO_CONNECT).build();
        let client =
            client.map_err(|_| unavailable("needs the system's CA certificates, which could not be loaded"))?;
        Ok(Self { client, api, address: api.address(base), model })
    }

    pub async fn complete(&self, rules: &str, request: &str) -> Result<Completion> {
        let body = self.api.body(&self.model, rules, request);
        let outcome = timeout(TIME_LIMIT, self.persist(&body)).await.unwrap_or(Err("did not answer in time"));
        outcome.map_err(unavailable).inspect_err(|problem| tracing::warn!("{}", problem.detail))
    }

    async fn persist(&self, body: &Value) -> Result<Completion, &'static str> {
        let mut retries = 0;
        loop {
            match self.attempt(body).await {
                Ok(completion) => return Ok(completion),
                Err(Failure::Passing(_, asked)) if retries < MOST_RETRIES && asked <= Some(LONGEST_WAIT) => {
                    sleep(asked.unwrap_or(FIRST_WAIT * 2_u32.pow(retries))).await;
                    retries += 1;
                }
                Err(Failure::Passing(cause, _) | Failure::Lasting(cause)) => return Err(cause),
            }
        }
    }

    async fn attempt(&self, body: &Value) -> Result<Completion, Failure> {
        let sent = self.client.post(self.address.clone()).json(body).send().await;
        let response = sent.map_err(|_| {
            Failure::Passing("could not be reached. Check `--drafting-url`, and that its certificate is trusted", None)
        })?;
        if !response.status().is_success() {
            return Err(failure(response.status(), response.headers()));
        }
        let completion = self.api.completion(&read_body(response).await?);
        completion.ok_or(Failure::Lasting("answered in an unknown format. Check `--drafting-api` and `--drafting-url`"))
    }
}

fn unavailable(cause: &str) -> Problem {
    Code::Unavailable.because(format!("The model endpoint {cause}."))
}

fn failure(status: StatusCode, headers: &HeaderMap) -> Failure {
    match status.as_u16() {
        429 => Failure::Passing("is limiting requests. Try again later, or check the account's quota", wait(headers)),
        408 | 409 | 500.. => Failure::Passing("is failing or overloaded. Try again later", wait(headers)),
        300..=399 => Failure::Lasting("answered with a redirect, which is not followed. Check `--drafting-url`"),
        401 | 403 => Failure::Lasting("did not accept the key. Check ASKGATE_DRAFTING_KEY"),
        404 => Failure::Lasting("has no such address or model. Check `--drafting-url` and `--drafting-model`"),
        _ => {
            Failure::Lasting("refused the request. Check `--drafting-api`, `--drafting-model` and the account's credit")
        }
    }
}

/// `Retry-After` holds seconds or a date.
fn wait(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?;
    let until =
        || Some(Timestamp::now().duration_until(DateTimeParser::new().parse_timestamp(text).ok()?).as_secs_f64());
    Duration::try_from_secs_f64(text.parse().ok().or_else(until)?).ok()
}

async fn read_body(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| Failure::Passing("broke off its reply", None))? {
        if body.len() + chunk.len() > MOST_REPLY_BYTES {
            return Err(Failure::Lasting("sent a reply that is too large"));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
