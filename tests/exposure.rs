//! What the approvals let out, and how a revision would change that.

use crate::support::*;

#[test]
fn the_role_sql_leaves_the_approved_questions_working_and_nothing_else_readable() {
    let world = World::build(Site::new(), |shop| {
        shop.run(
            r#"CREATE TABLE salaries (amount integer); CREATE TABLE "Odd ""name""" AS SELECT 1 AS id;
               CREATE TABLE stock AS SELECT 5 AS units; CREATE VIEW shelf AS SELECT units FROM stock"#,
        );
        shop.plain_url("reader")
    });
    let exposure = || world.admin.get(&world.connection.at("exposure")).ok();
    exposure().has(json!({"exposed": [], "role_sql": null}));
    world.draft(json!({"query": "SELECT amount FROM salaries"}));
    let queries = [
        "WITH mine AS (SELECT id FROM Orders WHERE customer_id IN (SELECT id FROM public.customers)) SELECT id FROM mine",
        r#"SELECT id FROM "Odd ""name""""#,
        "SELECT units FROM shelf",
    ];
    let questions = queries.map(|query| world.approved(json!({"query": query})));
    let answers =
        || questions.each_ref().map(|question| world.agent.start().ask(question.body.text("name"), json!({})).rows());
    let before = answers();
    let shown = exposure();
    let of_orders = shown["exposed"].items().iter().find(|column| column["table"]["name"] == "orders").unwrap();
    of_orders.has(json!({"column": "id", "questions": [questions[0].body["name"]]}));

    world.shop.run(shown.text("role_sql"));
    assert_eq!(answers(), before);
    world.admin.resync(&world.connection);
    assert_eq!(answers(), before);
    for table in ["salaries", "stock"] {
        let may_read =
            format!("SELECT has_table_privilege('{}', '{table}', 'SELECT')::text", world.shop.role("reader"));
        assert_eq!(world.shop.value(&may_read), "false");
    }
}

#[test]
fn reach_is_what_an_agent_can_ask_at_the_approved_revisions() {
    let world = World::new();
    let question = world.approved(order_by_id());
    world.draft(json!({"query": "SELECT phone FROM customers"}));
    world
        .admin
        .patch(&question.path, json!({"query": "SELECT id, total FROM orders WHERE id = :id", "row_limit": 99}))
        .ok();
    let reach = |agent: &Agent| world.admin.get(&agent.object.at("reach")).ok()["questions"].take();

    let reached = reach(&world.agent);
    assert_eq!(reached.pluck("name"), json!(["order_by_id"]));
    reached[0]
        .has(json!({"row_limit": 50, "needs_arguments": true, "caller_attributes": [], "accepts_claimed": false}));
    assert_eq!(reached[0]["columns"].pluck("column"), json!(["id", "status"]));
    assert_eq!(reach(&world.admin.agent(json!({}))), json!([]));
}

#[test]
fn a_new_revision_says_how_it_differs_and_never_quotes_the_query() {
    let world = World::new();
    let question = world.approved(order_by_id());
    question.body.has(json!({"changes": []}));
    let edit = json!({"query": "SELECT id, total FROM orders WHERE id = :id", "time_limit_ms": 9_000});
    let changes = world.admin.patch(&question.path, edit).ok()["changes"].take();
    assert_mentions(&changes.to_string(), &["Now:", "total", "No longer:", "status", "from 3000 to 9000 ms"]);
    assert_omits(&changes.to_string(), &["SELECT"]);
    world.admin.get(&question.path).ok().has(json!({"changes": changes}));
    world.admin.approve(&question).has(json!({"changes": []}));
}
