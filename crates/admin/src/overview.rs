//! A workspace at a glance: its traffic, and whatever needs attention.

use std::cmp::Reverse;
use std::collections::HashMap;

use askgate_domain::{ConnectionId, QuestionId, Result, Timestamp};
use askgate_store::{Connection, HOUR_MS, Question};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::Admin;

const MOST_NOTICES: usize = 10;

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Range {
    #[default]
    Day,
    Week,
    Month,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct OverviewQuery {
    pub range: Option<Range>,
}

#[derive(Serialize, ToSchema)]
pub struct Overview {
    /// Oldest first, each of 1, 6 or 24 hours. The last is still filling.
    pub buckets: Vec<Bucket>,
    /// Most asked first.
    pub questions: Vec<AskedQuestion>,
    pub attention: Vec<Notice>,
    pub approved_count: usize,
}

#[derive(Serialize, ToSchema)]
pub struct Bucket {
    pub at: Timestamp,
    pub calls: i64,
    pub failures: i64,
    /// The sum of the calls' durations.
    pub total_ms: i64,
}

#[derive(Serialize, ToSchema)]
pub struct AskedQuestion {
    pub id: QuestionId,
    pub name: String,
    pub calls: i64,
    pub failures: i64,
}

#[derive(Serialize, ToSchema)]
pub struct Notice {
    pub text: String,
    pub connection_id: ConnectionId,
    pub question_id: Option<QuestionId>,
}

impl Admin {
    pub async fn overview(&self, query: OverviewQuery) -> Result<Overview> {
        let (count, hours) = match query.range.unwrap_or_default() {
            Range::Day => (24, 1),
            Range::Week => (28, 6),
            Range::Month => (30, 24),
        };
        let first = Timestamp::now().as_millis() / HOUR_MS / hours + 1 - count;
        let start = |bucket: i64| Timestamp::from_millis(bucket * hours * HOUR_MS);
        let mut buckets: Vec<_> = (first..first + count)
            .map(|bucket| Bucket { at: start(bucket), calls: 0, failures: 0, total_ms: 0 })
            .collect();

        let store = &self.tenant.store;
        let questions = store.all::<Question>().await?;
        let mut asked: HashMap<String, (i64, i64)> = HashMap::new();
        for row in store.traffic(start(first)).await? {
            let Some(bucket) = buckets.get_mut((row.hour / hours - first) as usize) else { continue };
            let failures = if row.outcome == "ok" { 0 } else { row.calls };
            bucket.calls += row.calls;
            bucket.failures += failures;
            bucket.total_ms += row.total_ms;
            let totals = asked.entry(row.question_id).or_default();
            *totals = (totals.0 + row.calls, totals.1 + failures);
        }
        let mut most_asked: Vec<_> = questions
            .iter()
            .filter_map(|question| {
                let (calls, failures) = *asked.get(question.id.as_str())?;
                Some(AskedQuestion { id: question.id.clone(), name: question.name.clone(), calls, failures })
            })
            .collect();
        most_asked.sort_by_key(|question| Reverse(question.calls));

        let connections = store.all::<Connection>().await?;
        let notices =
            connections.iter().filter_map(connection_notice).chain(questions.iter().filter_map(question_notice));
        Ok(Overview {
            buckets,
            questions: most_asked,
            attention: notices.take(MOST_NOTICES).collect(),
            approved_count: questions.iter().filter(|question| question.approved_revision.is_some()).count(),
        })
    }
}

fn connection_notice(connection: &Connection) -> Option<Notice> {
    let name = &connection.name;
    let text = match (&connection.last_sync_error, connection.probe.hidden_tables.first()) {
        (Some(error), _) => format!("The schema of {name} could not be read. {error}"),
        (None, Some(hidden)) => format!("Row-level security hides every row of {} in {name}.", hidden.table),
        (None, None) => return None,
    };
    Some(Notice { text, connection_id: connection.id.clone(), question_id: None })
}

fn question_notice(question: &Question) -> Option<Notice> {
    let text = match (question.approved_revision?, &question.suspension) {
        (_, Some(_)) => format!("{} is suspended, and is not answering.", question.name),
        (approved, None) if approved != question.revision => {
            format!("A change to {} is waiting for approval.", question.name)
        }
        _ => return None,
    };
    Some(Notice { text, connection_id: question.connection_id.clone(), question_id: Some(question.id.clone()) })
}
