//! Rows, bytes and time are capped.

use std::time::{Duration, Instant};

use crate::support::*;

/// Far above the one-second limits used here, and far below the time that the slow reads would take.
const SOON: Duration = Duration::from_secs(15);
const ACTIVE: &str = "state = 'active'";

#[track_caller]
fn assert_times_out(call: impl FnOnce() -> Reply) {
    let start = Instant::now();
    call().problem(504, "timeout");
    assert!((Duration::from_millis(900)..SOON).contains(&start.elapsed()), "took {:?}", start.elapsed());
}

#[test]
fn promise_07_rows_are_capped_and_a_cut_is_stated() {
    let world = World::new();
    let cases = [
        ("-- first\nSELECT id FROM orders", json!([1, 2, 3]), true),
        ("SELECT id FROM orders -- last", json!([1, 2, 3]), true),
        ("SELECT id FROM orders; -- end", json!([1, 2, 3]), true),
        ("WITH o AS (SELECT id FROM orders) SELECT id FROM o", json!([1, 2, 3]), true),
        ("SELECT id FROM (SELECT id FROM orders LIMIT 8) s", json!([1, 2, 3]), true),
        ("SELECT id FROM orders LIMIT 2", json!([1, 2]), false),
        ("SELECT id FROM orders LIMIT 3", json!([1, 2, 3]), false),
        ("SELECT id FROM orders LIMIT 8 OFFSET 2", json!([3, 4, 5]), true),
        ("SELECT id FROM orders LIMIT ALL", json!([1, 2, 3]), true),
        ("SELECT id FROM orders WHERE id <= 3", json!([1, 2, 3]), false),
        ("SELECT id FROM orders ORDER BY id DESC", json!([10, 9, 8]), true),
        ("SELECT id FROM orders UNION ALL SELECT id FROM customers ORDER BY id", json!([1, 1, 2]), true),
        ("SELECT count(*) AS id FROM orders", json!([10]), false),
        ("SELECT 1 AS id FROM orders ORDER BY status FETCH FIRST 2 ROWS WITH TIES", json!([1, 1, 1]), true),
    ];
    each(cases, |(query, ids, truncated)| {
        let answer = world.answer(json!({"query": query, "row_limit": 3}), json!({})).ok();
        assert_eq!(answer["rows"].pluck("id"), ids);
        answer.has(json!({"row_count": ids.items().len(), "truncated": truncated}));
        assert_eq!(answer["note"].is_string(), truncated);
    });
}

#[test]
fn promise_07_a_limit_that_the_model_chooses_stays_under_the_cap() {
    let world = World::new();
    let parameters = json!([{"name": "n", "type": "integer", "required": false}]);
    let query = "SELECT id FROM orders ORDER BY id LIMIT :n";
    world.approved(json!({"name": "first", "query": query, "parameters": parameters, "row_limit": 3}));
    let conversation = world.agent.start();
    each(
        [(json!(2), 2, false), (json!(3.0), 3, false), (json!(900), 3, true), (Value::Null, 3, true)],
        |(n, count, cut)| {
            conversation.ask("first", json!({"n": n})).ok().has(json!({"row_count": count, "truncated": cut}));
        },
    );
}

#[test]
fn promise_07_bytes_are_capped_and_a_cut_is_stated() {
    let world = World::new();
    let huge =
        world.answer(json!({"query": "SELECT id, repeat('é', 1000000) AS body FROM orders WHERE id = 1"}), json!({}));
    assert!(huge.text.len() < 66 << 10);
    let answer = huge.ok();
    answer.has(json!({"truncated": true}));
    assert_omits(&answer.text("note").to_lowercase(), &["nothing matched"]);

    let question = json!({"query": "SELECT id, repeat('x', 200) AS body FROM orders ORDER BY id", "byte_limit": 1_000});
    let answer = world.answer(question, json!({})).ok();
    answer.has(json!({"truncated": true, "row_count": 4}));
    assert_eq!(answer["rows"][3], json!({"id": 4, "body": "x".repeat(200)}));
}

#[test]
fn promise_07_a_huge_result_leaves_memory_flat() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    let million = "SELECT n, repeat('x', 100) AS body FROM generate_series(1, 1000000) n";
    let queries = [
        ("plain", million.to_owned()),
        // No LIMIT can stop this one on the server.
        ("tied", format!("{million} ORDER BY n > 0 FETCH FIRST 2 ROWS WITH TIES")),
        ("one_cell", "SELECT repeat('x', 60000000) AS body".to_owned()),
    ];
    for (name, query) in &queries {
        world.approved(json!({"name": name, "query": query, "time_limit_ms": 60_000}));
    }
    conversation.assert_answers();

    let idle = world.node.resident_kib();
    each(queries, |(name, _)| {
        let mut peak = idle;
        std::thread::scope(|scope| {
            let call = scope.spawn(|| conversation.ask(name, json!({})).ok().has(json!({"truncated": true})).clone());
            while !call.is_finished() {
                peak = peak.max(world.node.resident_kib());
                std::thread::sleep(Duration::from_millis(5));
            }
        });
        assert!(peak - idle < 20 << 10, "grew by {} KiB", peak - idle);
        conversation.assert_answers();
    });
}

fn a_slow_read_is_stopped(world: &World) {
    world.approved(slow_question(1_000));
    let (_, conversation) = world.conversation();
    assert_times_out(|| conversation.ask("slow", json!({"seconds": 120})));
    within(SOON, "the database stops", || world.shop.sessions("reader", ACTIVE) == 0);
    conversation.assert_answers();
    assert_eq!(world.admin.audit(&conversation).pluck("outcome"), json!(["timeout", "ok"]));
}

#[test]
fn promise_07_a_slow_read_is_stopped_on_the_server() {
    a_slow_read_is_stopped(&World::on(Site::new().flag("--max-connections", "1")));
}

#[test]
fn promise_07_a_slow_read_is_stopped_through_pgbouncer() {
    a_slow_read_is_stopped(&World::build(Site::new(), |shop| shop.plain_url_at("reader", servers::pooler())));
}

#[test]
fn promise_07_the_database_stops_by_itself_when_askgate_dies() {
    let mut world = World::new();
    world.approved(slow_question(3_000));
    let _call = world.agent.start().begin_post("/v1/ask/slow", json!({"arguments": {"seconds": 120}}));
    eventually("the read begins", || world.shop.sessions("reader", "wait_event = 'PgSleep'") == 1);
    world.node.kill();
    within(SOON, "the database stops", || world.shop.sessions("reader", ACTIVE) == 0);
}

#[test]
fn promise_07_a_client_that_leaves_stops_its_query() {
    let world = World::new();
    world.approved(slow_question(60_000));
    let (_, conversation) = world.conversation();
    let call = conversation.begin_post("/v1/ask/slow", json!({"arguments": {"seconds": 120}}));
    eventually("the read begins", || world.shop.sessions("reader", "wait_event = 'PgSleep'") == 1);

    drop(call);
    within(SOON, "the database stops", || world.shop.sessions("reader", ACTIVE) == 0);
    eventually("the call is audited", || world.admin.audit(&conversation).pluck("outcome") == json!(["cancelled"]));
    conversation.assert_answers();
}

#[test]
fn promise_07_the_deadline_covers_a_lock_a_full_pool_and_a_silent_server() {
    let relay = Listener::relay(servers::postgres());
    let site = Site::new().flag("--max-connections", "1");
    let world = World::build(site, |shop| shop.plain_url_at("reader", relay.address));
    world.approved(merged(order_by_id(), json!({"name": "hurried", "time_limit_ms": 1_000})));
    world.approved(slow_question(60_000));
    let (_, conversation) = world.conversation();
    let hurried = || conversation.ask("hurried", json!({"id": 1}));

    let locker = world.shop.connect();
    locker.run("BEGIN; LOCK TABLE orders");
    assert_times_out(hurried);
    within(SOON, "the database stops waiting", || world.shop.sessions("reader", ACTIVE) == 0);
    locker.run("ROLLBACK");
    conversation.assert_answers();

    let hog = conversation.begin_post("/v1/ask/slow", json!({"arguments": {"seconds": 120}}));
    eventually("the pool is full", || world.shop.sessions("reader", "wait_event = 'PgSleep'") == 1);
    assert_times_out(hurried);
    drop(hog);
    eventually("the pool is free", || world.shop.sessions("reader", ACTIVE) == 0);
    conversation.assert_answers();

    relay.go_silent();
    assert_times_out(hurried);
    assert_times_out(hurried);
    relay.recover();
    conversation.assert_answers();
}

#[test]
fn promise_07_a_quick_question_that_turns_slow_or_fails_costs_other_calls_nothing() {
    let world = World::new();
    world.approved(json!({
        "name": "share",
        "query": "SELECT id, 10 / :divisor AS part FROM orders, pg_sleep(:seconds) WHERE id = :id",
        "parameters": [
            {"name": "id", "type": "integer"},
            {"name": "divisor", "type": "integer", "default": 1},
            {"name": "seconds", "type": "integer", "default": 0},
        ],
        "time_limit_ms": 4_000,
    }));
    let lifted =
        json!({"calls_per_conversation": 100_000, "rows_per_conversation": 100_000, "calls_per_second": 100_000});
    let conversation = world.agent_with(json!({"limits": lifted})).start();
    let ask =
        |id: u32| assert_eq!(conversation.ask("share", json!({"id": id})).rows(), json!([{"id": id, "part": 10}]));
    (0..150).for_each(|_| ask(1));
    std::thread::scope(|threads| {
        for id in 1..=8 {
            threads.spawn(move || (0..40).for_each(|_| ask(id)));
        }
        conversation.ask("share", json!({"id": 1, "divisor": 0})).invalid();
        conversation.ask("share", json!({"id": 1, "seconds": 30})).problem(504, "timeout");
    });
    eventually("the slow call is gone", || world.shop.sessions("reader", "wait_event = 'PgSleep'") == 0);
}
