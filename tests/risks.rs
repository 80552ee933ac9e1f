//! What an approver is told, and what happens when the schema moves under an approval.

use crate::support::*;

fn scoped(query: &str) -> Value {
    json!({"query": query, "parameters": [{"name": "me", "type": "integer", "bound_to": "customer_id"}]})
}

#[test]
fn a_risk_must_be_accepted_and_the_acceptance_is_recorded() {
    let world = World::new();
    let safe =
        world.draft(scoped("SELECT o.id FROM orders o WHERE o.customer_id = :me AND o.status = 'open' ORDER BY o.id"));
    assert_mentions(safe.body.text("explanation"), &["orders", "customer_id", "open"]);
    world.admin.post(&safe.at("approve"), json!({"revision": 1})).ok().has(json!({"risks": []}));

    let wide = world.draft(scoped("SELECT id FROM orders WHERE customer_id = :me OR status = 'open'"));
    assert_eq!(wide.body["risks"].pluck("code"), json!(["unscoped_personal_data"]));
    world.admin.post(&wide.at("approve"), json!({"revision": 1})).problem(409, "risks_not_accepted");
    world.admin.approve(&wide);
    let trail = world.admin.list(&format!("/v1/audit/changes?action=question.approved&object_id={}", wide.id));
    assert_eq!(trail[0]["details"]["accepted_risks"], json!(["unscoped_personal_data"]));
}

#[test]
fn a_table_made_since_the_last_sync_is_reviewed_as_it_is() {
    let world = World::new();
    world.shop.run("CREATE TABLE products (id integer PRIMARY KEY, name text, api_key text)");
    assert_eq!(world.draft(json!({"query": "SELECT id, name FROM products"})).body["risks"], json!([]));
    assert_eq!(
        world.draft(json!({"query": "SELECT * FROM products"})).body["risks"].pluck("code"),
        json!(["sensitive_column"])
    );
}

#[test]
fn a_view_that_comes_to_expose_more_suspends_its_question_alone() {
    let world = World::new();
    world.shop.run("CREATE VIEW contacts AS SELECT id, name AS label FROM customers");
    let question = world.approved(scoped("SELECT label FROM contacts WHERE id = :me"));
    assert_eq!(question.body["risks"], json!([]));
    world.approved(order_by_id());
    let conversation = world.agent.start_with(json!({"caller": {"customer_id": 1}}));

    world.shop.run("CREATE OR REPLACE VIEW contacts AS SELECT id, phone AS label FROM customers");
    assert_eq!(world.admin.resync(&world.connection)["last_sync"]["suspended"], json!([question.body["name"]]));
    let suspended = world.admin.get(&question.path).ok();
    assert_mentions(suspended.has(json!({"status": "suspended"})).text("problem"), &["phone"]);
    conversation.ask(question.body.text("name"), json!({})).not_found();
    conversation.assert_answers();

    world.admin.approve(&question);
    assert_eq!(world.admin.resync(&world.connection)["last_sync"]["suspended"], json!([]));
    conversation.ask(question.body.text("name"), json!({})).ok();
}

#[test]
fn a_column_added_behind_a_star_neither_leaves_nor_suspends() {
    let world = World::new();
    let question = world.approved(scoped("SELECT * FROM customers WHERE id = :me"));
    world.shop.run("ALTER TABLE customers ADD COLUMN password_hash text DEFAULT 'hashed77'");
    assert_eq!(world.admin.resync(&world.connection)["last_sync"]["suspended"], json!([]));
    let conversation = world.agent.start_with(json!({"caller": {"customer_id": 3}}));
    assert_eq!(
        conversation.ask(question.body.text("name"), json!({})).rows(),
        json!([{"id": 3, "name": "Customer Three", "phone": null}])
    );
}

#[test]
fn marking_a_column_sensitive_suspends_what_shows_it() {
    let world = World::new();
    let question = world.approved(scoped("SELECT phone FROM customers WHERE id = :me"));
    world.admin.patch(&world.connection.path, json!({"sensitive_columns": ["customers.phone"]})).ok();
    world.admin.synced(&world.connection);
    let marked = world.admin.get(&question.path).ok();
    assert_eq!((&marked["status"], marked["risks"].pluck("code")), (&json!("suspended"), json!(["sensitive_column"])));
}

#[test]
fn the_schema_is_read_again_on_a_schedule() {
    let world = World::on(Site::new().flag("--resync-minutes", "0.02"));
    let question = world.approved(json!({"query": "SELECT code FROM orders"}));
    world.shop.run("ALTER TABLE orders DROP COLUMN code");
    eventually("it is suspended", || world.admin.get(&question.path).ok()["status"] == "suspended");
    assert_mentions(world.admin.get(&question.path).ok().text("problem"), &["public.orders.code no longer exists"]);
}

#[test]
fn a_column_added_to_a_row_that_is_taken_whole_never_leaves() {
    let world = World::new();
    let added = "ALTER TABLE {} ADD COLUMN api_key text DEFAULT 'key77'";
    let swapped = "ALTER TABLE {} DROP COLUMN name, ADD COLUMN api_key text DEFAULT 'key77'";
    let cases = [
        ("SELECT to_jsonb(p) AS j FROM {} p", added),
        ("SELECT to_jsonb(p.*) AS j FROM {} p", swapped),
        ("SELECT json_agg(t) AS j FROM (SELECT * FROM {}) t", added),
        ("SELECT c FROM (SELECT *, 'none'::text FROM {}) t(a, b, c)", added),
    ];
    for (index, (query, change)) in cases.into_iter().enumerate() {
        let on_table = |text: &str| text.replace("{}", &format!("products_{index}"));
        world.shop.run(&on_table("CREATE TABLE {} (id integer, name text); INSERT INTO {} VALUES (1, 'Tea')"));
        let question = world.approved(json!({"query": on_table(query)}));
        let conversation = world.agent.start();
        let ask = || conversation.ask(question.body.text("name"), json!({}));
        ask().ok();

        world.shop.run(&on_table(change));
        let refused = ask();
        assert!(refused.status != 200 && !refused.text.contains("key77"), "{query}");
        eventually("it is suspended", || world.admin.get(&question.path).ok()["status"] == "suspended");
        world.admin.approve(&question);
        assert!(ask().rows().to_string().contains("key77"), "{query}");
    }
}

#[test]
fn a_view_that_was_locked_while_the_schema_was_read_suspends_nothing() {
    let world = World::new();
    world.shop.run("CREATE VIEW contacts AS SELECT id AS who, name, phone FROM customers");
    let question = world.approved(scoped("SELECT name FROM contacts WHERE who = :me"));
    let locker = world.shop.connect();
    locker.run("BEGIN; LOCK TABLE customers");
    world.admin.post(&world.connection.at("resync"), json!({})).expect(202);
    let past_the_schema = "wait_event_type = 'Lock' AND query LIKE '%contacts%'";
    eventually("the question is being checked", || world.shop.sessions("reader", past_the_schema) > 0);
    locker.run("ROLLBACK");
    assert_mentions(&world.admin.synced(&world.connection)["last_sync_error"].to_string(), &["contacts", "locked"]);
    world.admin.get(&question.path).ok().has(json!({"status": "approved"}));
    world.admin.resync(&world.connection).has(json!({"last_sync_error": null}));
}
