//! Malformed, oversized and deeply nested input gets a problem document, and leaves nothing behind.

use crate::support::*;

#[test]
fn malformed_and_oversized_bodies_are_refused_on_every_kind_of_route() {
    let world = World::new();
    let (question, conversation) = world.conversation();
    let changes = world.admin.list("/v1/audit/changes");
    let routes: [(&Client, &str, String); 8] = [
        (&world.admin, "POST", "/v1/connections".to_owned()),
        (&world.admin, "POST", world.connection.at("questions")),
        (&world.admin, "PATCH", question.path.clone()),
        (&world.admin, "POST", "/v1/agents".to_owned()),
        (&world.agent, "POST", "/v1/conversations".to_owned()),
        (&world.agent, "POST", conversation.object.at("turns")),
        (&conversation, "POST", "/v1/ask/order_by_id".to_owned()),
        (&conversation, "POST", "/v1/ask/order_by_id/batch".to_owned()),
    ];
    let nested = format!(r#"{{"arguments": {{"id": {}{}}}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    let oversized = json!({"name": "x".repeat(1 << 20)}).to_string();
    for (client, method, path) in routes {
        each([&b"{"[..], b"name=shop", b"{\"name\": \"\xff\"}", b"{} trailing"], |body| {
            client.send(method, &path, body).problem(400, "malformed");
        });
        each([&b"7"[..], b"\"text\""], |body| drop(client.send(method, &path, body).invalid()));
        let reply = client.send(method, &path, nested.as_bytes());
        assert!([400, 422].contains(&reply.status), "{reply}");
        client.send(method, &path, oversized.as_bytes()).problem(413, "too_large");
    }
    assert_eq!(world.admin.list("/v1/audit/changes"), changes);
    conversation.assert_answers();
}

#[test]
fn a_wrong_field_is_named() {
    let world = World::new();
    let fields = [
        (json!({"row_limt": 3}), "row_limt"),
        (json!({"row_limit": "three"}), "row_limit"),
        (json!({"row_limit": -1}), "row_limit"),
        (json!({"row_limit": 1_000_000}), "row_limit"),
        (json!({"time_limit_ms": 0}), "time_limit_ms"),
        (json!({"title": ""}), "title"),
        (json!({"title": "nul\u{0}"}), "title"),
        (json!({"masks": {"id": "blur"}}), "masks"),
        (json!({"parameters": [{"name": "id", "type": "number"}]}), "parameters"),
    ];
    each(fields, |(change, field)| {
        assert_mentions(&world.try_draft(merged(order_by_id(), change)).invalid(), &[field])
    });
    assert_mentions(&world.try_draft(json!({})).invalid(), &["query"]);
    assert_mentions(&world.agent.post("/v1/conversations", json!({"calller": {}})).invalid(), &["calller"]);
    world.agent.post("/v1/conversations", json!({"caller": {"address": {"street": "High"}}})).invalid();
    world.draft(order_by_id());
}

#[test]
fn json_is_read_as_people_send_it() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    let body = "{\r\n  \"arguments\": {\"id\": 7}\r\n}\r\n";
    // The first is what `curl -d` says when it is not told otherwise.
    for content_type in ["application/x-www-form-urlencoded", "application/json; charset=utf-8"] {
        conversation
            .with_header("Content-Type", content_type)
            .send("POST", "/v1/ask/order_by_id", body.as_bytes())
            .ok();
    }
    conversation.send("POST", "/v1/ask/order_by_id", format!("\u{feff}{body}").as_bytes()).ok();
    conversation
        .with_header("Authorization", &format!("bearer {}", conversation.object.body.text("token")))
        .assert_answers();
}

#[test]
fn deeply_nested_sql_is_refused() {
    let world = World::new();
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(5_000), close.repeat(5_000));
    let queries = [
        format!("SELECT {}", nest("(", "1", ")")),
        format!("SELECT {}", nest("abs(", "1", ")")),
        format!("SELECT {}", nest("NOT ", "true", "")),
        format!("SELECT {}", nest("CASE WHEN true THEN ", "1", " END")),
        format!("SELECT {}", nest("ARRAY[", "1", "]")),
        nest("SELECT * FROM (", "SELECT 1", ") t"),
        format!("SELECT 1{}", "+1".repeat(30_000)),
        format!("SELECT 1{}", "::int".repeat(12_000)),
        format!("SELECT 1{}", " UNION SELECT 1".repeat(60_000)),
        "SELECT 'nul\0'".to_owned(),
    ];
    each(queries, |query| drop(world.try_draft(json!({"query": query})).problem(422, "query_refused")));

    let conditions: Vec<_> = (0..200).map(|id| format!("id = {id}")).collect();
    assert_eq!(
        world.rows(&format!("SELECT count(*) AS n FROM orders WHERE {}", conditions.join(" OR "))),
        json!([{"n": 10}])
    );
}

#[test]
fn unknown_ids_paths_and_methods_get_problem_documents() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    each(["conn_0000", "7", "%00", "%FF", "%27%20OR%201=1", &"x".repeat(3_000)], |id| {
        for collection in ["connections", "questions", "agents", "conversations"] {
            world.admin.get(&format!("/v1/{collection}/{id}")).not_found();
        }
        world.admin.delete(&world.agent.object.at(&format!("keys/{id}"))).not_found();
        world.agent.post(&format!("/v1/conversations/{id}/end"), json!({})).not_found();
        conversation.ask(id, json!({})).not_found();
    });
    world.admin.get("/v1/nothing").not_found();
    world.admin.send("PUT", "/v1/agents", b"{}").problem(405, "method_not_allowed");

    each(["limit=0", "limit=501", "limit=many", "since=yesterday", "cursor=%00"], |query| {
        world.admin.get(&format!("/v1/audit?{query}")).invalid();
    });
    each(
        [
            "/v1/audit?agent_id=%00",
            "/v1/audit/changes?action=%00",
            "/v1/conversations?agent_id=%00",
            "/v1/agents?cursor=%00",
        ],
        |path| {
            let reply = world.admin.get(path);
            assert!([200, 422].contains(&reply.status), "{reply}");
        },
    );
}

#[test]
fn odd_characters_in_a_call_or_a_transcript_do_not_break_the_store() {
    let world = World::new();
    world.approved(order_by_id());
    let odd = "nul\u{0} \u{ffff} 🙂";
    let conversation = world.agent.start_with(json!({"caller": {"nickname": odd}}));
    conversation.ask("order_by_id", json!({"id": odd, odd: 1})).invalid();
    let turns = world.agent.post(&conversation.object.at("turns"), json!({"turns": [{"role": "caller", "text": odd}]}));
    assert!([201, 422].contains(&turns.status), "{turns}");
    conversation.ask("order_by_id", json!({"id": "9".repeat(500_000)})).invalid();
    conversation.assert_answers();
    assert_eq!(
        world.admin.audit(&conversation).pluck("outcome"),
        json!(["invalid_arguments", "invalid_arguments", "ok"])
    );
}
