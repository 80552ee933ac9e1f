//! The `expensive` risk, which comes from the database's own plan, and the definitions that a review relies on.

use crate::support::*;

const LARGE_TABLES: &str = "
    CREATE TYPE colour AS ENUM ('red', 'blue');
    CREATE TABLE products (id integer PRIMARY KEY, sku text, colour colour, price integer);
    INSERT INTO products SELECT n, 'sku-' || n, 'red', n FROM generate_series(1, 50000) n;
    CREATE INDEX ON products (price) WHERE id < 100;
    CREATE VIEW catalogue AS SELECT id, sku FROM products;
    CREATE TABLE prices (year integer, amount integer) PARTITION BY LIST (year);
    CREATE TABLE prices_1 PARTITION OF prices FOR VALUES IN (1);
    CREATE TABLE prices_2 PARTITION OF prices FOR VALUES IN (2);
    INSERT INTO prices SELECT n % 2 + 1, n FROM generate_series(1, 35000) n;
    CREATE TABLE rates (year integer, amount integer) PARTITION BY LIST (year);
    CREATE TABLE rates_1 PARTITION OF rates FOR VALUES IN (1);
    INSERT INTO rates SELECT 1, n FROM generate_series(1, 35000) n;
    ANALYZE;
    CREATE TABLE unmeasured (id integer, label text) WITH (autovacuum_enabled = false);
    INSERT INTO unmeasured SELECT n, 'label' FROM generate_series(1, 50000) n";

fn large_shop(address: std::net::SocketAddr) -> World {
    World::build(Site::new(), |shop| {
        shop.run(LARGE_TABLES);
        shop.plain_url_at("reader", address)
    })
}

fn taking(kind: &str, query: &str) -> Value {
    json!({"query": query, "parameters": [{"name": "p", "type": kind}]})
}

fn warning(question: &Value) -> Option<&str> {
    question["risks"].items().iter().find(|risk| risk["code"] == "expensive").map(|risk| risk.text("message"))
}

#[test]
fn the_warning_suggests_an_index_and_goes_once_it_is_made() {
    let world = large_shop(servers::postgres());
    let question = world.draft(taking("text", "SELECT id FROM products WHERE sku = :p"));
    assert_mentions(warning(&question.body).unwrap(), &["products", "CREATE INDEX", "sku"]);

    world.shop.run("CREATE INDEX ON products (sku)");
    world.admin.resync(&world.connection);
    world.admin.get(&question.path).ok().has(json!({"risks": []}));
}

#[test]
fn only_a_large_table_read_whole_is_expensive_even_through_a_pooler() {
    let world = large_shop(servers::pooler());
    let cases = [
        ("text", "SELECT id FROM products WHERE sku = :p ORDER BY id LIMIT 1", Some("products")),
        ("text", "SELECT id FROM catalogue WHERE sku = :p", Some("products")),
        ("text", "SELECT max(id) AS id FROM products WHERE colour = :p", Some("products")),
        ("integer", "SELECT id FROM products WHERE (:p IS NULL OR id = :p)", Some("products")),
        ("integer", "SELECT id FROM products ORDER BY sku LIMIT :p", Some("products")),
        ("integer", "SELECT year FROM prices WHERE amount = :p", Some("prices")),
        ("integer", "SELECT amount FROM rates WHERE year = :p AND amount = 7", Some("rates")),
        ("integer", "SELECT label FROM unmeasured WHERE id = :p", Some("unmeasured")),
        ("integer", "SELECT amount FROM prices WHERE year = :p AND amount = 7", None),
        ("integer", "SELECT sku FROM products WHERE id = :p", None),
        ("text", "SELECT sku FROM products WHERE id = 7 AND (:p IS NULL OR sku = :p)", None),
        ("integer", "SELECT sku FROM products ORDER BY id DESC LIMIT :p", None),
        ("integer", "SELECT a.id + :p AS n FROM products a JOIN products b ON b.id = a.price LIMIT 5", None),
        ("integer", "SELECT max(id) + :p AS id FROM products", None),
        ("text", "SELECT id FROM products WHERE id < 100 AND sku = :p ORDER BY price", None),
        ("text", "SELECT id FROM orders WHERE code = :p", None),
    ];
    each(cases, |(kind, query, table)| {
        let question = world.draft(taking(kind, query)).body;
        assert_eq!(warning(&question).is_some(), table.is_some());
        assert_mentions(warning(&question).unwrap_or_default(), table.as_slice());
        assert_omits(&question["risks"].to_string(), &["prices_1", "rates_1"]);
    });
    assert_omits(&world.node.log(), &["Seq Scan"]);
}

#[test]
fn a_plan_that_fails_leaves_nothing_on_a_poolers_connection() {
    let world = large_shop(servers::pooler());
    // This prepares, but the planner works out constants.
    world.try_draft(taking("integer", "SELECT id FROM products WHERE id = :p + 1 / 0")).problem(422, "query_refused");
    world.shop.run(
        "CREATE FUNCTION left_behind() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM pg_prepared_statements'",
    );
    assert_eq!(world.rows("SELECT left_behind() AS n"), json!([{"n": 0}]));
}

#[test]
fn a_locked_table_under_a_view_does_not_hold_up_a_sync() {
    let world = large_shop(servers::postgres());
    world.shop.run("CREATE TABLE stock (id integer); CREATE VIEW in_stock AS SELECT id FROM stock");
    let holder = world.shop.connect();
    holder.run("BEGIN; LOCK TABLE stock");
    world.admin.resync(&world.connection).has(json!({"status": "ready", "last_sync_error": null}));
    let tables = world.admin.get(&world.connection.at("schema")).ok()["tables"].take();
    assert!(tables.pluck("name").items().contains(&json!("in_stock")));
    // The other view is still seen into.
    world.draft(taking("integer", "SELECT sku FROM catalogue WHERE id = :p")).body.has(json!({"risks": []}));
}
