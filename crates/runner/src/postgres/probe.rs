//! What the login may do, and which tables row-level security hides from it. Runs inside the caller's transaction.

use std::time::{Duration, Instant};

use askgate_domain::{HiddenTable, Probe};
use askgate_guard::Name;
use futures_util::future::{join_all, join3};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Error, Row, SimpleQueryMessage};

use super::introspect::{OWN_SCHEMA, READABLE};

/// A probe looks into many tables, so each gets little time, and all of them together not much more.
const TIME_FOR_ONE_TABLE: &str = "SET LOCAL statement_timeout = 200";
const TIME_FOR_ALL_TABLES: Duration = Duration::from_secs(2);
const TABLES_PER_ROUND_TRIP: usize = 16;

/// `tls_verified` is left for the caller.
pub(crate) async fn inspect_login(client: &Client) -> Result<Probe, Error> {
    client.batch_execute("SET LOCAL jit = off").await?;
    let rights = client.query_typed_one(&rights_query(), &[]).await?;
    let read_only_reason: Option<String> = rights.try_get(0)?;
    let mut probe = Probe {
        read_only: read_only_reason.is_none(),
        read_only_reason,
        login: rights.try_get(3)?,
        ..Probe::default()
    };
    if rights.try_get(1)? {
        probe.notes.push("The login may make temporary tables, as every new role may. Askgate makes none.".into());
    }
    if !rights.try_get::<_, bool>(2)? {
        probe.notes.push("The login can read no table. Grant it USAGE on a schema and SELECT on its tables.".into());
    }

    let every_readable = format!(
        "SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE {OWN_SCHEMA} AND {READABLE}"
    );
    let suspects = suspects(client, &every_readable, &[]).await?;
    let started = Instant::now();
    let mut unchecked = 0;
    for batch in suspects.chunks(TABLES_PER_ROUND_TRIP) {
        let in_time = if started.elapsed() < TIME_FOR_ALL_TABLES { batch } else { &[] };
        let mut verdicts =
            join_all(in_time.iter().map(|it| it.is_hidden(client, TIME_FOR_ONE_TABLE))).await.into_iter();
        for suspect in batch {
            match verdicts.next() {
                Some(Ok(false)) => {}
                Some(Err(error)) if error.code().is_none() => return Err(error),
                Some(Err(_)) | None if suspect.has_policy => unchecked += 1,
                _ => probe.hidden_tables.push(suspect.report.clone()),
            }
        }
    }
    if unchecked > 0 {
        probe.notes.push(format!(
            "Whether row-level security hides every row could not be told for {unchecked} table(s): reading them \
             failed or was slow."
        ));
    }
    Ok(probe)
}

/// The first of `relations`, or of the tables beneath them, in which the login can see no row.
pub(crate) async fn hidden_table(client: &Client, relations: &[Name]) -> Result<Option<HiddenTable>, Error> {
    let namespaces: Vec<Option<&str>> = relations.iter().map(|relation| relation.namespace.as_deref()).collect();
    let names: Vec<&str> = relations.iter().map(|relation| relation.name.as_str()).collect();
    let named = "SELECT to_regclass(concat_ws('.', quote_ident(namespace), quote_ident(name)))::oid
                 FROM unnest($1, $2) named(namespace, name)";
    for suspect in suspects(client, named, &[(&namespaces, Type::TEXT_ARRAY), (&names, Type::TEXT_ARRAY)]).await? {
        match suspect.is_hidden(client, "").await {
            Ok(true) => return Ok(Some(suspect.report)),
            // Running out of time shows nothing, and must not pass for "nothing is hidden".
            Err(error) if error.code().is_none_or(|code| *code == SqlState::QUERY_CANCELED) => return Err(error),
            Ok(false) | Err(_) => {}
        }
    }
    Ok(None)
}

/// Why the login is not read-only, whether it may make temporary tables, whether it can read any table, and its name.
/// `mine` holds every role that it can become, inherited or not.
fn rights_query() -> String {
    format!(
        "WITH mine AS (SELECT * FROM pg_roles WHERE pg_has_role(oid, 'MEMBER'))
         SELECT coalesce(
             (SELECT 'The login is a superuser, or can become one, so it can write anything.'
              FROM mine WHERE rolsuper LIMIT 1),
             (SELECT format('The login can write to %I.%I.', n.nspname, c.relname)
              FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace, mine
              WHERE {OWN_SCHEMA} AND c.relkind IN ('r', 'p', 'v', 'f') AND has_schema_privilege(mine.oid, n.oid, 'USAGE')
                AND (c.relowner = mine.oid OR has_table_privilege(mine.oid, c.oid, 'DELETE, TRUNCATE')
                     OR has_any_column_privilege(mine.oid, c.oid, 'INSERT, UPDATE'))
              ORDER BY c.relkind = 'v', n.nspname, c.relname LIMIT 1),
             (SELECT format('The login can write: it may create tables in the schema %I.', n.nspname)
              FROM pg_namespace n, mine
              WHERE {OWN_SCHEMA} AND (n.nspowner = mine.oid OR has_schema_privilege(mine.oid, n.oid, 'CREATE'))
              ORDER BY n.nspname LIMIT 1),
             (SELECT 'The login can write: it may create schemas, databases or roles.' FROM mine
              WHERE rolcreaterole OR rolcreatedb OR has_database_privilege(oid, current_database(), 'CREATE') LIMIT 1),
             (SELECT 'The login can write files or run programs on the server.' FROM mine
              WHERE rolname IN ('pg_write_server_files', 'pg_execute_server_program') LIMIT 1)),
           has_database_privilege(current_database(), 'TEMPORARY'),
           EXISTS (SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                   WHERE {OWN_SCHEMA} AND {READABLE}),
           current_user::text"
    )
}

/// A table whose policies apply and do not plainly let every row through.
struct Suspect {
    report: HiddenTable,
    /// Without a permissive policy no row is visible. With one, only reading the table can tell.
    has_policy: bool,
    /// A query that gives true when the table holds rows and none is visible.
    test: String,
}

/// `roots` selects relation oids. Views are followed down to their tables, which are read with the rights of the
/// view's owner unless it is `security_invoker`. What a policy shows to another role cannot be tried, so such a
/// table is a suspect only when it has no policy for that role at all.
async fn suspects(client: &Client, roots: &str, values: &[(&(dyn ToSql + Sync), Type)]) -> Result<Vec<Suspect>, Error> {
    let query = format!(
        "WITH RECURSIVE login AS (SELECT oid FROM pg_roles WHERE rolname = current_user),
         reached(relation, reader) AS (
             SELECT root.oid, login.oid FROM ({roots}) root(oid), login
             UNION
             SELECT d.refobjid,
                    CASE WHEN (SELECT option_value::bool FROM pg_options_to_table(v.reloptions)
                               WHERE option_name = 'security_invoker') THEN (SELECT oid FROM login) ELSE v.relowner END
             FROM reached
             JOIN pg_class v ON v.oid = reached.relation AND v.relkind = 'v'
             JOIN pg_rewrite w ON w.ev_class = v.oid AND w.ev_type = '1'
             JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, w.oid, 'pg_class'::regclass)
         )
         SELECT format('%I.%I', n.nspname, c.relname),
                format('CREATE POLICY %I ON %I.%I FOR SELECT TO %I USING (true);',
                       ('askgate_read_' || r.rolname)::name, n.nspname, c.relname, r.rolname),
                policies.permissive, policies.restrictive, c.oid, c.relhassubclass
         FROM reached
         JOIN pg_class c ON c.oid = reached.relation AND c.relrowsecurity
         JOIN pg_namespace n ON n.oid = c.relnamespace
         JOIN pg_roles r ON r.oid = reached.reader,
         LATERAL (
             SELECT count(*) FILTER (WHERE polpermissive) > 0 AS permissive,
                    count(*) FILTER (WHERE NOT polpermissive) > 0 AS restrictive,
                    count(*) FILTER (WHERE polpermissive AND polqual::text ~ '{CONSTANT_TRUE}') > 0 AS open
             FROM pg_policy
             WHERE polrelid = c.oid AND polcmd IN ('r', '*') AND polqual IS NOT NULL AND EXISTS (
                 SELECT FROM unnest(polroles) role WHERE CASE role WHEN 0 THEN true ELSE pg_has_role(r.oid, role, 'USAGE') END)
         ) policies
         WHERE NOT (r.rolsuper OR r.rolbypassrls) AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE'))
           AND (policies.restrictive OR NOT policies.open) AND (r.rolname = current_user OR NOT policies.permissive)
         ORDER BY n.nspname, c.relname, r.rolname"
    );
    client.query_typed(&query, values).await?.iter().map(Suspect::new).collect()
}

/// Matches the stored form of `USING (true)`. Printing a policy with `pg_get_expr` would wait on a locked table.
const CONSTANT_TRUE: &str = "^[{]CONST .* :constisnull false .* :constvalue 1 [[] [0 ]*1 ";

impl Suspect {
    fn new(row: &Row) -> Result<Self, Error> {
        let mut report = HiddenTable { table: row.try_get(0)?, fix: row.try_get(1)? };
        if row.try_get(3)? {
            report.fix.push_str(" -- The table's restrictive policies must also let this role through.");
        }
        let has_policy: bool = row.try_get(2)?;
        let (oid, has_children): (u32, bool) = (row.try_get(4)?, row.try_get(5)?);
        let mut test = format!("SELECT ({has_children} OR pg_relation_size({oid}::oid) > 0)");
        if has_policy {
            test += &format!(" AND NOT EXISTS (SELECT FROM {})", report.table);
        }
        Ok(Self { report, has_policy, test })
    }

    /// One round trip, under a savepoint so that a failure, and `setting`, leave the transaction as it was.
    async fn is_hidden(&self, client: &Client, setting: &str) -> Result<bool, Error> {
        let (saved, answer, restored) = join3(
            client.batch_execute(&format!("SAVEPOINT probe; {setting}")),
            client.simple_query(&self.test),
            client.batch_execute("ROLLBACK TO probe; RELEASE probe"),
        )
        .await;
        saved.and(restored)?;
        Ok(answer?
            .iter()
            .any(|message| matches!(message, SimpleQueryMessage::Row(row) if matches!(row.try_get(0), Ok(Some("t"))))))
    }
}
