//! A repeated `Idempotency-Key` makes one object.

use crate::support::*;

/// Sends a create twice under one key, then with another body, and gives the two replies.
#[track_caller]
fn repeat(client: &Client, path: &str, body: Value, change: Value) -> [Value; 2] {
    let client = client.with_header("Idempotency-Key", &unique("retry"));
    let [first, second] = [(); 2].map(|()| client.post(path, body.clone()).created());
    assert_eq!(first.text("id"), second.text("id"));
    client.post(path, merged(body, change)).problem(409, "duplicate");
    [first, second]
}

#[test]
fn every_create_may_be_repeated() {
    let world = World::new();
    let (admin, renamed) = (&world.admin, json!({"name": "renamed"}));
    let connection = json!({"name": "Second", "connection_string": world.shop.plain_url("writer")});
    repeat(admin, "/v1/connections", connection, renamed.clone());
    repeat(admin, &world.connection.at("questions"), order_by_id(), renamed.clone());
    repeat(admin, "/v1/agents", json!({"name": "Second", "connection_ids": []}), renamed.clone());
    assert_eq!(admin.list("/v1/connections").items().len(), 2);
    assert_eq!(admin.list("/v1/agents").items().len(), 2);

    let [key, again] = repeat(admin, &world.agent.object.at("keys"), json!({"name": "Spare"}), renamed);
    assert_eq!(again.get("key"), None);
    admin.with_token(key.text("key")).post("/v1/conversations", json!({})).created();

    let [first, again] = repeat(&world.agent, "/v1/conversations", json!({}), json!({"caller": {"customer_id": 2}}));
    assert_ne!(first.text("token"), again.text("token"));
    admin.with_token(again.text("token")).get("/v1/catalogue").ok();
    world.site.assert_nowhere_at_rest(&[key.text("key"), first.text("token"), again.text("token"), PASSWORD_HALVES[1]]);
}

#[test]
fn racing_repeats_on_two_nodes_make_one_object() {
    let world = World::new();
    let second_node = world.site.serve();
    let (client, keys) = (world.admin.with_header("Idempotency-Key", "race"), &world.agent.object.at("keys"));
    let replies: Vec<Value> = std::thread::scope(|scope| {
        let create = |client: Client| scope.spawn(move || client.post(keys, json!({})).created());
        let calls: Vec<_> =
            [&world.node, &second_node].repeat(4).into_iter().map(|node| create(client.on(node))).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    assert!(replies.iter().all(|reply| reply["id"] == replies[0]["id"]));
    assert_eq!(replies.iter().filter(|reply| reply["key"].is_string()).count(), 1);
    assert_eq!(world.admin.list(keys).items().len(), 2);
}

#[test]
fn a_key_belongs_to_its_sender_and_is_not_used_up_by_a_refusal() {
    let world = World::new();
    let keyed = |client: &Client| client.with_header("Idempotency-Key", "same");
    let agent = json!({"name": "Twin", "connection_ids": []});
    keyed(&world.admin).post("/v1/agents", merged(agent.clone(), json!({"name": ""}))).invalid();
    let other = world.site.workspace(&world.node);
    let [ours, theirs] = [&world.admin, &other].map(|admin| keyed(admin).post("/v1/agents", agent.clone()).created());
    assert_ne!(ours["id"], theirs["id"]);

    let agents = [&world.agent, &world.agent_with(json!({}))];
    let [ours, theirs] = agents.map(|agent| keyed(agent).post("/v1/conversations", json!({})).created());
    assert_ne!(ours["id"], theirs["id"]);
}
