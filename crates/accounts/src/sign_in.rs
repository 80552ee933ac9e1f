//! Getting in with a password: signing in, signing up, and changing or forgetting it.

use std::sync::Arc;

use askgate_admin::create_workspace;
use askgate_domain::{Code, Problem, Result, Secret};
use askgate_store::{MemberRole, Person};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::links::Invitee;
use crate::members::join;
use crate::{Accounts, Browser, NewSession, Visitor, email_address, new_person, password_changed, passwords};

const GUESS: &str = "password";

#[derive(Serialize, ToSchema)]
pub struct SignInOptions {
    pub sso: bool,
    pub sign_up: bool,
    /// Whether a forgotten password can be reset by mail.
    pub mail: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    pub email: String,
    pub password: Secret,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignUp {
    pub workspace_name: String,
    pub email: String,
    pub password: Secret,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PasswordChange {
    pub current_password: Secret,
    pub new_password: Secret,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetRequest {
    pub email: String,
}

impl Accounts {
    pub fn sign_in_options(&self) -> SignInOptions {
        SignInOptions { sso: self.provider.is_some(), sign_up: self.open_sign_up, mail: self.mailer.is_some() }
    }

    pub async fn sign_in(&self, Credentials { email, password }: Credentials, browser: &Browser) -> Result<NewSession> {
        let person = self.check_password(&email_address(&email)?, password, browser).await?;
        self.start_session(&person, browser).await
    }

    /// Someone who has an account gets a further workspace by giving its password.
    pub async fn sign_up(
        &self,
        SignUp { workspace_name, email, password }: SignUp,
        browser: &Browser,
    ) -> Result<NewSession> {
        if !self.open_sign_up {
            return Err(Code::Forbidden.because("Sign-up is closed here. Ask an owner for an invitation."));
        }
        let email = email_address(&email)?;
        self.throttle("sign-up", &email, browser).await?;
        let known = self.store.directory().person(&email).await?.is_some();
        let person = match known {
            true => self.check_password(&email, password, browser).await?,
            false => new_person(email, false, Some(passwords::hash(password).await?)),
        };
        let change = create_workspace(&self.store, &workspace_name).await?;
        if !known {
            change.directory().add_person(person.clone()).await?;
        }
        join(&change, &person, MemberRole::Owner).await?;
        change.commit().await?;
        self.start_session(&person, browser).await
    }

    /// Ends every session, and starts a new one for this browser.
    pub async fn change_password(
        &self,
        visitor: &Visitor,
        change: PasswordChange,
        browser: &Browser,
    ) -> Result<NewSession> {
        let email = self.person_behind(visitor).await?.email;
        let person = self.check_password(&email, change.current_password, browser).await.map_err(|problem| {
            match problem.code {
                Code::Unauthenticated => Problem::invalid("That is not your present password."),
                _ => problem,
            }
        })?;
        let password_hash = Some(passwords::hash(change.new_password).await?);
        self.replace_password(&person, Person { password_hash, ..person.clone() }, browser).await
    }

    /// Answers the same, and as quickly, whether or not the address has an account.
    pub async fn forgot_password(self: Arc<Self>, request: ResetRequest, browser: &Browser) -> Result<()> {
        if self.mailer.is_none() {
            return Err(
                Code::Forbidden.because("This service sends no mail. Ask an owner or the operator for a reset link.")
            );
        }
        let email = email_address(&request.email)?;
        self.throttle("reset", &email, browser).await?;
        tokio::spawn(async move {
            if self.store.directory().person(&email).await?.is_some() {
                let (link, token) = Invitee { email, workspace_id: None, role: None, issuer_id: None }.link(true);
                self.store.directory().add_link(link.clone()).await?;
                self.deliver(link, &token, None).await?;
            }
            Ok::<_, Problem>(())
        });
        Ok(())
    }

    pub(crate) async fn check_password(&self, email: &str, password: Secret, browser: &Browser) -> Result<Person> {
        self.throttle(GUESS, email, browser).await?;
        let person = self.store.directory().person(email).await?;
        let right =
            passwords::matches(password, person.as_ref().and_then(|person| person.password_hash.clone())).await?;
        let person =
            person.filter(|_| right).ok_or_else(|| Code::Unauthenticated.because("The email or password is wrong."))?;
        self.unthrottle(GUESS, email).await?;
        Ok(person)
    }

    /// Whatever the old password let in, or could have asked for, stops working.
    pub(crate) async fn replace_password(
        &self,
        before: &Person,
        person: Person,
        browser: &Browser,
    ) -> Result<NewSession> {
        let directory = self.store.directory();
        if !directory.update_person(before, person.clone()).await? {
            return Err(password_changed());
        }
        directory.end_sessions(&person.id, None).await?;
        for reset in directory.links_to(&person.email).await?.iter().filter(|link| link.role.is_none()) {
            directory.use_up(reset).await?;
        }
        self.unthrottle(GUESS, &person.email).await?;
        self.start_session(&person, browser).await
    }
}
