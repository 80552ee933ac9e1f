//! Mails one-time links, as plain text.

use std::time::Duration;

use askgate_domain::{Code, Problem, Result, Secret};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};

const PATIENCE: Duration = Duration::from_secs(20);

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(url: &Secret, from: &str) -> Result<Self> {
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url.expose())
            .map_err(|_| Problem::invalid("the SMTP URL must look like smtps://user:password@host"))?;
        let from = from.parse().map_err(|_| Problem::invalid("--mail-from must be an email address"))?;
        Ok(Self { transport: transport.build(), from })
    }

    /// An invitation when there is a `workspace`, and otherwise a password reset.
    pub(crate) async fn send_link(&self, to: &str, workspace: Option<&str>, link: &str) -> Result<()> {
        let (subject, body) = match workspace {
            Some(name) => (
                "You are invited to Askgate",
                format!("You are invited to the workspace \"{name}\". This link works once, for a week:"),
            ),
            None => {
                ("Reset your Askgate password", "This link sets a new password. It works once, for an hour:".to_owned())
            }
        };
        let send = async {
            let message = Message::builder()
                .from(self.from.clone())
                .to(to.parse()?)
                .subject(subject)
                .header(ContentType::TEXT_PLAIN);
            let message = message.body(format!("{body}\n\n{link}\n\nIf you did not expect this, ignore it.\n"))?;
            tokio::time::timeout(PATIENCE, self.transport.send(message)).await??;
            Ok(())
        };
        send.await.map_err(|error: Box<dyn std::error::Error + Send + Sync>| {
            tracing::error!(%error, "a mail was not sent");
            Code::Unavailable.because("The mail could not be sent. Try again, or tell the operator.")
        })
    }
}
