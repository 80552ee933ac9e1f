//! Browser sessions. The cookie's token is stored only as a hash.

use std::net::IpAddr;

use askgate_domain::{Code, Problem, Result, Secret, Timestamp, TokenHash, TokenKind, WorkspaceId, new_id};
use askgate_store::{BrowserSession, MemberRole, Page, PageRequest, Person};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Accounts, password_changed};

/// Where a request came from.
pub struct Browser {
    pub address: Option<IpAddr>,
    pub user_agent: String,
}

/// Someone who is signed in.
pub struct Visitor {
    pub session: BrowserSession,
    csrf_token: blake3::Hash,
}

pub struct NewSession {
    /// For the cookie.
    pub token: Secret,
    pub signed_in: SignedIn,
}

#[derive(Serialize, ToSchema)]
pub struct SignedIn {
    pub email: String,
    /// Send it as `X-CSRF-Token` with every request that is not a GET.
    pub csrf_token: String,
    /// Choose one with `X-Askgate-Workspace`.
    pub workspaces: Vec<Seat>,
}

#[derive(Serialize, ToSchema)]
pub struct Seat {
    pub id: WorkspaceId,
    pub name: String,
    pub role: MemberRole,
}

#[derive(Serialize, ToSchema)]
pub struct SessionView {
    pub id: String,
    pub user_agent: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
    pub current: bool,
}

impl Visitor {
    /// Another site can make the browser send the cookie, but cannot read the token that is derived from it.
    fn new(session: BrowserSession, token: &str) -> Self {
        Self { session, csrf_token: blake3::derive_key("askgate csrf token", token.as_bytes()).into() }
    }

    pub fn check_csrf(&self, sent: &str) -> Result<()> {
        // Hashes compare in constant time.
        if blake3::Hash::from_hex(sent).is_ok_and(|sent| sent == self.csrf_token) {
            return Ok(());
        }
        Err(Code::Forbidden.because("The X-CSRF-Token header is missing or wrong. Reload the page."))
    }
}

impl Accounts {
    pub async fn visitor(&self, token: &str) -> Result<Option<Visitor>> {
        Ok(self.store.directory().session(TokenHash::of(token)).await?.map(|session| Visitor::new(session, token)))
    }

    pub async fn signed_in(&self, visitor: &Visitor) -> Result<SignedIn> {
        let seats = self.store.directory().seats(&visitor.session.person_id).await?.into_iter();
        Ok(SignedIn {
            email: self.person_behind(visitor).await?.email,
            csrf_token: visitor.csrf_token.to_string(),
            workspaces: seats
                .map(|(member, workspace)| Seat { id: workspace.id, name: workspace.name, role: member.role })
                .collect(),
        })
    }

    pub async fn sessions(&self, visitor: &Visitor, request: &PageRequest) -> Result<Page<SessionView>> {
        let sessions = self.store.directory().sessions_of(&visitor.session.person_id).await?;
        Ok(Page::from_all(sessions, request, |session| session.id.clone())?.map(|session| {
            let BrowserSession { id, user_agent, created_at, expires_at, .. } = session;
            SessionView { current: id == visitor.session.id, id, user_agent, created_at, expires_at }
        }))
    }

    pub async fn end_session(&self, visitor: &Visitor, id: &str) -> Result<()> {
        match self.store.directory().end_sessions(&visitor.session.person_id, Some(id)).await? {
            0 => Err(Problem::not_found("session")),
            _ => Ok(()),
        }
    }

    pub(crate) async fn person_behind(&self, visitor: &Visitor) -> Result<Person> {
        let person = self.store.directory().people([visitor.session.person_id.clone()]).await?.pop();
        person.ok_or_else(|| Problem::not_found("person"))
    }

    pub(crate) async fn start_session(&self, person: &Person, browser: &Browser) -> Result<NewSession> {
        let token = TokenKind::Session.generate();
        let session = BrowserSession {
            id: new_id("ses"),
            token_hash: TokenHash::of(token.expose()).to_vec(),
            person_id: person.id.clone(),
            user_agent: browser.user_agent.chars().take(300).collect(),
            created_at: Timestamp::now(),
            expires_at: Timestamp::now().plus(self.session_life),
        };
        self.store.directory().add_session(session.clone()).await?;
        let visitor = Visitor::new(session, token.expose());
        // A reset that came while the old password was being checked has ended every session but this one.
        if self.person_behind(&visitor).await?.password_hash != person.password_hash {
            self.end_session(&visitor, &visitor.session.id).await?;
            return Err(password_changed());
        }
        Ok(NewSession { signed_in: self.signed_in(&visitor).await?, token })
    }
}
