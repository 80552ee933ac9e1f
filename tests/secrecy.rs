//! Passwords, tokens and query text never come back out.

use crate::support::*;

/// Every list and object that an admin can read.
fn read_everything(world: &World, question: &Object, conversation: &Conversation) {
    let (connection, agent) = (&world.connection, &world.agent.object);
    let lists = ["/v1/connections", "/v1/agents", "/v1/conversations", "/v1/audit", "/v1/audit/changes"];
    let objects = [&connection.path, &question.path, &agent.path, &conversation.object.path];
    let nested = [connection.at("schema"), connection.at("questions"), agent.at("keys")];
    for path in lists.into_iter().chain(objects.map(String::as_str)).chain(nested.iter().map(String::as_str)) {
        world.admin.get(path).ok();
    }
    conversation.get("/v1/catalogue").ok();
    conversation.mcp("tools/list", json!({})).ok();
}

#[test]
fn promise_02_the_connection_string_is_in_no_reply_log_or_file() {
    let world = World::new();
    let url = world.shop.plain_url("reader");
    let (question, conversation) = world.conversation();
    conversation.assert_answers();
    conversation.ask("order_by_id", json!({"id": url})).invalid();
    conversation.ask("order_by_id", json!({"id": 7, "note": PASSWORD}));
    let turns = json!({"turns": [{"role": "caller", "text": format!("Try {url} or just {PASSWORD} please")}]});
    world.agent.post(&conversation.object.at("turns"), turns).created();
    world
        .admin
        .patch(&world.connection.path, json!({"connection_string": url.replace("postgres:", "postgresql:")}))
        .ok();
    world.admin.resync(&world.connection);
    read_everything(&world, &question, &conversation);

    let secrets = [PASSWORD_HALVES[0], PASSWORD_HALVES[1], "postgres://", "postgresql://"];
    assert_omits(&world.node.replies(), &secrets);
    assert_omits(&world.node.log(), &[&url, PASSWORD_HALVES[0], PASSWORD_HALVES[1]]);
    world.site.assert_nowhere_at_rest(&secrets);
}

#[test]
fn promise_02_a_failed_registration_repeats_no_part_of_the_password() {
    let world = World::new();
    let (address, name) = (servers::postgres(), &world.shop.name);
    let (reader, port) = (world.shop.role("reader"), address.port());
    let strings = [
        format!("postgres://{reader}:{PASSWORD}@127.0.0.1:port/{name}"),
        format!("gopher://{reader}:{PASSWORD}@{address}/{name}"),
        format!("host=127.0.0.1 port={port} user={reader} password='{PASSWORD}"),
        format!("postgres://{reader}:{PASSWORD}@{address}/{name}?sslmode={PASSWORD_IN_URL}"),
        format!("postgres://{reader}:{PASSWORD}x@{address}/{name}?sslmode=disable"),
        format!("postgres://stranger:{PASSWORD}@{address}/{name}?sslmode=disable"),
        format!("postgres://{reader}:{PASSWORD}@{address}/absent?sslmode=disable"),
        format!("postgres://{reader}:{PASSWORD}@{address}/{name}?sslmode=verify-full"),
    ];
    each(strings, |string| drop(world.admin.try_register(&string).problem(422, "connection_failed")));

    let url = world.shop.plain_url("writer");
    world.admin.try_register_with(json!({"connection_string": [url]})).invalid();
    world.admin.try_register_with(json!({"connection_string": {"url": url}})).invalid();
    world.admin.post("/v1/connections", json!(url)).invalid();
    let unfinished = format!(r#"{{"connection_string": "{url}"#);
    world.admin.send("POST", "/v1/connections", unfinished.as_bytes()).problem(400, "malformed");

    assert_omits(&(world.node.replies() + &world.node.log()), &PASSWORD_HALVES);
    world.site.assert_nowhere_at_rest(&PASSWORD_HALVES);
}

#[test]
fn promise_02_bodies_tokens_and_unknown_options_are_not_logged() {
    let world = World::new();
    world.admin.try_register(&format!("{}&vendor_token=OptionSecret77", world.shop.plain_url("writer")));
    let query = "SELECT id FROM orders WHERE id = CAST(CAST(:code AS text) AS integer)";
    world.approved(json!({"name": "cast", "query": query, "parameters": [{"name": "code", "type": "text"}]}));
    let conversation = world.agent.start_with(json!({"caller": {"nickname": "CallerWord77"}}));
    // The database's error quotes this argument.
    conversation.ask("cast", json!({"code": "ArgumentWord77"})).invalid();
    let turns = json!({"turns": [{"role": "caller", "text": "SpokenWord77"}]});
    world.agent.post(&conversation.object.at("turns"), turns).created();

    let tokens = [&world.admin.key, world.agent.key.body.text("key"), conversation.object.body.text("token")];
    let log = world.node.log();
    assert!(!log.is_empty());
    assert_omits(&log, &tokens);
    assert_omits(&log, &["OptionSecret77", "CallerWord77", "ArgumentWord77", "SpokenWord77"]);
    assert_omits(&world.node.replies(), &["OptionSecret77", "ArgumentWord77"]);
    world.site.assert_nowhere_at_rest(&tokens);
    world.site.assert_nowhere_at_rest(&["OptionSecret77", "CallerWord77"]);
}

#[test]
fn promise_04_query_text_is_in_no_reply_log_or_file() {
    let world = World::new();
    let query = |column: &str| {
        format!("SELECT {column}, 7 / (id - :id) AS ratio FROM orders AS zebra77 WHERE zebra77.id = 3 /* remark77 */")
    };
    let question = world.approved(merged(order_by_id(), json!({"query": query("status")})));
    let conversation = world.agent.start();
    conversation.ask_order().ok();
    conversation.call_tool("order_by_id", json!({"id": 7})).ok();
    world.admin.patch(&question.path, json!({"query": query("code")})).ok();
    world.admin.post(&question.at("preview"), json!({"arguments": {"id": 7}})).ok();

    let divides_by_zero = json!({"id": 3});
    conversation.ask("order_by_id", divides_by_zero.clone()).invalid();
    world.admin.post(&question.at("preview"), json!({"arguments": divides_by_zero})).invalid();
    for refused in [query("missing"), query("status status status"), query("pg_advisory_lock(1)"), query("'open")] {
        world.admin.patch(&question.path, json!({"query": refused})).problem(422, "query_refused");
    }
    world.admin.patch(&question.path, json!({"query": [query("status")]})).invalid();
    read_everything(&world, &question, &conversation);

    let fragments = ["zebra77", "remark77", "FROM orders", "(id - "];
    assert_omits(&(world.node.replies() + &world.node.log()), &fragments);
    world.site.assert_nowhere_at_rest(&fragments);
}

#[test]
fn promise_04_unaliased_expressions_get_generated_names() {
    let world = World::new();
    let rows = world.rows("SELECT id, concat(code, 'x'), upper(status), total * 2, 1 + 1 FROM orders WHERE id = 1");
    let row = rows[0].as_object().unwrap();
    assert_eq!(row.values().cloned().collect::<Value>(), json!([1, "4021x", "OPEN", "19.80", 2]));
    assert_omits(&row.keys().cloned().collect::<String>(), &["concat", "upper", "(", "*", "?"]);
}

#[test]
fn promise_04_database_errors_are_not_relayed() {
    let world = World::new();
    world.shop.run(
        "CREATE FUNCTION complain() RETURNS integer STABLE LANGUAGE plpgsql
         AS $$ BEGIN RAISE NOTICE 'notice77'; RAISE 'message77' USING DETAIL = 'detail77', HINT = 'hint77'; END $$",
    );
    let question = world.approved(json!({"name": "complain", "query": "SELECT complain() AS answer"}));
    let conversation = world.agent.start();
    let for_model = conversation.ask("complain", json!({})).problem(503, "unavailable");
    assert_omits(&for_model, &["127.0.0.1", &world.shop.name, "complain"]);
    assert_eq!(conversation.call_tool("complain", json!({})).ok()["result"]["isError"], true);
    world.admin.post(&question.at("preview"), json!({})).problem(503, "unavailable");
    read_everything(&world, &question, &conversation);

    assert_omits(&(world.node.replies() + &world.node.log()), &["notice77", "message77", "detail77", "hint77"]);
}
