//! Read-only connections to one file, each lent out inside a transaction.
//!
//! sqlx's pool would take back a connection that is still working, and its statement cache keeps column names from
//! before a schema change. Here an abandoned connection is interrupted and closed, and a change empties the cache.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use askgate_domain::{Code, Problem, Result};
use parking_lot::Mutex;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, SqliteConnection};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::statement::Prepared;
use super::{BUSY, result_code};

const STEPS_BETWEEN_CHECKS: i32 = 1_000;
const PREPARED_PER_CONNECTION: usize = 256;
/// SQLite's wait for a lock cannot be interrupted, so it is short and repeated.
const LOCK_WAIT: Duration = Duration::from_millis(50);

pub(super) struct Pool {
    folder: PathBuf,
    name: String,
    permits: Semaphore,
    idle: Mutex<Vec<Session>>,
}

pub(super) struct Session {
    pub connection: SqliteConnection,
    /// By plan id, for `schema_version`.
    pub prepared: HashMap<u64, Arc<Prepared>>,
    schema_version: i64,
    inode: u64,
    _interrupt_on_drop: DropGuard,
}

/// Dropping it without [`Lease::end`] stops whatever its connection is running.
pub(super) struct Lease<'a> {
    pub session: Session,
    pool: &'a Pool,
    _permit: SemaphorePermit<'a>,
}

impl Pool {
    pub fn new(folder: PathBuf, name: String, size: usize) -> Self {
        Self { folder, name, permits: Semaphore::new(size.max(1)), idle: Mutex::default() }
    }

    /// Waits for as long as the pool is full or the file is locked.
    pub async fn begin(&self) -> Result<Lease<'_>> {
        let permit = self.permits.acquire().await.map_err(|_| unreadable())?;
        let (path, inode) = self.locate().ok_or_else(|| {
            Code::ConnectionFailed.because(
                "There is no such file in the folder that `--sqlite-folder` names. Put the file there, not a link \
                 to it, and write the string as sqlite:NAME.",
            )
        })?;
        // A file that was replaced must not go on answering from its old contents.
        let idle = self.idle.lock().pop().filter(|session| session.inode == inode);
        let mut session = match idle {
            Some(session) => session,
            None => Session::open(&path, inode).await.map_err(|_| unreadable())?,
        };
        session.begin().await.map_err(|_| unreadable())?;
        Ok(Lease { session, pool: self, _permit: permit })
    }

    /// A file outside the folder looks like a missing one, so a tenant learns nothing about our disk.
    fn locate(&self) -> Option<(PathBuf, u64)> {
        let folder = self.folder.canonicalize().ok()?;
        let written = folder.join(&self.name);
        let climbs = Path::new(&self.name).components().any(|part| part == std::path::Component::ParentDir);
        let path = written.canonicalize().ok().filter(|path| !climbs && path.starts_with(&folder))?;
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some((path, metadata.ino()))
    }
}

impl Lease<'_> {
    pub async fn end(mut self) {
        // After a cut result the statement may still be searching for its next row, and ROLLBACK would wait for it.
        let ended = tokio::time::timeout(LOCK_WAIT, self.session.connection.execute("ROLLBACK")).await;
        if matches!(ended, Ok(Ok(_))) {
            self.pool.idle.lock().push(self.session);
        }
    }
}

impl Session {
    async fn open(path: &Path, inode: u64) -> sqlx::Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .read_only(true)
            .pragma("query_only", "on")
            .pragma("trusted_schema", "off")
            .busy_timeout(LOCK_WAIT)
            .statement_cache_capacity(PREPARED_PER_CONNECTION)
            .row_buffer_size(2)
            .disable_statement_logging();
        let mut connection = options.connect().await?;
        let dropped = CancellationToken::new();
        let interrupt_on_drop = dropped.clone().drop_guard();
        connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_CHECKS, move || !dropped.is_cancelled());
        let prepared = HashMap::new();
        Ok(Self { connection, prepared, schema_version: 0, inode, _interrupt_on_drop: interrupt_on_drop })
    }

    async fn begin(&mut self) -> sqlx::Result<()> {
        // Reading `sqlite_schema` takes the snapshot and makes SQLite reload a schema that has changed.
        const VERSION: &str = "SELECT schema_version, EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_schema_version";
        self.connection.execute("BEGIN").await?;
        let version: i64 = loop {
            match sqlx::query_scalar(VERSION).fetch_one(&mut self.connection).await {
                Err(error) if result_code(&error) == Some(BUSY) => tokio::time::sleep(LOCK_WAIT / 10).await,
                version => break version?,
            }
        };
        if version != self.schema_version {
            self.connection.clear_cached_statements().await?;
            self.prepared.clear();
            self.schema_version = version;
        }
        Ok(())
    }

    pub fn remember(&mut self, plan_id: u64, prepared: Prepared) -> Arc<Prepared> {
        if self.prepared.len() >= PREPARED_PER_CONNECTION {
            self.prepared.clear();
        }
        self.prepared.entry(plan_id).or_insert(Arc::new(prepared)).clone()
    }
}

pub(super) fn unreadable() -> Problem {
    Code::ConnectionFailed.because(
        "The file could not be read as a SQLite database. Check that it is one, that it is not encrypted or \
         damaged, and that Askgate has permission to read it.",
    )
}
