//! One-time links: invitations and password resets.

use std::time::Duration;

use askgate_domain::{Code, Problem, Result, Secret, Timestamp, TokenHash, TokenKind, WorkspaceId, new_id};
use askgate_store::{Directory, Link, MemberRole, Person};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::members::{adopt_operator_keys, check_may_reset, join};
use crate::sessions::Seat;
use crate::{Accounts, Browser, NewSession, Visitor, email_address, new_person, passwords};

const INVITATION_LIFE: Duration = Duration::from_secs(7 * 24 * 3_600);
const RESET_LIFE: Duration = Duration::from_secs(3_600);

#[derive(Serialize, ToSchema)]
pub struct IssuedLink {
    pub id: String,
    pub email: String,
    /// To hand over. Null when it was mailed.
    pub link: Option<String>,
    pub expires_at: Timestamp,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkToken {
    /// What follows the `#` in the link.
    pub token: Secret,
}

#[derive(Serialize, ToSchema)]
pub struct LinkDetails {
    pub email: String,
    /// What an invitation offers. Null for a password reset.
    pub workspace: Option<Seat>,
    pub has_account: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Redemption {
    pub token: Secret,
    /// A new one; or, to accept an invitation with an account that is not signed in, its present one.
    pub password: Option<Secret>,
}

pub(crate) struct Invitee {
    pub email: String,
    pub workspace_id: Option<WorkspaceId>,
    pub role: Option<MemberRole>,
    pub issuer_id: Option<String>,
}

impl Invitee {
    pub fn link(self, proves_email: bool) -> (Link, Secret) {
        let Self { email, workspace_id, role, issuer_id } = self;
        let token = TokenKind::Link.generate();
        let expires_at = Timestamp::now().plus(if role.is_some() { INVITATION_LIFE } else { RESET_LIFE });
        let token_hash = TokenHash::of(token.expose()).to_vec();
        (Link { id: new_id("lnk"), token_hash, email, workspace_id, role, issuer_id, proves_email, expires_at }, token)
    }
}

/// The token goes in the fragment, which reaches no server's log.
fn address(base: &str, token: &Secret) -> String {
    format!("{base}/link#{}", token.expose())
}

/// An invitation to own the workspace or, with none, a password reset.
pub async fn operator_link(
    directory: &Directory<'_>,
    base: &str,
    email: &str,
    workspace_id: Option<WorkspaceId>,
) -> Result<String> {
    let email = email_address(email)?;
    let role = workspace_id.is_some().then_some(MemberRole::Owner);
    if role.is_none() && directory.person(&email).await?.is_none() {
        return Err(Problem::not_found("account"));
    }
    let (link, token) = Invitee { email, workspace_id, role, issuer_id: None }.link(true);
    directory.add_link(link).await?;
    Ok(address(base, &token))
}

impl Accounts {
    /// Mails the link if there is a mailer, and otherwise returns it.
    pub(crate) async fn deliver(&self, link: Link, token: &Secret, workspace_name: Option<&str>) -> Result<IssuedLink> {
        let mut address = Some(address(self.public_url.as_deref().unwrap_or_default(), token));
        if let Some(mailer) = &self.mailer {
            let sent = mailer.send_link(&link.email, workspace_name, &address.take().unwrap_or_default()).await;
            if sent.is_err() {
                self.store.directory().use_up(&link).await?;
            }
            sent?;
        }
        Ok(IssuedLink { id: link.id, email: link.email, link: address, expires_at: link.expires_at })
    }

    pub async fn inspect_link(&self, LinkToken { token }: LinkToken) -> Result<LinkDetails> {
        let (link, person) = self.find_link(&token).await?;
        let mut workspace = None;
        if let Some((id, role)) = link.workspace_id.zip(link.role) {
            workspace = Some(Seat { name: self.store.workspace(id.clone()).record().await?.name, id, role });
        }
        Ok(LinkDetails { email: link.email, workspace, has_account: person.is_some() })
    }

    pub async fn redeem(&self, sent: Redemption, visitor: Option<&Visitor>, browser: &Browser) -> Result<NewSession> {
        let (link, person) = self.find_link(&sent.token).await?;
        let password = sent.password.ok_or_else(|| Problem::invalid("A password is needed."));
        let person = match (link.role, person) {
            (None, None) => return Err(gone()),
            (None, Some(person)) => return self.reset_password(&link, person, password?, browser).await,
            // An invitation never sets the password of an account that exists, or any owner could take any account.
            (Some(_), Some(person)) if visitor.is_some_and(|visitor| visitor.session.person_id == person.id) => person,
            (Some(_), Some(person)) => self.check_password(&person.email, password?, browser).await?,
            (Some(_), None) => {
                new_person(link.email.clone(), link.proves_email, Some(passwords::hash(password?).await?))
            }
        };
        self.accept(&link, &person).await?;
        self.start_session(&person, browser).await
    }

    /// Uses up an invitation, and stores the person if they are new.
    pub(crate) async fn accept(&self, link: &Link, person: &Person) -> Result<()> {
        let (workspace, role) = link.workspace_id.clone().zip(link.role).ok_or_else(gone)?;
        let change = self.store.workspace(workspace).change_access().await?;
        let directory = change.directory();
        if !directory.use_up(link).await? {
            return Err(gone());
        }
        if directory.people([person.id.clone()]).await?.is_empty() {
            directory.add_person(person.clone()).await?;
        }
        join(&change, person, role).await?;
        if link.issuer_id.is_none() {
            adopt_operator_keys(&change, person).await?;
        }
        change.commit().await
    }

    async fn reset_password(
        &self,
        link: &Link,
        person: Person,
        password: Secret,
        browser: &Browser,
    ) -> Result<NewSession> {
        let password_hash = Some(passwords::hash(password).await?);
        let directory = self.store.directory();
        // The person may have joined another workspace since an owner issued this.
        if let Some(issuing) = &link.workspace_id {
            check_may_reset(&directory, issuing, &person.id).await?;
        }
        if !directory.use_up(link).await? {
            return Err(gone());
        }
        // The owner may have used the link themselves. The next single sign-on then starts afresh, and shuts them out.
        let sso_subject = person.sso_subject.clone().filter(|_| link.proves_email);
        let changed = Person { password_hash, sso_subject, email_verified: link.proves_email, ..person.clone() };
        self.replace_password(&person, changed, browser).await
    }

    async fn find_link(&self, token: &Secret) -> Result<(Link, Option<Person>)> {
        let link = self.store.directory().link(TokenHash::of(token.expose().trim())).await?.ok_or_else(gone)?;
        let person = self.store.directory().person(&link.email).await?;
        Ok((link, person))
    }
}

fn gone() -> Problem {
    Code::NotFound.because("This link has been used, has expired or was withdrawn. Ask for a new one.")
}
