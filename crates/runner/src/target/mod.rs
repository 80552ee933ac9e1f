//! Connection strings, read by our own parser: a driver's would open local files and sockets, and log options.
//!
//! `paste` removes what surrounds a string, `url` and `pairs` split its syntax into `Settings`, and one module per
//! engine gives those their meaning. In a mangled string any piece may be the password, so no message quotes one.

mod address;
mod pairs;
mod paste;
mod postgres;
mod recognise;
mod settings;
mod sqlite;
#[cfg(test)]
mod tests;
mod url;

use std::borrow::Cow;
use std::fmt;

use askgate_domain::{Code, Engine, Location, Problem, Result, Secret};

use recognise::Family;

const LONGEST: usize = 16 << 10;
const EXAMPLE: &str = "postgresql://user:password@host:5432/database";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TlsRequest {
    /// The string asks for plain text.
    Disable,
    /// Anything else that it says, or nothing.
    Verify,
}

/// A parsed connection string.
#[derive(Clone)]
pub struct Target {
    pub(crate) engine: Engine,
    /// Lower case, without brackets. Empty for a file.
    pub(crate) host: String,
    pub(crate) port: Option<u16>,
    pub(crate) user: String,
    pub(crate) password: Option<Secret>,
    pub(crate) database: String,
    /// A search path in PostgreSQL's own syntax.
    pub(crate) schema: Option<String>,
    pub(crate) tls: TlsRequest,
    pub(crate) require_channel_binding: bool,
    /// Neon's start-up option, whole: `endpoint=ID`.
    pub(crate) endpoint_option: Option<String>,
    /// Options with no effect here. They only tell one string from another.
    ignored_options: Secret,
}

impl Target {
    pub fn parse(text: &Secret) -> Result<Self> {
        let text = text.expose();
        if text.len() > LONGEST {
            return Err(refusal("The connection string is longer than 16 KiB. Send only the string itself."));
        }
        let text = paste::unwrap(text)?;
        if let Some(file) = sqlite::file_part(text) {
            return sqlite::target(file);
        }
        let (family, settings) = match url::split_scheme(text) {
            Some((scheme, rest)) => {
                let family = Family::of_scheme(&scheme.name)?;
                (family, url::read(rest, &scheme))
            }
            None if recognise::is_go_dsn(text) => return Err(not_yet("MySQL")),
            None => {
                let (syntax, settings) = pairs::read(text)?;
                (Family::of_pairs(syntax, &settings)?, Ok(settings))
            }
        };
        match family {
            Family::Postgres => postgres::target(settings?),
            Family::MySql => Err(not_yet("MySQL or MariaDB")),
            Family::MongoDb => Err(not_yet("MongoDB")),
        }
    }

    pub fn location(&self) -> Location {
        Location {
            engine: self.engine,
            host: self.host.clone(),
            port: self.port,
            database: self.database.clone(),
            schema: self.schema.clone(),
        }
    }

    pub fn user(&self) -> &str {
        &self.user
    }

    pub fn password(&self) -> Option<&Secret> {
        self.password.as_ref()
    }

    /// Equal for two spellings of the same string, options included.
    pub fn canonical(&self) -> Secret {
        let parts = (
            (self.engine, &self.host, self.port, &self.database, &self.schema),
            (&self.user, self.password().map(Secret::expose)),
            (self.tls == TlsRequest::Verify, self.require_channel_binding, &self.endpoint_option),
            self.ignored_options.expose(),
        );
        Secret::new(serde_json::to_string(&parts).expect("text and numbers always serialize"))
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target").field("location", &self.location()).finish_non_exhaustive()
    }
}

fn refusal(cause: impl Into<Cow<'static, str>>) -> Problem {
    Code::ConnectionFailed.because(cause)
}

fn not_yet(engine: &str) -> Problem {
    refusal(format!("This is a {engine} connection string, and that engine is not supported yet. PostgreSQL is."))
}

fn unreadable() -> Problem {
    refusal(format!("This is not a connection string that Askgate can read. Write it as {EXAMPLE}."))
}
