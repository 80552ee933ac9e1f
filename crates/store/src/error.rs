//! How a store failure reaches the outside: logged for the operator, and a plain sentence for everyone else.

use askgate_domain::{Code, Problem, Result};
use sea_orm::{DbErr, SqlErr};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("the store URL must start with postgres://")]
    NotPostgres,
    #[error(transparent)]
    Folder(#[from] std::io::Error),
    #[error(transparent)]
    Connect(#[from] sqlx::Error),
    #[error(transparent)]
    Migrate(#[from] DbErr),
}

pub(crate) fn unavailable() -> Problem {
    Code::Unavailable.because("The service cannot reach its own records right now. Try again shortly.")
}

pub(crate) fn from_driver(error: sqlx::Error) -> DbErr {
    DbErr::Exec(sea_orm::RuntimeErr::SqlxError(error.into()))
}

pub(crate) trait OrProblem<T> {
    fn or_problem(self) -> Result<T>;
}

impl<T> OrProblem<T> for Result<T, DbErr> {
    fn or_problem(self) -> Result<T> {
        self.map_err(|error| match error.sql_err() {
            Some(SqlErr::UniqueConstraintViolation(_)) => Code::Duplicate.because("That already exists."),
            _ => {
                tracing::error!(%error, "the store failed");
                unavailable()
            }
        })
    }
}
