//! Writing to a workspace: all or nothing, and with an entry in the trail of changes.

use std::ops::Deref;

use askgate_domain::{Result, Timestamp, new_id};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, QueryFilter};

use crate::entities::workspaces;
use crate::error::OrProblem;
use crate::{ChangeRecord, Json, Record, Workspace, WorkspaceSettings};

/// An open transaction, rolled back unless committed. Keep it short: on SQLite it holds up every other writer.
pub struct Change(Workspace);

/// Who did what, for the trail of changes.
pub struct Event<'a> {
    pub actor_id: &'a str,
    pub request_id: Option<&'a str>,
    pub action: &'a str,
    pub object_id: &'a str,
    pub details: serde_json::Value,
}

impl Workspace {
    /// Starts a transaction that leaves what agents may ask as it is.
    pub async fn write(&self) -> Result<Change> {
        Ok(Change(self.within(self.store.begin_writing().await?)))
    }

    /// Starts a transaction that raises the access version, so that no node answers from what it knew before. Raising
    /// it locks the workspace's row, so such changes happen one at a time and may trust what they read.
    pub async fn change_access(&self) -> Result<Change> {
        let change = self.write().await?;
        let version = workspaces::Column::AccessVersion;
        workspaces::Entity::update_many()
            .col_expr(version, Expr::col(version).add(1))
            .filter(workspaces::Column::Id.eq(self.id.clone()))
            .exec(&change.db())
            .await
            .or_problem()?;
        Ok(change)
    }
}

impl Change {
    pub async fn insert<R: Record>(&self, record: R) -> Result<()> {
        R::Entity::insert(self.owned(record)).exec_without_returning(&self.db()).await.or_problem()?;
        Ok(())
    }

    pub async fn update<R: Record>(&self, record: R) -> Result<()> {
        R::Entity::update_many()
            .filter(R::WORKSPACE.eq(self.id.clone()))
            .filter(R::ID.eq(record.id().clone()))
            .set(self.owned(record).reset_all())
            .exec(&self.db())
            .await
            .or_problem()?;
        Ok(())
    }

    pub async fn delete<R: Record>(&self, id: &R::Id) -> Result<()> {
        let delete = R::Entity::delete_many().filter(R::WORKSPACE.eq(self.id.clone())).filter(R::ID.eq(id.clone()));
        delete.exec(&self.db()).await.or_problem()?;
        Ok(())
    }

    pub async fn update_workspace(&self, name: String, settings: WorkspaceSettings) -> Result<()> {
        let update = workspaces::Entity::update_many()
            .col_expr(workspaces::Column::Name, Expr::value(name))
            .col_expr(workspaces::Column::Settings, Expr::value(Json(settings)))
            .filter(workspaces::Column::Id.eq(self.id.clone()));
        update.exec(&self.db()).await.or_problem().map(drop)
    }

    pub async fn log(&self, event: Event<'_>) -> Result<()> {
        self.insert(ChangeRecord {
            workspace_id: self.id.clone(),
            id: new_id("chg"),
            at: Timestamp::now(),
            actor_id: event.actor_id.to_owned(),
            action: event.action.to_owned(),
            object_id: event.object_id.to_owned(),
            details: Json(event.details),
            request_id: event.request_id.map(str::to_owned),
        })
        .await
    }

    pub async fn commit(self) -> Result<()> {
        self.0.transaction.expect("a change always has its transaction").commit().await.or_problem()
    }

    fn owned<R: Record>(&self, record: R) -> R::Active {
        let mut active = record.into_active_model();
        active.set(R::WORKSPACE, self.id.clone().into());
        active
    }
}

impl Deref for Change {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.0
    }
}
