//! Opens and migrates either backend, with commits that reach the disk before they are acknowledged.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use askgate_domain::{Result, Secret};
use askgate_migrations::{Migrator, MigratorTrait};
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, SqliteTransactionMode, SqlxPostgresConnector,
    SqlxSqliteConnector, TransactionOptions, TransactionTrait,
};
use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use tokio::sync::Notify;

use crate::error::{OpenError, OrProblem};
use crate::group_commit::SQLITE_SET_UP;

/// How long anything waits for a store connection or a lock.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);
/// An arbitrary number that names the migration lock on PostgreSQL.
const MIGRATION_LOCK: i64 = 0x61_736b_6761_7465;

#[derive(Clone)]
pub struct Store(pub(crate) Arc<Pools>);

pub(crate) struct Pools {
    pub reader: DatabaseConnection,
    /// One connection on SQLite, so that writers queue here rather than poll the file lock.
    pub writer: DatabaseConnection,
    pub job_posted: Notify,
}

impl Store {
    pub async fn sqlite(data_dir: &Path) -> Result<Self, OpenError> {
        DirBuilder::new().recursive(true).mode(0o700).create(data_dir)?;
        let private = |name: &str| File::options().create(true).append(true).mode(0o600).open(data_dir.join(name));
        let migration_lock = private("askgate.lock")?;
        migration_lock.lock()?;
        private("askgate.db")?;

        let options = SqliteConnectOptions::new()
            .filename(data_dir.join("askgate.db"))
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("secure_delete", "on")
            .pragma("temp_store", "memory")
            .busy_timeout(PATIENCE)
            .disable_statement_logging();
        let pool = |size: u32| {
            SqlitePoolOptions::new().max_connections(size).acquire_timeout(PATIENCE).test_before_acquire(false)
        };
        let migrating = SqlxSqliteConnector::from_sqlx_sqlite_pool(pool(1).connect_with(options.clone()).await?);
        Migrator::up(&migrating, None).await?;
        let writer = pool(1).after_connect(|connection, _| {
            Box::pin(async { sqlx::raw_sql(SQLITE_SET_UP).execute(connection).await.map(drop) })
        });
        let writer = SqlxSqliteConnector::from_sqlx_sqlite_pool(writer.connect_with(options.clone()).await?);
        migrating.close().await?;
        let reader = SqlxSqliteConnector::from_sqlx_sqlite_pool(pool(4).connect_lazy_with(options));
        Ok(Self::over(reader, writer))
    }

    pub async fn postgres(url: &Secret) -> Result<Self, OpenError> {
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.expose().starts_with(scheme)) {
            return Err(OpenError::NotPostgres);
        }
        let options = url
            .expose()
            .parse::<PgConnectOptions>()?
            .options([
                ("synchronous_commit", "on"),
                ("lock_timeout", "5s"),
                ("idle_in_transaction_session_timeout", "10s"),
            ])
            .disable_statement_logging();
        // Apart, so that slow reads cannot hold up the group commit.
        let pool = || PgPoolOptions::new().max_connections(8).acquire_timeout(PATIENCE);
        let writer = SqlxPostgresConnector::from_sqlx_postgres_pool(pool().connect_with(options.clone()).await?);
        let reader = SqlxPostgresConnector::from_sqlx_postgres_pool(pool().connect_lazy_with(options));

        let migration = writer.begin().await?;
        let lock = format!("SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})");
        migration.execute_unprepared(&lock).await?;
        Migrator::up(&migration, None).await?;
        migration.commit().await?;
        Ok(Self::over(reader, writer))
    }

    fn over(reader: DatabaseConnection, writer: DatabaseConnection) -> Self {
        Self(Arc::new(Pools { reader, writer, job_posted: Notify::new() }))
    }

    pub(crate) async fn begin_writing(&self) -> Result<DatabaseTransaction> {
        // A deferred SQLite transaction fails at once, rather than waits, when it comes to write after another.
        let options = TransactionOptions {
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
            ..Default::default()
        };
        self.0.writer.begin_with_options(options).await.or_problem()
    }
}
