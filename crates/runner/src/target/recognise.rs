//! Which engine a connection string is for.

use askgate_domain::{Problem, Result};

use super::pairs::Syntax;
use super::settings::{HOST, Keys, PORT, Settings, normal_key};
use super::{EXAMPLE, refusal};

/// The engines whose network connection strings are recognised.
#[derive(Clone, Copy)]
pub(super) enum Family {
    Postgres,
    MySql,
    MongoDb,
}

const SQL_SERVER_KEYS: Keys =
    &["initialcatalog", "encrypt", "trustedconnection", "multipleactiveresultsets", "applicationintent"];

impl Family {
    pub fn of_scheme(scheme: &str) -> Result<Self> {
        // What follows a `+` names a client library.
        match scheme.split('+').next().unwrap_or(scheme) {
            "postgres" | "postgresql" | "pgsql" | "postgis" => Ok(Self::Postgres),
            "mysql" | "mysql2" | "mariadb" => Ok(Self::MySql),
            "mongodb" => Ok(Self::MongoDb),
            "sqlserver" | "mssql" => Err(sql_server()),
            "http" | "https" => Err(refusal(format!(
                "This is a web address, not a database connection string. Look in the provider's database settings \
                 for one like {EXAMPLE}."
            ))),
            "prisma" => Err(refusal(format!(
                "This is a Prisma proxy URL, not a direct database connection string. Use the direct one, like \
                 {EXAMPLE}."
            ))),
            _ => Err(refusal(format!("The URL names an unsupported engine. A PostgreSQL one is like {EXAMPLE}."))),
        }
    }

    /// ADO.NET strings share most keys, so the engine is told from the few that differ.
    pub fn of_pairs(syntax: Syntax, settings: &Settings) -> Result<Self> {
        if syntax == Syntax::Libpq {
            return Ok(Self::Postgres);
        }
        let says = |keys: Keys, values: Keys| settings.values(keys).any(|value| values.contains(&&*normal_key(value)));
        let driver = |name: &str| settings.values(&["driver"]).any(|value| normal_key(value).contains(name));
        let uses_port = |port: &str| {
            settings
                .values(PORT)
                .chain(settings.values(HOST))
                .any(|value| value.rsplit([':', ',']).next() == Some(port))
        };
        let tcp_prefix = settings.values(HOST).any(|host| host.starts_with("tcp:"));
        if settings.has(SQL_SERVER_KEYS) || driver("sqlserver") || uses_port("1433") || tcp_prefix {
            return Err(sql_server());
        }
        let mysql =
            driver("mysql") || uses_port("3306") || says(&["sslmode"], &["required", "preferred", "none", "disabled"]);
        let postgres = driver("postgres")
            || uses_port("5432")
            || uses_port("6543")
            || settings.has(&["searchpath"])
            || says(&["sslmode"], &["require", "prefer", "allow", "disable"]);
        match (postgres, mysql) {
            (true, false) => Ok(Self::Postgres),
            (false, true) => Ok(Self::MySql),
            // Npgsql's own spelling; the others write `Server`.
            (false, false) if settings.has(&["host"]) => Ok(Self::Postgres),
            _ => Err(refusal(format!(
                "The connection string could be for more than one engine. Write it as a URL, like {EXAMPLE}."
            ))),
        }
    }
}

/// The Go MySQL driver's `user:password@tcp(host)/database`.
pub(super) fn is_go_dsn(text: &str) -> bool {
    (text.contains("@tcp(") || text.contains("@unix(")) && text.contains(")/")
}

fn sql_server() -> Problem {
    refusal("SQL Server is not a supported engine. PostgreSQL is.")
}
