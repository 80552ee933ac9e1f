//! Callers' wordings that no question fitted.

use askgate_domain::{Result, Timestamp};
use sea_orm::sea_query::{ExprTrait, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use crate::entities::unmatched::{Column, Entity};
use crate::error::OrProblem;
use crate::{Unmatched, Workspace};

/// Past this, the wordings heard longest ago are dropped.
const MOST_KEPT: u64 = 5_000;

impl Workspace {
    pub async fn note_unmatched(&self, id: String, sealed_text: Vec<u8>) -> Result<()> {
        let wording =
            Unmatched { id, workspace_id: self.id.clone(), sealed_text, count: 1, last_seen: Timestamp::now() };
        let again = OnConflict::column(Column::Id)
            .update_column(Column::LastSeen)
            .value(Column::Count, Column::Count.into_expr().add(1))
            .to_owned();
        let oldest_kept = self.select::<Unmatched>().select_only().column(Column::LastSeen);
        let oldest_kept = oldest_kept.order_by_desc(Column::LastSeen).offset(MOST_KEPT).limit(1).into_query();
        let surplus = Entity::delete_many()
            .filter(Column::WorkspaceId.eq(self.id.clone()))
            .filter(Column::LastSeen.into_expr().lte(oldest_kept));

        let change = self.write().await?;
        let insert = Entity::insert(wording.into_active_model()).on_conflict(again);
        insert.exec_without_returning(&change.db()).await.or_problem()?;
        surplus.exec(&change.db()).await.or_problem()?;
        change.commit().await
    }
}
