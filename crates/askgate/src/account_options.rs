//! Flags for how people sign in.

use std::time::Duration;

use anyhow::Result;
use askgate_accounts::{Accounts, Mailer, Provider};
use askgate_domain::Secret;
use askgate_store::Store;
use clap::Args;
use reqwest::Url;

use crate::cli::{minutes, secret};

#[derive(Args)]
pub struct AccountOptions {
    /// Let anyone create an account and a workspace
    #[arg(long, env = "ASKGATE_OPEN_SIGN_UP")]
    open_sign_up: bool,
    /// How long a sign-in lasts
    #[arg(long, env = "ASKGATE_SESSION_MINUTES", value_name = "N", default_value = "10080", value_parser = minutes)]
    session_minutes: Duration,
    /// Mail invitations and password resets through this server, such as smtps://user:password@host
    #[arg(long, env = "ASKGATE_SMTP_URL", value_name = "URL", hide_env_values = true, value_parser = secret)]
    #[arg(requires_all = ["mail_from", "public_url"])]
    smtp_url: Option<Secret>,
    /// The sender of that mail
    #[arg(long, env = "ASKGATE_MAIL_FROM", value_name = "EMAIL")]
    mail_from: Option<String>,
    /// Offer single sign-on through this OpenID Connect provider
    #[arg(long, env = "ASKGATE_OIDC_ISSUER", value_name = "URL", requires_all = ["oidc_client_id", "public_url"])]
    #[arg(value_parser = issuer)]
    oidc_issuer: Option<String>,
    /// Askgate's client id at that provider
    #[arg(long, env = "ASKGATE_OIDC_CLIENT_ID", value_name = "ID")]
    oidc_client_id: Option<String>,
    /// Its client secret, unless it is a public client
    #[arg(long, env = "ASKGATE_OIDC_CLIENT_SECRET", value_name = "SECRET", hide_env_values = true, value_parser = secret)]
    oidc_client_secret: Option<Secret>,
}

/// Whoever can alter the provider's keys on their way here can sign in as anyone.
fn issuer(text: &str) -> Result<String, &'static str> {
    let is_local = |url: &Url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "https" || url.scheme() == "http" && is_local(url));
    url.map(|_| text.trim().to_owned()).ok_or("expected an https address, or an http one on localhost")
}

impl AccountOptions {
    pub fn accounts(&self, store: Store, public_url: Option<String>) -> Result<Accounts> {
        let mailer = self.smtp_url.as_ref().zip(self.mail_from.as_deref()).map(|(url, from)| Mailer::new(url, from));
        let provider = self.oidc_issuer.clone().zip(self.oidc_client_id.clone()).map(|(issuer, client_id)| Provider {
            issuer,
            client_id,
            client_secret: self.oidc_client_secret.clone(),
            redirect_uri: format!("{}/v1/sso/callback", public_url.as_deref().unwrap_or_default()),
        });
        let (open_sign_up, session_life) = (self.open_sign_up, self.session_minutes);
        Ok(Accounts { store, public_url, mailer: mailer.transpose()?, provider, open_sign_up, session_life })
    }
}
