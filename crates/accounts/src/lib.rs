//! People: how they sign in, which workspaces they belong to, and in what role.

mod links;
mod mail;
mod members;
mod passwords;
mod sessions;
mod sign_in;
mod sso;
mod throttle;

use std::time::Duration;

use askgate_domain::{Code, PersonId, Problem, Result, Timestamp};
use askgate_store::{Person, Store};

pub use links::{IssuedLink, LinkDetails, LinkToken, Redemption, operator_link};
pub use mail::Mailer;
pub use members::{InvitationView, MemberChanges, MemberView, NewInvitation};
pub use sessions::{Browser, NewSession, SessionView, SignedIn, Visitor};
pub use sign_in::{Credentials, PasswordChange, ResetRequest, SignInOptions, SignUp};
pub use sso::{Provider, SsoReturn};

pub struct Accounts {
    pub store: Store,
    /// Links are relative without it.
    pub public_url: Option<String>,
    pub mailer: Option<Mailer>,
    pub provider: Option<Provider>,
    pub open_sign_up: bool,
    pub session_life: Duration,
}

/// The form in which addresses are stored and compared.
pub fn email_address(typed: &str) -> Result<String> {
    let email = typed.trim().to_lowercase();
    match email.parse::<lettre::Address>() {
        Ok(_) if email.len() <= 254 && !email.contains(char::is_control) => Ok(email),
        _ => Err(Problem::invalid("That is not an email address.")),
    }
}

fn password_changed() -> Problem {
    Code::Unauthenticated.because("The password was changed just now. Sign in again.")
}

fn new_person(email: String, email_verified: bool, password_hash: Option<String>) -> Person {
    Person {
        id: PersonId::generate(),
        email,
        email_verified,
        password_hash,
        sso_subject: None,
        created_at: Timestamp::now(),
    }
}
