//! Extractors that turn a bearer credential into who is asking. A handler that takes one is protected by it.

use std::ops::Deref;
use std::sync::Arc;

use actix_web::dev::Payload;
use actix_web::http::header::AUTHORIZATION;
use actix_web::{FromRequest, HttpRequest};
use askgate_admin::Admin;
use askgate_calls::{AgentKey, Gateway, Session, unauthenticated};
use askgate_domain::{Code, Problem, Result, TokenHash, TokenKind};
use askgate_store::Key;
use futures_util::future::LocalBoxFuture;

use crate::ApiSettings;
use crate::error::ApiError;
use crate::request_id::request_id;

pub struct Auth<T>(T);

/// The model's side of a conversation.
pub struct Conversation {
    pub gateway: Arc<Gateway>,
    pub session: Arc<Session>,
}

pub trait Principal: Sized + 'static {
    const KIND: TokenKind;
    const NAME: &str;

    async fn identify(gateway: Arc<Gateway>, token: &str, request: &HttpRequest) -> Result<Self>;
}

impl Principal for Admin {
    const KIND: TokenKind = TokenKind::ApiKey;
    const NAME: &str = "an admin's API key";

    async fn identify(gateway: Arc<Gateway>, token: &str, request: &HttpRequest) -> Result<Self> {
        let key = live_key(&gateway, token).await?;
        let tenant = gateway.tenant(&key.workspace_id);
        Ok(Self {
            settings: settings(request).admin.clone(),
            gateway,
            tenant,
            actor_id: key.id.to_string(),
            request_id: Some(request_id(request).as_str().to_owned()),
        })
    }
}

impl Principal for AgentKey {
    const KIND: TokenKind = TokenKind::AgentKey;
    const NAME: &str = "an agent key";

    async fn identify(gateway: Arc<Gateway>, token: &str, _: &HttpRequest) -> Result<Self> {
        let key = live_key(&gateway, token).await?;
        let tenant = gateway.tenant(&key.workspace_id);
        Ok(Self { gateway, tenant, agent_id: key.agent_id.ok_or_else(unauthenticated)?, key_id: key.id })
    }
}

impl Principal for Conversation {
    const KIND: TokenKind = TokenKind::Conversation;
    const NAME: &str = "a conversation token, from POST /v1/conversations";

    async fn identify(gateway: Arc<Gateway>, token: &str, _: &HttpRequest) -> Result<Self> {
        Ok(Self { session: gateway.session(token).await?, gateway })
    }
}

impl<T: Principal> FromRequest for Auth<T> {
    type Error = ApiError;
    type Future = LocalBoxFuture<'static, Result<Self, ApiError>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        Box::pin(async move {
            let gateway = gateway(&request);
            let token = bearer(&request).ok_or_else(unauthenticated)?;
            let kind = TokenKind::of(token).ok_or_else(unauthenticated)?;
            if kind != T::KIND {
                return Err(Box::pin(wrong_kind(&gateway, kind, token, T::NAME)).await.into());
            }
            Ok(Self(T::identify(gateway, token, &request).await?))
        })
    }
}

impl<T> Deref for Auth<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub fn gateway(request: &HttpRequest) -> Arc<Gateway> {
    request.app_data::<Arc<Gateway>>().expect("the server registers the gateway").clone()
}

pub fn settings(request: &HttpRequest) -> &ApiSettings {
    request.app_data().expect("the server registers its settings")
}

fn bearer(request: &HttpRequest) -> Option<&str> {
    let (scheme, token) = request.headers().get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

async fn live_key(gateway: &Gateway, token: &str) -> Result<Key> {
    gateway.store().live_key(TokenHash::of(token)).await?.ok_or_else(unauthenticated)
}

/// 403 for a working credential of another kind, and 401 for one that does not work at all.
async fn wrong_kind(gateway: &Gateway, kind: TokenKind, token: &str, needed: &str) -> Problem {
    let works = async {
        match kind {
            TokenKind::Conversation => gateway.catalogue(&*gateway.session(token).await?).await.map(drop),
            TokenKind::ApiKey | TokenKind::AgentKey => live_key(gateway, token).await.map(drop),
        }
    };
    works.await.err().unwrap_or_else(|| Code::Forbidden.because(format!("This call needs {needed}.")))
}
