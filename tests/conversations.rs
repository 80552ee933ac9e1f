//! The life of a conversation and its token.

use jiff::Timestamp;

use crate::support::*;

fn minutes_left(body: &Value) -> f64 {
    let expires_at: Timestamp = body.text("expires_at").parse().unwrap();
    (expires_at.duration_since(Timestamp::now()).as_secs_f64() / 60.0).round()
}

#[test]
fn a_conversation_lasts_an_hour_or_until_it_is_ended() {
    let world = World::new();
    world.approved(order_by_id());
    let caller = json!({"caller": {"customer_id": 3}, "claimed_caller": {"phone": "+15550107731"}});
    let conversation = world.agent.start_with(caller.clone());
    assert_eq!(minutes_left(&conversation.object.body), 60.0);
    conversation.assert_answers();
    world.admin.get(&conversation.object.path).ok().has(caller).has(json!({
        "agent_id": world.agent.object.id,
        "key_id": world.agent.key.id,
        "ended_at": null,
        "call_count": 1,
        "row_count": 1,
        "token": null,
    }));

    world.agent.end(&conversation);
    let ended = world.admin.get(&conversation.object.path).ok();
    assert!(ended["ended_at"].is_string());
    world.agent.end(&conversation);
    assert_eq!(world.admin.get(&conversation.object.path).ok(), ended);

    assert_ne!(world.agent.post(&conversation.object.at("renew"), json!({})).status, 200);
    conversation.ask_order().unauthenticated();
    conversation.get("/v1/catalogue").unauthenticated();
    conversation.mcp("tools/list", json!({})).unauthenticated();
}

#[test]
fn a_token_expires_unless_it_is_renewed() {
    let world = World::new();
    let second_node = world.site.serve();
    world.approved(order_by_id());
    world.agent.post("/v1/conversations", json!({"ttl_seconds": 0})).invalid();
    let renewed = world.agent.start_with(json!({"ttl_seconds": 4}));
    // The second node now knows the first expiry.
    renewed.on(&second_node).get("/v1/catalogue").ok();
    let renewal = world.agent.post(&renewed.object.at("renew"), json!({"ttl_seconds": 600})).ok();
    assert_eq!(minutes_left(renewal.has(json!({"id": renewed.object.id}))), 10.0);

    let left_alone = world.agent.start_with(json!({"ttl_seconds": 4}));
    eventually("the token expires", || left_alone.get("/v1/catalogue").status == 401);
    left_alone.ask_order().unauthenticated();
    renewed.assert_answers();
    renewed.on(&second_node).assert_answers();
}

#[test]
fn an_agent_reaches_only_its_own_conversations() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    let stranger = world.agent_with(json!({}));
    let theirs = stranger.start();
    stranger.post(&conversation.object.at("turns"), json!({"turns": [{"role": "agent", "text": "Hello"}]})).not_found();
    stranger.post(&conversation.object.at("renew"), json!({})).not_found();
    stranger.post(&conversation.object.at("end"), json!({})).not_found();
    conversation.assert_answers();

    assert_eq!(world.admin.list("/v1/conversations?limit=1").items().len(), 2);
    let listed = world.admin.list(&format!("/v1/conversations?agent_id={}", stranger.object.id));
    assert_eq!(listed.pluck("id"), json!([theirs.object.id]));
}
