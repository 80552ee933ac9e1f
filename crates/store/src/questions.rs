//! Reading questions together with their revisions.

use std::collections::HashMap;

use askgate_domain::{ConnectionId, Problem, QuestionId, Result};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select};

use crate::entities::{questions, revisions};
use crate::error::OrProblem;
use crate::workspace::Matching;
use crate::{Page, PageRequest, Question, Revision, Workspace};

impl Workspace {
    pub async fn revision(&self, question: &QuestionId, number: i32) -> Result<Revision> {
        let select = self
            .select::<Revision>()
            .filter(revisions::Column::QuestionId.eq(question.clone()))
            .filter(revisions::Column::Number.eq(number));
        select.one(&self.db()).await.or_problem()?.ok_or_else(|| Problem::not_found("question"))
    }

    /// A connection's questions, each with its latest revision.
    pub async fn questions_of(
        &self,
        connection: &ConnectionId,
        request: &PageRequest,
    ) -> Result<Page<(Question, Revision)>> {
        let select = self.select::<Question>().filter(questions::Column::ConnectionId.eq(connection.clone()));
        let Page { items, next_cursor } = self.page_of::<Question>(select, Order::Asc, request).await?;
        let listed = self.select::<Question>().filter(questions::Column::Id.is_in(items.iter().map(|q| q.id.clone())));
        Ok(Page { items: self.with_revisions(listed, questions::Column::Revision).await?, next_cursor })
    }

    /// Every question that has an approved revision, suspended ones too, each with that revision.
    pub async fn approved_questions(&self, connection: Option<&ConnectionId>) -> Result<Vec<(Question, Revision)>> {
        let select = self
            .select::<Question>()
            .filter(questions::Column::ApprovedRevision.is_not_null())
            .matching(questions::Column::ConnectionId, &connection.cloned());
        self.with_revisions(select, questions::Column::ApprovedRevision).await
    }

    /// Every question of a connection, each with its latest revision.
    pub async fn all_questions_of(&self, connection: &ConnectionId) -> Result<Vec<(Question, Revision)>> {
        let select = self.select::<Question>().filter(questions::Column::ConnectionId.eq(connection.clone()));
        self.with_revisions(select, questions::Column::Revision).await
    }

    /// Who wrote the revisions after this one.
    pub async fn authors_since(&self, question: &QuestionId, number: i32) -> Result<Vec<String>> {
        let later = self
            .select::<Revision>()
            .filter(revisions::Column::QuestionId.eq(question.clone()))
            .filter(revisions::Column::Number.gt(number));
        later.select_only().column(revisions::Column::AuthorId).into_tuple().all(&self.db()).await.or_problem()
    }

    pub async fn question_names(&self) -> Result<HashMap<String, QuestionId>> {
        let names = self.select::<Question>().select_only().columns([questions::Column::Name, questions::Column::Id]);
        Ok(names.into_tuple::<(String, QuestionId)>().all(&self.db()).await.or_problem()?.into_iter().collect())
    }

    pub async fn question_counts(&self) -> Result<HashMap<ConnectionId, i64>> {
        let counts = self
            .select::<Question>()
            .select_only()
            .column(questions::Column::ConnectionId)
            .expr(Expr::col(questions::Column::Id).count())
            .group_by(questions::Column::ConnectionId)
            .into_tuple::<(ConnectionId, i64)>();
        Ok(counts.all(&self.db()).await.or_problem()?.into_iter().collect())
    }

    async fn with_revisions(
        &self,
        select: Select<questions::Entity>,
        number: questions::Column,
    ) -> Result<Vec<(Question, Revision)>> {
        let wanted = select.clone().select_only().column(questions::Column::Id).column(number).into_query();
        let key = Expr::tuple([Expr::col(revisions::Column::QuestionId), Expr::col(revisions::Column::Number)]);
        let found = self.select::<Revision>().filter(key.in_subquery(wanted));
        let found = found.all(&self.db()).await.or_problem()?;
        let mut found: HashMap<_, _> = found.into_iter().map(|found| (found.question_id.clone(), found)).collect();
        let questions = select.order_by_asc(questions::Column::Id).all(&self.db()).await.or_problem()?;
        Ok(questions.into_iter().filter_map(|q| found.remove(&q.id).map(|revision| (q, revision))).collect())
    }
}

impl Question {
    /// A draft that a sync may rewrite or remove.
    pub fn is_untouched(&self) -> bool {
        self.draft.as_ref().is_some_and(|mark| mark.untouched)
    }

    pub fn touch(&mut self) {
        self.draft.iter_mut().for_each(|mark| mark.0.untouched = false);
    }
}
