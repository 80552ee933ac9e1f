//! What belongs to the installation rather than to one workspace.

use askgate_domain::Result;
use sea_orm::{EntityTrait, IntoActiveModel, QueryOrder};

use crate::entities::{installation, workspaces};
use crate::error::{OrProblem, unavailable};
use crate::{Change, Store, WorkspaceRecord};

const KEY_CHECK: &str = "root_key_check";

impl Store {
    /// An envelope that only the installation's root key opens. It is written before anything else is sealed.
    pub async fn key_check(&self) -> Result<Option<Vec<u8>>> {
        let row = installation::Entity::find_by_id(KEY_CHECK).one(&self.0.reader).await.or_problem()?;
        Ok(row.map(|row| row.value))
    }

    /// Stores the envelope unless another node was first, and returns the one that stands.
    pub async fn settle_key_check(&self, value: Vec<u8>) -> Result<Vec<u8>> {
        let row = installation::Model { name: KEY_CHECK.to_owned(), value }.into_active_model();
        let insert = installation::Entity::insert(row).on_conflict_do_nothing();
        insert.exec_without_returning(&self.0.writer).await.or_problem()?;
        self.key_check().await?.ok_or_else(unavailable)
    }

    pub async fn create_workspace(&self, workspace: WorkspaceRecord) -> Result<Change> {
        let change = self.workspace(workspace.id.clone()).write().await?;
        let insert = workspaces::Entity::insert(workspace.into_active_model());
        insert.exec_without_returning(&change.db()).await.or_problem()?;
        Ok(change)
    }

    pub async fn workspaces(&self) -> Result<Vec<WorkspaceRecord>> {
        workspaces::Entity::find().order_by_asc(workspaces::Column::Id).all(&self.0.reader).await.or_problem()
    }
}
