//! Values and times come out exactly as the database holds them.

use crate::support::*;

/// The login's own settings would reorder dates, round floats and shift instants if Askgate relied on them.
fn world_with_awkward_settings() -> World {
    World::build(Site::new(), |shop| {
        let settings = [
            "DateStyle = 'SQL, DMY'",
            "IntervalStyle = 'sql_standard'",
            "extra_float_digits = -10",
            "TimeZone = 'Pacific/Auckland'",
            "bytea_output = 'escape'",
            "standard_conforming_strings = off",
        ];
        for setting in settings {
            shop.run(&format!("ALTER ROLE {} SET {setting}", shop.role("reader")));
        }
        shop.run("CREATE TYPE mood AS ENUM ('calm', 'very cross'); CREATE DOMAIN quantity AS integer");
        shop.plain_url("reader")
    })
}

/// Each expression is read both straight and beside a call to the customer's own function, which runs another way.
fn assert_values(world: &World, cases: &[(&str, Value)]) {
    let columns: Vec<_> = cases.iter().enumerate().map(|(index, (sql, _))| format!("{sql} AS v{index}")).collect();
    for last in ["3", "order_count(1)"] {
        let row = world.rows(&format!("SELECT {}, {last} AS intact", columns.join(", ")))[0].take();
        assert_eq!(row["intact"], 3);
        each(cases.iter().enumerate(), |(index, (_, expected))| {
            assert_eq!(row.get(format!("v{index}")), Some(expected))
        });
    }
}

#[test]
fn promise_13_values_are_exact() {
    let cases = [
        ("9007199254740991::bigint", json!(9_007_199_254_740_991_i64)),
        ("9007199254740993::bigint", json!("9007199254740993")),
        ("-9007199254740993::bigint", json!("-9007199254740993")),
        ("19.90::decimal(12, 2)", json!("19.90")),
        ("123456789012345678901234567890.123456", json!("123456789012345678901234567890.123456")),
        ("1e40::numeric", json!(format!("1{}", "0".repeat(40)))),
        ("0.1::float8 + 0.2::float8", json!(0.300_000_000_000_000_04)),
        ("'NaN'::float8", json!("NaN")),
        ("'-Infinity'::float8", json!("-Infinity")),
        ("'NaN'::numeric", json!("NaN")),
        ("'infinity'::date", json!("infinity")),
        ("'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid", json!("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")),
        ("true", json!(true)),
        ("NULL::integer", Value::Null),
        ("''::text", json!("")),
        (r#"'Grüße "注文" \n 🙂'::text"#, json!(r#"Grüße "注文" \n 🙂"#)),
        ("chr(10) || chr(1)", json!("\n\u{1}")),
        ("ARRAY[1, NULL, 3]", json!([1, null, 3])),
        ("ARRAY[[1, 2], [3, 4]]", json!([[1, 2], [3, 4]])),
        (r#"ARRAY['a,b', 'NULL', '"', '']"#, json!(["a,b", "NULL", "\"", ""])),
        ("ARRAY[1.10, 2.20]", json!(["1.10", "2.20"])),
        ("'calm'::mood", json!("calm")),
        ("ARRAY['calm', 'very cross']::mood[]", json!(["calm", "very cross"])),
        ("5::quantity", json!(5)),
        ("'1 day 02:00:00'::interval", json!("1 day 02:00:00")),
        ("'192.0.2.0/24'::inet", json!("192.0.2.0/24")),
        ("'[1,5)'::int4range", json!("[1,5)")),
        (r#"'{"a":[1]}'::json"#, json!({"a": [1]})),
        (r#"'{"a":[1]}'::jsonb"#, json!({"a": [1]})),
        (r"'\x00ff'::bytea", json!(r"\x00ff")),
        ("'(1,2)'::point", json!("(1,2)")),
        ("'fat cat'::tsvector", json!("'cat' 'fat'")),
    ];
    assert_values(&world_with_awkward_settings(), &cases);
}

#[test]
fn promise_13_times_are_not_shifted() {
    let cases = [
        ("'2027-03-04 09:15:00'::timestamp", json!("2027-03-04T09:15:00")),
        ("'2027-03-04 09:15:00.123456'::timestamp", json!("2027-03-04T09:15:00.123456")),
        ("'2027-03-04'::date", json!("2027-03-04")),
        ("'09:15'::time", json!("09:15:00")),
        ("'2027-03-04 09:15:00+02'::timestamptz", json!("2027-03-04T07:15:00+00:00")),
        ("ARRAY['2027-03-04 09:15:00'::timestamp]", json!(["2027-03-04T09:15:00"])),
    ];
    assert_values(&world_with_awkward_settings(), &cases);
}

#[test]
fn promise_13_dates_follow_the_connections_time_zone() {
    let world = world_with_awkward_settings();
    world.admin.patch(&world.connection.path, json!({"time_zone": "Mars/Olympus"})).invalid();
    let zoned = world.admin.patch(&world.connection.path, json!({"time_zone": "america/denver"})).ok();
    zoned.has(json!({"time_zone": "America/Denver"}));
    let cases = [
        ("('2027-03-05 02:00+00'::timestamptz)::date", json!("2027-03-04")),
        ("'2027-03-05 02:00+00'::timestamptz", json!("2027-03-04T19:00:00-07:00")),
        ("'2027-07-05 02:00+00'::timestamptz", json!("2027-07-04T20:00:00-06:00")),
        ("localtimestamp = now() AT TIME ZONE 'America/Denver'", json!(true)),
        ("current_date = (now() AT TIME ZONE 'America/Denver')::date", json!(true)),
    ];
    assert_values(&world, &cases);

    let parameters = json!([{"name": "at", "type": "timestamp"}]);
    let query = "SELECT id FROM orders WHERE placed_at = :at";
    world.approved(json!({"name": "placed", "query": query, "parameters": parameters}));
    let conversation = world.agent.start();
    each(["2027-03-04T09:15:00", "2027-03-04T09:15:00-07:00", "2027-03-04T16:15:00Z"], |at| {
        assert_eq!(conversation.ask("placed", json!({"at": at})).rows(), json!([{"id": 1}]));
    });
}

#[test]
fn promise_13_two_columns_cannot_share_a_name() {
    let world = World::new();
    let query = "SELECT o.id, c.id FROM orders o JOIN customers c ON c.id = o.customer_id";
    assert_mentions(&world.try_draft(json!({"query": query})).problem(422, "query_refused"), &["name"]);
}

#[test]
fn promise_13_mcp_carries_the_same_digits() {
    let world = World::new();
    let query = r#"SELECT 9007199254740993 AS big, total, '{"n": 0.12345678901234567890123}'::jsonb AS document
                   FROM orders WHERE id = 2"#;
    world.approved(json!({"name": "exact", "query": query}));
    let conversation = world.agent.start();
    let rows = conversation.ask("exact", json!({})).rows();
    rows[0].has(json!({"big": "9007199254740993", "total": "19.90"}));
    assert_mentions(&rows[0]["document"].to_string(), &["0.12345678901234567890123"]);
    assert_eq!(tool_answer(&conversation.call_tool("exact", json!({})).ok()["result"])["rows"], rows);
}
