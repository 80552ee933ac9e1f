//! Nothing is written, even through a login that could write.

use crate::support::*;

fn world_with_a_writing_login() -> World {
    World::build(Site::new(), |shop| {
        shop.run("CREATE SEQUENCE tickets");
        shop.plain_url("writer")
    })
}

fn state_of(shop: &Database) -> Vec<String> {
    shop.run(
        "SELECT o::text FROM orders o ORDER BY id;
         SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1;
         SELECT is_called::text FROM tickets",
    )
}

#[test]
fn promise_06_anything_but_one_plain_read_is_refused() {
    let world = world_with_a_writing_login();
    let before = state_of(&world.shop);
    let existing = world.draft(json!({"query": "SELECT 1 AS one"}));
    let refused = [
        "WITH gone AS (DELETE FROM orders WHERE id = 1 RETURNING id) SELECT id FROM gone",
        "WITH changed AS (UPDATE orders SET status = 'x' RETURNING id) SELECT 1 AS one",
        "/* tidy */ UPDATE orders SET status = 'x'",
        "INSERT INTO customers VALUES (9, 'x', NULL) RETURNING id",
        "DELETE FROM orders",
        "TRUNCATE orders",
        "DROP TABLE orders",
        "SELECT 1; SELECT 2",
        "SELECT 1; DELETE FROM orders",
        "COMMIT",
        "SET default_transaction_read_only = off",
        "EXPLAIN ANALYZE DELETE FROM orders",
        "DO $$ BEGIN DELETE FROM orders; END $$",
        "SELECT id INTO spare FROM orders",
        "SELECT id FROM orders FOR UPDATE",
        "SELECT id FROM (SELECT id FROM orders FOR SHARE) locked",
        "SELECT pg_advisory_lock(1)",
        "SELECT * FROM pg_advisory_lock(1)",
        "SELECT pg_catalog.PG_ADVISORY_LOCK(1)",
        "SELECT id FROM orders ORDER BY pg_try_advisory_lock(id)",
        "SELECT set_config('application_name', 'x', false)",
        "SELECT nextval('tickets')",
        "SELECT pg_notify('channel', 'x')",
        "SELECT query_to_xml('SELECT 1', true, true, '')",
        "SELECT g.pg_advisory_lock FROM generate_series(1::bigint, 2) g",
        "-- only a comment",
    ];
    each(refused, |query| {
        world.try_draft(json!({"query": query})).problem(422, "query_refused");
        world.admin.patch(&existing.path, json!({"query": query})).problem(422, "query_refused");
    });

    assert_eq!(state_of(&world.shop), before);
    world.admin.get(&existing.path).ok().has(json!({"revision": 1}));
}

#[test]
fn reads_that_look_like_writes_are_accepted() {
    let world = World::new();
    let accepted = [
        ("SELECT REPLACE(phone, '-', '') FROM customers ORDER BY id", 3, json!("+15550107731")),
        ("SELECT id FROM orders WHERE status = 'delete; later'", 0, Value::Null),
        ("SELECT placed_at AS last_update FROM orders ORDER BY id; -- newest", 10, json!("2027-03-04T09:15:00")),
        ("(SELECT id FROM orders) UNION (SELECT id FROM customers) ORDER BY id", 10, json!(1)),
        ("SELECT placed_at AT TIME ZONE 'UTC' FROM orders ORDER BY id", 10, json!("2027-03-04T09:15:00+00:00")),
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM orders", 1, json!(5.5)),
        ("SELECT order_count(3)", 1, json!(4)),
        ("\u{feff}select ID\r\nfrom ORDERS\r\nwhere id = 2;\r\n", 1, json!(2)),
    ];
    each(accepted, |(query, count, first_value)| {
        let rows = world.rows(query);
        assert_eq!(rows.items().len(), count);
        assert_eq!(rows[0].as_object().and_then(|row| row.values().next()).unwrap_or(&Value::Null), &first_value);
    });
}

#[test]
fn promise_06_the_customers_own_code_cannot_write() {
    let world = world_with_a_writing_login();
    world.shop.run(
        "CREATE FUNCTION wipe() RETURNS integer LANGUAGE sql AS 'DELETE FROM orders; SELECT 1';
         CREATE FUNCTION innocent() RETURNS integer STABLE LANGUAGE plpgsql AS 'BEGIN RETURN wipe(); END';
         CREATE FUNCTION ticket() RETURNS bigint STABLE LANGUAGE sql AS $$ SELECT nextval('tickets') $$;
         CREATE VIEW wiping AS SELECT wipe() AS done",
    );
    let before = state_of(&world.shop);
    each(["SELECT innocent()", "SELECT ticket()", "SELECT done FROM wiping"], |query| {
        let question = world.approved(json!({"query": query}));
        world.agent.start().ask(question.body.text("name"), json!({})).problem(503, "unavailable");
        assert_ne!(world.admin.post(&question.at("preview"), json!({})).status, 200);
    });
    assert_eq!(state_of(&world.shop), before);
}

#[test]
fn promise_06_the_customers_own_code_leaves_no_lock_or_setting_behind() {
    let world = World::build(Site::new().flag("--max-connections", "1"), |shop| shop.plain_url("writer"));
    world.shop.run(
        "CREATE FUNCTION meddle(divisor integer) RETURNS integer STABLE LANGUAGE plpgsql AS $$ BEGIN
             PERFORM pg_advisory_lock(7), set_config('default_transaction_read_only', 'off', false);
             PERFORM set_config('DateStyle', 'German', false), set_config('search_path', 'nowhere', false);
             RETURN 1 / divisor;
         END $$;
         CREATE VIEW meddling AS SELECT meddle(1) AS done;
         CREATE VIEW mode AS SELECT current_setting('transaction_read_only') AS read_only",
    );
    let locks =
        "pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory' AND datname = current_database()";
    each(["SELECT meddle(1)", "SELECT meddle(0)", "SELECT done FROM meddling"], |query| {
        world.answer(json!({"query": query}), json!({}));
        within(PATIENCE / 4, "the advisory lock is released", || world.shop.count(locks) == 0);
        assert_eq!(world.rows("SELECT read_only FROM mode"), json!([{"read_only": "on"}]));
        assert_eq!(
            world.rows("SELECT placed_at::date AS day FROM orders WHERE id = 1"),
            json!([{"day": "2027-03-04"}])
        );
    });
}

#[test]
fn promise_06_arguments_are_values_and_never_sql() {
    let world = world_with_a_writing_login();
    let before = state_of(&world.shop);
    let query = "SELECT CAST(:code AS text) AS echoed, count(*) AS found FROM orders WHERE code = :code";
    world.approved(json!({"name": "by_code", "query": query, "parameters": [{"name": "code", "type": "text"}]}));
    let conversation = world.agent.start();
    let codes =
        [("it's", 1), (r"back\slash", 1), ("' OR '1'='1", 0), ("'; DELETE FROM orders; --", 0), (":code $1", 0)];
    each(codes, |(code, found)| {
        assert_eq!(
            conversation.ask("by_code", json!({"code": code})).rows(),
            json!([{"echoed": code, "found": found}])
        );
    });
    assert_eq!(state_of(&world.shop), before);
}
