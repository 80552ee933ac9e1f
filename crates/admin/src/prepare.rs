//! Checks a query with the guard and then on the real database, which says what columns it returns.

use askgate_domain::{Code, Engine, OutputColumn, Parameter, Result, Secret, Signature};
use askgate_guard::CheckedQuery;

/// Off the worker thread, because the largest query that the guard takes would hold up live calls.
pub(crate) async fn check(engine: Engine, query: &Secret, parameters: &[Parameter]) -> Result<CheckedQuery> {
    let (query, parameters) = (query.clone(), parameters.to_vec());
    let checking = tokio::task::spawn_blocking(move || {
        askgate_guard::check(engine, &query, Signature::new(parameters)?.parameters())
    });
    checking.await.map_err(|_| Code::QueryRefused.because("The query could not be read."))?
}

impl crate::Admin {
    pub(crate) async fn prepare(
        &self,
        connection: &askgate_store::Connection,
        query: &Secret,
        parameters: &[Parameter],
    ) -> Result<Vec<OutputColumn>> {
        let checked = check(connection.location.engine, query, parameters).await?;
        self.tenant.database(connection).await?.describe(&checked, parameters).await
    }
}
