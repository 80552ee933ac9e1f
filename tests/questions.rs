//! Writing, previewing and revising questions.

use crate::support::*;

#[test]
fn a_question_goes_from_draft_to_approved_to_deleted() {
    let world = World::new();
    let question = world.draft(order_by_id());
    question.body.has(json!({
        "name": "order_by_id",
        "title": "The status of one order",
        "connection_id": world.connection.id,
        "status": "draft",
        "revision": 1,
        "approved_revision": null,
        "query": null,
    }));
    assert_eq!(question.body["parameters"].pluck("name"), json!(["id"]));
    assert_eq!(question.body["columns"].pluck("name"), json!(["id", "status"]));
    assert!(world.admin.list(&world.connection.at("questions")).items().contains(&question.body));

    let preview = world.admin.post(&question.at("preview"), json!({"arguments": {"id": 7}})).ok();
    preview.has(json!({"rows": [{"id": 7, "status": "shipped"}], "row_count": 1, "truncated": false}));
    world.admin.post(&question.at("approve"), json!({"revision": 2})).problem(409, "stale_revision");
    world.admin.post(&question.at("approve"), json!({})).invalid();
    world.admin.approve(&question).has(json!({"status": "approved", "approved_revision": 1}));
    assert_eq!(world.agent.start().ask_order().ok(), preview);

    let unapproved = world.admin.post(&question.at("unapprove"), json!({})).ok();
    unapproved.has(json!({"status": "draft", "approved_revision": null}));
    world.admin.delete(&question.path).expect(204);
    world.admin.get(&question.path).not_found();
    world.draft(order_by_id());
}

#[test]
fn an_edit_keeps_what_it_omits_and_a_preview_shows_the_latest_revision() {
    let world = World::new();
    let (question, conversation) = world.conversation();
    let edited = world.admin.patch(&question.path, json!({"query": "SELECT code FROM orders WHERE id = :id"})).ok();
    edited.has(json!({"revision": 2, "title": question.body["title"], "parameters": question.body["parameters"]}));
    world.admin.patch(&question.path, json!({"row_limit": 60})).ok().has(json!({"revision": 3}));

    let preview = world.admin.post(&question.at("preview"), json!({"arguments": {"id": 2}}));
    assert_eq!(preview.rows(), json!([{"code": "4021-B"}]));
    conversation.assert_answers();
    world.admin.approve(&question);
    assert_eq!(conversation.ask("order_by_id", json!({"id": 2})).rows(), preview.rows());
    assert_eq!(world.admin.audit(&conversation).pluck("revision"), json!([1, 3]));
}

#[test]
fn names_are_portable_and_unique_in_a_workspace() {
    let world = World::new();
    let (question, conversation) = world.conversation();
    let second = world.admin.register(&world.shop.plain_url("writer"));
    world.admin.try_draft(&second, order_by_id()).problem(409, "duplicate");
    let other = world.draft(json!({"query": "SELECT 1 AS one"}));
    world.admin.patch(&other.path, json!({"name": "order_by_id"})).problem(409, "duplicate");
    each(["", "Order", "1st", "order-by-id", "commande_é", &"x".repeat(65)], |name| {
        world.try_draft(json!({"name": name, "query": "SELECT 1 AS one"})).invalid();
    });

    world.admin.patch(&question.path, json!({"name": "renamed"})).ok();
    conversation.ask("renamed", json!({"id": 7})).ok();
    conversation.ask_order().not_found();
}

#[test]
fn a_refusal_locates_the_problem() {
    let world = World::new();
    world.shop.run(&format!(
        "CREATE TABLE salaries (amount integer); REVOKE ALL ON salaries FROM {}",
        world.shop.role("reader")
    ));
    let cases = [
        ("SELECT id\nFROM orders\nWHERE id = = 1", &["line 3"][..]),
        ("SELECT id,\n  pg_advisory_lock(1)\nFROM orders", &["line 2"]),
        ("SELECT id FROM orders WHERE id = :undeclared", &["line 1, column 34", "not declared"]),
        ("SELECT colour FROM orders", &["column"]),
        ("SELECT id FROM invoices", &["table"]),
        ("SELECT id FROM orders WHERE placed_at = id", &["type"]),
        ("SELECT no_such_function(id) FROM orders", &["function"]),
        ("SELECT amount FROM salaries", &["login"]),
    ];
    each(cases, |(query, words)| {
        let refusal = world.try_draft(json!({"query": query})).problem(422, "query_refused");
        assert_mentions(&refusal, words);
        assert_omits(&refusal, &[query, "FROM orders"]);
    });
    let unused = json!({"query": "SELECT id FROM orders", "parameters": [{"name": "unused", "type": "text"}]});
    assert_mentions(&world.try_draft(unused).problem(422, "query_refused"), &["unused"]);
}

#[test]
fn masks_apply_on_every_route() {
    let world = World::new();
    let query = "SELECT id, name, phone FROM customers WHERE id <> 2 ORDER BY id";
    let question =
        world.approved(json!({"name": "people", "query": query, "masks": {"name": "hide", "phone": "last_four"}}));
    let conversation = world.agent.start();
    let rows = conversation.ask("people", json!({})).rows();
    assert!(rows[0].text("phone").ends_with("7731") && !rows[0].text("phone").contains("010"), "{rows}");
    assert_eq!(rows[1], json!({"id": 3, "phone": null}));

    assert_eq!(world.admin.post(&question.at("preview"), json!({})).rows(), rows);
    assert_eq!(tool_answer(&conversation.call_tool("people", json!({})).ok()["result"])["rows"], rows);
    assert_eq!(
        conversation.post("/v1/ask/people/batch", json!({"argument_sets": [{}]})).ok()["results"][0]["rows"],
        rows
    );
    assert_omits(&world.node.replies(), &["Customer One", "555-010"]);
}

#[test]
fn a_mask_that_would_do_nothing_is_refused() {
    let world = World::new();
    let misspelt = json!({"query": "SELECT id, phone FROM customers", "masks": {"fone": "hide"}});
    assert_mentions(&world.try_draft(misspelt).invalid(), &["fone"]);
    let question = world.draft(json!({"query": "SELECT id, phone FROM customers", "masks": {"phone": "hide"}}));
    world.admin.patch(&question.path, json!({"query": "SELECT id, phone AS number FROM customers"})).invalid();
}

#[test]
fn an_empty_answer_says_so_and_the_default_cap_is_fifty_rows() {
    let world = World::new();
    let nothing = world.answer(order_by_id(), json!({"id": 99})).ok();
    assert!(nothing.has(json!({"rows": [], "row_count": 0, "truncated": false}))["note"].is_string());
    let many = world.answer(json!({"query": "SELECT n FROM generate_series(1, 51) n"}), json!({})).ok();
    many.has(json!({"row_count": 50, "truncated": true}));
}
