//! SQLite files in the operator's folder.

mod introspect;
mod pool;
mod scans;
mod statement;
#[cfg(test)]
mod tests;
mod values;

use std::time::Duration;

use askgate_domain::{Code, Limits, OutputColumn, Parameter, Probe, Result, Scan, Schema};
use askgate_guard::CheckedQuery;
use async_trait::async_trait;
use futures_util::TryStreamExt;
use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::driver::{Call, Driver};
use crate::plan::slots;
use crate::{DialOptions, Rows, RunError, RunnerSettings, Target};
use pool::{Pool, Session};
use statement::Prepared;

/// For work that an admin waits on, which brings no deadline of its own.
const ADMIN_TIME_LIMIT: Duration = Duration::from_secs(30);

pub(crate) struct Sqlite {
    pool: Pool,
    zone: TimeZone,
}

impl Sqlite {
    pub fn open(settings: &RunnerSettings, target: Target, options: &DialOptions) -> Result<Self> {
        let folder = settings.sqlite_folder.clone().ok_or_else(|| {
            Code::ConnectionFailed
                .because("SQLite files can be registered only when Askgate is started with `--sqlite-folder DIR`.")
        })?;
        Ok(Self {
            pool: Pool::new(folder, target.database, settings.max_connections),
            zone: TimeZoneDatabase::bundled().get(&options.time_zone).unwrap_or(TimeZone::UTC),
        })
    }

    async fn read_rows(&self, session: &mut Session, call: Call<'_>) -> Result<Rows, RunError> {
        let prepared = match session.prepared.get(&call.plan.id) {
            Some(prepared) => prepared.clone(),
            None => {
                let prepared = Prepared::new(&mut session.connection, call.plan).await?;
                session.remember(call.plan.id, prepared)
            }
        };
        let mut query = sqlx::query(prepared.text.clone());
        for slot in slots(&call.plan.pieces) {
            query = values::bind(query, &call.value(slot), &self.zone);
        }
        let mut writer = call.writer();
        let mut rows = query.fetch(&mut session.connection);
        while let Some(row) = rows.try_next().await.map_err(|error| run_error(&error))? {
            if !writer.begin_row() {
                break;
            }
            for (position, declared) in &prepared.pinned {
                values::write(&row, *position, *declared, &mut writer).map_err(|_| RunError::Failed)?;
            }
            if !writer.end_row() {
                break;
            }
        }
        Ok(writer.finish())
    }
}

#[async_trait]
impl Driver for Sqlite {
    async fn probe(&self) -> Result<Probe> {
        for_admin(async {
            self.pool.begin().await?.end().await;
            Ok(())
        })
        .await?;
        let mut notes = vec!["The file is opened read-only.".to_owned()];
        if self.zone.iana_name() != Some("UTC") {
            notes.push("SQLite's own `now` is always UTC. The time zone applies only to timestamp arguments.".into());
        }
        Ok(Probe { read_only: true, notes, ..Probe::default() })
    }

    async fn introspect(&self) -> Result<Schema> {
        for_admin(async {
            let mut lease = self.pool.begin().await?;
            let schema = introspect::read_schema(&mut lease.session.connection).await;
            lease.end().await;
            schema.map_err(|_| pool::unreadable())
        })
        .await
    }

    async fn describe(&self, query: &CheckedQuery, _parameters: &[Parameter]) -> Result<Vec<OutputColumn>> {
        for_admin(async {
            let mut lease = self.pool.begin().await?;
            let described = statement::describe(&mut lease.session.connection, query, &query.render(1)).await;
            lease.end().await;
            Ok(described?.1)
        })
        .await
    }

    async fn scans(&self, query: &CheckedQuery, _parameters: &[Parameter]) -> Result<Vec<Scan>> {
        for_admin(async {
            let mut lease = self.pool.begin().await?;
            let connection = &mut lease.session.connection;
            let scans = async {
                let (text, _) =
                    statement::describe(connection, query, &query.render(Limits::default().row_limit)).await?;
                scans::find(connection, text.as_str()).await.map_err(|_| pool::unreadable())
            }
            .await;
            lease.end().await;
            scans
        })
        .await
    }

    async fn warm(&self) {
        self.probe().await.ok();
    }

    async fn run(&self, call: Call<'_>) -> Result<Rows, RunError> {
        let mut lease = self.pool.begin().await.map_err(RunError::Unreachable)?;
        let rows = self.read_rows(&mut lease.session, call).await;
        lease.end().await;
        rows
    }
}

async fn for_admin<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(ADMIN_TIME_LIMIT, work).await.map_err(|_| {
        Code::ConnectionFailed.because("The SQLite file could not be read in time. Another program may have it locked.")
    })?
}

const GENERAL_ERROR: u8 = 1;
const BUSY: u8 = 5;
const TOO_BIG: u8 = 18;
const MISMATCH: u8 = 20;

/// SQLite's primary result code, which is the low byte of the extended one.
fn result_code(error: &sqlx::Error) -> Option<u8> {
    error.as_database_error()?.code()?.parse::<u32>().ok().map(|extended| extended as u8)
}

/// The statement has already been prepared in this transaction, so a general error comes from a value: malformed
/// JSON or an overflow, for example.
fn run_error(error: &sqlx::Error) -> RunError {
    match result_code(error) {
        Some(GENERAL_ERROR | TOO_BIG | MISMATCH) => RunError::BadValue,
        _ => RunError::Failed,
    }
}
