//! The code that a database holds: the queries of its views, and digests of its own functions.

use askgate_domain::Function;
use futures_util::future::{join, join_all};
use tokio_postgres::types::{Oid, Type};
use tokio_postgres::{Client, Error, Row};

use super::fault::Fault;
use super::introspect::OWN_SCHEMA;

const VIEWS: &str = "SELECT view, rtrim(btrim(pg_get_viewdef(view)), ';') FROM unnest($1) view";
const LOCK_WAIT_FOR_ALL_MS: u32 = 1_000;
const LOCK_WAIT_FOR_ONE_MS: u32 = 2;

#[derive(Default)]
pub(super) struct Views {
    pub definitions: Vec<(Oid, Option<String>)>,
    /// Printing a view locks the tables beneath it, so one that is over a locked table is only listed.
    pub locked: Vec<Oid>,
}

pub(super) async fn read_views(client: &Client, views: &[Oid]) -> Result<Views, Error> {
    if views.is_empty() {
        return Ok(Views::default());
    }
    let (mut rows, mut locked) = (Vec::new(), Vec::new());
    match print_views(client, views, LOCK_WAIT_FOR_ALL_MS).await? {
        Ok(all) => rows = all,
        Err(_) => {
            let each = join_all(views.chunks(1).map(|view| print_views(client, view, LOCK_WAIT_FOR_ONE_MS))).await;
            for (view, printed) in views.iter().zip(each) {
                match printed?.map_err(Fault::from) {
                    Ok(one) => rows.extend(one),
                    Err(Fault::Timeout) => locked.push(*view),
                    Err(_) => {}
                }
            }
        }
    }
    let definitions = rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect::<Result<_, Error>>()?;
    Ok(Views { definitions, locked })
}

/// The inner error is the server declining. Either way the locks are given back, and the transaction stays usable.
async fn print_views(client: &Client, views: &[Oid], lock_wait_ms: u32) -> Result<Result<Vec<Row>, Error>, Error> {
    let begin = format!("SAVEPOINT views; SET LOCAL lock_timeout = {lock_wait_ms}");
    let values = [(&views as _, Type::OID_ARRAY)];
    let print = join(client.query_typed(VIEWS, &values), client.batch_execute("ROLLBACK TO views; RELEASE views"));
    let (begun, (rows, restored)) = join(client.batch_execute(&begin), print).await;
    begun.and(restored).map(|()| rows)
}

/// Bodies stay on the server. A `BEGIN ATOMIC` body is read through JSON because its column came with PostgreSQL 14.
pub(super) async fn read_functions(client: &Client) -> Result<Vec<Function>, Error> {
    let query = format!(
        "SELECT nspname, proname, left(encode(sha256(textsend(string_agg(overload, '' ORDER BY overload))), 'hex'), 16)
         FROM (SELECT n.nspname, p.proname, ROW(
                   pg_get_function_arguments(p.oid), pg_get_function_result(p.oid), p.prosrc, p.probin, p.prosecdef,
                   p.proconfig, to_jsonb(p) ->> 'prosqlbody', a.aggtransfn, a.aggfinalfn)::text COLLATE \"C\" AS overload
               FROM pg_proc p
               JOIN pg_namespace n ON n.oid = p.pronamespace
               LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid
               WHERE {OWN_SCHEMA} AND p.prokind <> 'p' AND NOT EXISTS (
                   SELECT FROM pg_depend d
                   WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype IN ('e', 'i'))) own
         GROUP BY 1, 2 ORDER BY 1, 2"
    );
    let read = |row: &Row| Ok(Function { namespace: row.try_get(0)?, name: row.try_get(1)?, digest: row.try_get(2)? });
    client.query_typed(&query, &[]).await?.iter().map(read).collect()
}
