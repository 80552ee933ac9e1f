//! The workspace-scoped handle, and the reads that every kind of record shares.

use std::collections::HashSet;

use askgate_domain::{Problem, Result, WorkspaceId};
use sea_orm::sea_query::Expr;
use sea_orm::{
    AccessMode, ColumnTrait, DatabaseExecutor, DatabaseTransaction, DbBackend, EntityTrait, IsolationLevel, Order,
    QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select, TransactionOptions, TransactionTrait,
};

use crate::entities::workspaces;
use crate::error::OrProblem;
use crate::{Page, PageRequest, Record, Store, WorkspaceRecord};

pub struct Workspace {
    pub(crate) store: Store,
    pub(crate) id: WorkspaceId,
    pub(crate) transaction: Option<DatabaseTransaction>,
}

impl Store {
    pub fn workspace(&self, id: WorkspaceId) -> Workspace {
        Workspace { store: self.clone(), id, transaction: None }
    }
}

impl Workspace {
    pub fn id(&self) -> &WorkspaceId {
        &self.id
    }

    /// A handle whose reads all see the same moment.
    pub async fn consistent(&self) -> Result<Self> {
        let reader = &self.store.0.reader;
        // SQLite transactions always do.
        let options = match reader.get_database_backend() {
            DbBackend::Postgres => TransactionOptions {
                isolation_level: Some(IsolationLevel::RepeatableRead),
                access_mode: Some(AccessMode::ReadOnly),
                ..Default::default()
            },
            _ => TransactionOptions::default(),
        };
        Ok(self.within(reader.begin_with_options(options).await.or_problem()?))
    }

    pub async fn record(&self) -> Result<WorkspaceRecord> {
        let record = workspaces::Entity::find_by_id(self.id.clone()).one(&self.db()).await.or_problem()?;
        record.ok_or_else(|| Problem::not_found("workspace"))
    }

    /// Stores the workspace's wrapped key unless another request was first, and returns the one that stands.
    pub async fn settle_wrapped_key(&self, wrapped: Vec<u8>) -> Result<Vec<u8>> {
        workspaces::Entity::update_many()
            .col_expr(workspaces::Column::WrappedKey, Expr::value(wrapped))
            .filter(workspaces::Column::Id.eq(self.id.clone()))
            .filter(workspaces::Column::WrappedKey.is_null())
            .exec(&self.store.0.writer)
            .await
            .or_problem()?;
        self.record().await?.wrapped_key.ok_or_else(|| Problem::not_found("workspace"))
    }

    pub async fn find<R: Record>(&self, id: &R::Id) -> Result<Option<R>> {
        self.select::<R>().filter(R::ID.eq(id.clone())).one(&self.db()).await.or_problem()
    }

    pub async fn get<R: Record>(&self, id: &R::Id) -> Result<R> {
        self.find(id).await?.ok_or_else(|| Problem::not_found(R::NOUN))
    }

    /// Those of `ids` that exist.
    pub async fn find_each<R: Record>(&self, ids: impl IntoIterator<Item = R::Id>) -> Result<Vec<R>> {
        self.select::<R>().filter(R::ID.is_in(ids)).all(&self.db()).await.or_problem()
    }

    pub async fn ids<R: Record>(&self) -> Result<HashSet<R::Id>> {
        let ids = self.select::<R>().select_only().column(R::ID).into_tuple::<R::Id>().all(&self.db()).await;
        Ok(ids.or_problem()?.into_iter().collect())
    }

    /// Oldest first.
    pub async fn all<R: Record>(&self) -> Result<Vec<R>> {
        self.select::<R>().order_by_asc(R::ID).all(&self.db()).await.or_problem()
    }

    /// Oldest first.
    pub async fn page<R: Record>(&self, request: &PageRequest) -> Result<Page<R>> {
        self.page_of(self.select::<R>(), Order::Asc, request).await
    }

    pub(crate) async fn page_of<R: Record>(
        &self,
        select: Select<R::Entity>,
        order: Order,
        request: &PageRequest,
    ) -> Result<Page<R>> {
        let size = request.size()?;
        let items = select
            .apply_if(request.after(), |select, last| {
                select.filter(if order == Order::Asc { R::ID.gt(last) } else { R::ID.lt(last) })
            })
            .order_by(R::ID, order)
            .limit(size as u64 + 1)
            .all(&self.db())
            .await
            .or_problem()?;
        Ok(Page::cut(items, size, |record| record.id().to_string()))
    }

    pub(crate) fn select<R: Record>(&self) -> Select<R::Entity> {
        R::Entity::find().filter(R::WORKSPACE.eq(self.id.clone()))
    }

    pub(crate) fn db(&self) -> DatabaseExecutor<'_> {
        match &self.transaction {
            Some(transaction) => transaction.into(),
            None => (&self.store.0.reader).into(),
        }
    }

    pub(crate) fn within(&self, transaction: DatabaseTransaction) -> Self {
        Self { store: self.store.clone(), id: self.id.clone(), transaction: Some(transaction) }
    }
}

/// Adds a condition for a filter that was given.
pub(crate) trait Matching: QueryTrait + QueryFilter + Sized {
    fn matching<V: Clone + Into<sea_orm::Value>>(self, column: impl ColumnTrait, wanted: &Option<V>) -> Self {
        self.apply_if(wanted.clone(), |select, value| select.filter(column.eq(value)))
    }
}

impl<E: EntityTrait> Matching for Select<E> {}
