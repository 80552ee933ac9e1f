//! Workspaces share a process and nothing else. `access.rs` tries every route from another workspace.

use crate::support::*;

#[test]
fn promise_11_the_same_name_answers_from_each_workspaces_own_database() {
    let world = World::new();
    let (_, ours) = world.conversation();
    let their_shop = Database::shop();
    their_shop.run("UPDATE orders SET status = 'theirs'");
    let other = world.site.workspace(&world.node);
    let connection = other.register(&their_shop.plain_url("reader"));
    other.approved(&connection, order_by_id());
    let theirs = other.agent(json!({"connection_ids": [connection.id]})).start();

    for _ in 0..2 {
        ours.assert_answers();
        assert_eq!(theirs.ask_order().rows().pluck("status"), json!(["theirs"]));
    }
    assert_eq!(other.list("/v1/audit").items().len(), 2);
    assert_eq!(other.audit(&ours), json!([]));
}

#[test]
fn promise_11_another_workspaces_ids_cannot_be_attached() {
    let world = World::new();
    let question = world.approved(order_by_id());
    let other = world.site.workspace(&world.node);
    let agent = other.agent(json!({"connection_ids": []}));

    for (field, id) in [("connection_ids", &world.connection.id), ("question_ids", &question.id)] {
        let missing = format!("{}0000", &id[..id.len() - 4]);
        let attempts = |id: &str| {
            let fields = json!({field: [id]});
            let create =
                other.post("/v1/agents", merged(json!({"name": "Borrower", "connection_ids": []}), fields.clone()));
            [create, other.patch(&agent.object.path, fields)].map(|reply| {
                assert!([404, 422].contains(&reply.status), "{reply}");
                reply.expect(reply.status).text("detail").replace(id, "ID")
            })
        };
        assert_eq!(attempts(id), attempts(&missing));
    }
    agent.start().ask_order().expect(403);
}

#[test]
fn promise_11_a_hung_or_dead_database_holds_up_no_other_workspace() {
    let relay = Listener::relay(servers::postgres());
    let mut world = World::on(Site::new().flag("--max-connections", "4"));
    let (_, ours) = world.conversation();
    let other = world.site.workspace(&world.node);
    let connection = other.register(&world.shop.plain_url_at("writer", relay.address));
    other.approved(&connection, slow_question(60_000));
    let theirs = other.agent(json!({"connection_ids": [connection.id]})).start();

    // These stay stuck for the rest of the test, so anything queued behind them would miss its own time limit.
    let stuck: Vec<_> =
        (0..40).map(|_| theirs.begin_post("/v1/ask/slow", json!({"arguments": {"seconds": 120}}))).collect();
    eventually("their pool is full", || world.shop.sessions("writer", "wait_event = 'PgSleep'") == 4);
    relay.go_silent();
    other.post(&connection.at("resync"), json!({})).expect(202);
    (0..10).for_each(|_| ours.assert_answers());
    world.admin.resync(&world.connection).has(json!({"status": "ready", "last_sync_error": null}));
    assert_eq!(world.shop.sessions("writer", "wait_event = 'PgSleep'"), 4);

    relay.go_down();
    drop(stuck);
    world.restart();
    ours.assert_answers();
    let detail = theirs.ask("slow", json!({"seconds": 0})).problem(503, "unavailable");
    assert_omits(&detail, &["127.0.0.1", &world.shop.name]);
    relay.recover();
    eventually("their database is reached again", || theirs.ask("slow", json!({"seconds": 0})).status == 200);
}
