//! A refused call costs little, and leaks nothing.

use crate::support::*;

#[test]
fn an_ended_conversation_spends_none_of_the_agents_rate_and_cannot_fill_the_trail() {
    let world = World::new();
    world.approved(order_by_id());
    let agent = world.agent_with(json!({"limits": {"calls_per_second": 1}}));
    let ended = agent.start();
    agent.end(&ended);
    for _ in 0..105 {
        ended.ask("order_by_id", json!({"id": "7".repeat(5_000)})).unauthenticated();
    }
    agent.start().assert_answers();
    let trail = world.admin.list(&format!("/v1/audit?conversation_id={}", ended.object.id));
    assert_eq!(trail.items().len(), 100);
    trail[0].has(json!({"outcome": "unauthenticated", "arguments": {"id": "[too large to keep]"}}));
}

#[test]
fn calls_in_flight_count_against_the_budget() {
    let world = World::new();
    world.approved(slow_question(30_000));
    let conversation = world.agent_with(json!({"limits": {"calls_per_conversation": 1}})).start();
    let _running = conversation.begin_post("/v1/ask/slow", json!({"arguments": {"seconds": 20}}));
    eventually("the first call runs", || world.shop.sessions("reader", "wait_event = 'PgSleep'") == 1);
    conversation.ask("slow", json!({"seconds": 0})).problem(429, "budget_exhausted");
}

#[test]
fn promise_10_masks_hold_for_a_question_that_is_not_approved() {
    let world = World::new();
    world.draft(json!({
        "name": "by_phone",
        "query": "SELECT id, phone FROM customers WHERE phone = :given",
        "parameters": [{"name": "given", "type": "text"}],
        "masks": {"phone": "last_four"},
    }));
    let conversation = world.agent.start();
    conversation.ask("by_phone", json!({"given": "202-555-0199"})).not_found();
    assert_eq!(world.admin.audit(&conversation)[0]["arguments"], json!({"given": "[scrubbed:masked]"}));

    let turns = json!({"turns": [{"role": "caller", "text": "It is 202 555 0199."}]});
    world.agent.post(&conversation.object.at("turns"), turns).created();
    assert_eq!(world.admin.get(&conversation.object.path).ok()["turns"][0]["text"], "It is [scrubbed:masked].");
}

#[test]
fn promise_10_a_card_number_sent_over_several_requests_is_scrubbed() {
    let world = World::new();
    let conversation = world.agent.start();
    for text in ["It is 4111 1111", "1111 1111"] {
        world
            .agent
            .post(&conversation.object.at("turns"), json!({"turns": [{"role": "caller", "text": text}]}))
            .created();
    }
    assert_omits(&world.admin.get(&conversation.object.path).ok()["turns"].to_string(), &["4111", "1111 1111"]);
}

#[test]
fn promise_02_a_connection_string_in_the_wrong_field_is_not_shown() {
    let world = World::new();
    world.approved(order_by_id());
    let string = world.shop.plain_url("reader");
    let refusal = world.admin.patch(&world.connection.path, json!({"description": format!("At {string}")})).invalid();
    assert!(refusal.contains("connection string"), "{refusal}");

    let conversation = world.agent.start_with(json!({"caller": {"note": string, "customer_id": 1}}));
    conversation.assert_answers();
    let shown = json!({"note": "[scrubbed:connection_string]", "customer_id": 1});
    assert_eq!(world.admin.get(&conversation.object.path).ok()["caller"], shown);
    assert_eq!(world.admin.audit(&conversation)[0]["caller"], shown);
}
