use askgate_domain::Engine;
use askgate_guard::Name;

use crate::checked;

fn listed(names: &[Name]) -> String {
    let show = |name: &Name| name.namespace.iter().chain([&name.name]).cloned().collect::<Vec<_>>().join(".");
    names.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn relations_leave_out_with_names_where_they_are_in_scope() {
    for (engine, query, expected) in [
        (Engine::Postgres, r#"SELECT * FROM Orders, "Orders", shop.Sales.x, orders o"#, "Orders orders sales.x"),
        (Engine::Postgres, "WITH a AS (SELECT * FROM t), b AS (SELECT * FROM a) SELECT * FROM b", "t"),
        (Engine::Postgres, "WITH a AS (SELECT * FROM a, b), b AS (SELECT 1) SELECT * FROM a", "a b"),
        (Engine::Postgres, "WITH RECURSIVE a AS (SELECT * FROM a, b), b AS (SELECT 1) SELECT * FROM a", ""),
        (Engine::Postgres, "WITH a AS (SELECT 1) SELECT * FROM public.a", "public.a"),
        (Engine::Postgres, "SELECT * FROM (WITH a AS (SELECT 1) SELECT * FROM a) s, a", "a"),
        (Engine::Sqlite, r#"WITH a AS (SELECT * FROM A, "Orders") SELECT * FROM a, json_each('[]')"#, "orders"),
    ] {
        assert_eq!(listed(checked(engine, query, "").relations()), expected, "{query}");
    }
}

#[test]
fn calls_that_are_not_known_builtins_are_left_for_the_runner_to_prove() {
    let query = r#"SELECT Tax(1), public.lower('a'), "Lower"('a'), "coalesce"(1), coalesce(1), "lower"('a'),
        pg_catalog.upper('a') FROM open_orders(1), LATERAL app.items(2)"#;
    let own = listed(checked(Engine::Postgres, query, "").own_functions());
    assert_eq!(own, "Lower coalesce open_orders tax app.items public.lower");
}

#[test]
fn names_that_postgres_could_read_as_calls_are_listed() {
    let query = r#"SELECT o.Total, public.o."Code", (o).a.b, o.c[1], plain, o.version FROM o"#;
    assert_eq!(checked(Engine::Postgres, query, "").field_names(), ["Code", "a", "b", "c", "total", "version"]);
    assert!(checked(Engine::Sqlite, "SELECT o.total FROM o", "").field_names().is_empty());
}

#[test]
fn parameters_are_traced_to_the_columns_they_are_compared_with() {
    for query in [
        "SELECT phone AS shown FROM c WHERE c.Phone = :p AND name = :other",
        "SELECT right(phone, 4) AS shown FROM c WHERE (:p IS NULL OR replace(phone, '-', '') LIKE :p) AND id = :other",
        "SELECT shown FROM (SELECT phone, id FROM c WHERE starts_with(phone, :p)) s(shown, id) WHERE id = :other",
        "SELECT name AS shown FROM a WHERE id = :other UNION SELECT phone FROM c WHERE phone IN (:p)",
        "WITH s AS (SELECT phone, trim(phone) AS t FROM c) SELECT phone AS shown FROM s WHERE t = :p OR id = :other",
        "WITH args AS (SELECT :p AS p, :other AS o) SELECT phone AS shown FROM c JOIN args ON phone = p AND id = o",
        "SELECT phone AS shown FROM c, unnest(ARRAY[:p]) u(x) WHERE phone = x AND id = :other",
        "SELECT * FROM c WHERE shown = :p AND id IN (SELECT id FROM d WHERE k = :other)",
    ] {
        assert_eq!(checked(Engine::Postgres, query, "other p").parameters_compared_with("shown"), [1], "{query}");
    }
}
