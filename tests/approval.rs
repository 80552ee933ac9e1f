//! Approval is the authority, on every call and every node.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Revocation {
    Unapprove,
    DeleteQuestion,
    LeaveOutOfSubset,
    Detach,
    SwitchOff,
    RevokeKey,
    DeleteAgent,
    EndConversation,
    DeleteConnection,
}

#[test]
fn promise_05_every_revocation_holds_at_once_on_every_node() {
    use Revocation::*;
    let world = World::new();
    let second_node = world.site.serve();
    let admin = &world.admin;
    let bystander = world.approved(json!({"query": "SELECT 1 AS one"}));

    let revocations = [
        (Unapprove, 404, "not_found"),
        (DeleteQuestion, 404, "not_found"),
        (LeaveOutOfSubset, 404, "not_found"),
        (Detach, 404, "not_found"),
        (SwitchOff, 403, "databases_off"),
        (RevokeKey, 401, "unauthenticated"),
        (DeleteAgent, 401, "unauthenticated"),
        (EndConversation, 401, "unauthenticated"),
        (DeleteConnection, 404, "not_found"),
    ];
    each(revocations, |(revocation, status, code)| {
        let name = unique("order");
        let question = world.approved(merged(order_by_id(), json!({"name": name})));
        let agent = world.agent_with(json!({}));
        let conversation = agent.start();
        let clients = [conversation.on(&second_node), conversation.client.clone()];
        for client in &clients {
            client.ask(&name, json!({"id": 7})).ok();
        }

        match revocation {
            Unapprove => admin.post(&question.at("unapprove"), json!({})).ok(),
            DeleteQuestion => admin.delete(&question.path).expect(204),
            LeaveOutOfSubset => admin.patch(&agent.object.path, json!({"question_ids": [bystander.id]})).ok(),
            Detach => admin.patch(&agent.object.path, json!({"connection_ids": []})).ok(),
            SwitchOff => admin.patch(&agent.object.path, json!({"databases_enabled": false})).ok(),
            RevokeKey => admin.delete(&agent.key.path).expect(204),
            DeleteAgent => admin.delete(&agent.object.path).expect(204),
            EndConversation => agent.post(&conversation.object.at("end"), json!({})).ok(),
            DeleteConnection => admin.delete(&world.connection.path).expect(204),
        };

        for client in &clients {
            client.ask(&name, json!({"id": 7})).problem(status, code);
            let batch = client.post(&format!("/v1/ask/{name}/batch"), json!({"argument_sets": [{"id": 7}]}));
            assert_omits(&batch.text, &["shipped"]);
            assert_omits(&client.call_tool(&name, json!({"id": 7})).text, &["shipped"]);
            assert_omits(&client.mcp("tools/list", json!({})).text, &[&name]);
            assert_omits(&client.get("/v1/catalogue").text, &[&name]);
        }
    });
}

#[test]
fn promise_05_a_revoked_key_starts_no_conversation_on_any_node() {
    let world = World::new();
    let second_node = world.site.serve();
    let elsewhere = world.agent.on(&second_node);
    elsewhere.post("/v1/conversations", json!({})).created();

    world.admin.delete(&world.agent.key.path).expect(204);
    elsewhere.post("/v1/conversations", json!({})).unauthenticated();
}

#[test]
fn promise_05_no_call_begun_after_a_revocation_gets_rows_under_load() {
    let world = World::new();
    let second_node = world.site.serve();
    let question = world.approved(order_by_id());
    let limits =
        json!({"calls_per_conversation": 1_000_000, "rows_per_conversation": 1_000_000, "calls_per_second": 100_000});
    let conversation = world.agent_with(json!({"limits": limits})).start();
    let (revoked, answered) = (AtomicBool::new(false), AtomicUsize::new(0));

    std::thread::scope(|scope| {
        for node in [&world.node, &second_node, &world.node, &second_node] {
            let (client, revoked, answered) = (conversation.on(node), &revoked, &answered);
            scope.spawn(move || {
                eventually("the approval is withdrawn", || {
                    let begun_after = revoked.load(SeqCst);
                    let reply = client.ask_order();
                    if begun_after || reply.status != 200 {
                        reply.not_found();
                    }
                    answered.fetch_add(1, SeqCst);
                    begun_after
                });
            });
        }
        eventually("calls are flowing", || answered.load(SeqCst) >= 20);
        world.admin.post(&question.at("unapprove"), json!({})).ok();
        revoked.store(true, SeqCst);
    });
}

#[test]
fn promise_05_a_draft_is_as_absent_as_an_unknown_name() {
    let world = World::new();
    let conversation = world.agent.start();
    let unknown = conversation.ask_order().not_found();

    let question = world.draft(order_by_id());
    assert_eq!(conversation.ask_order().not_found(), unknown);
    assert!(world.agent.start().catalogue().is_empty());

    world.admin.approve(&question);
    conversation.assert_answers();
}

#[test]
fn promise_05_a_change_of_substance_waits_for_a_new_approval() {
    let world = World::new();
    let conversation = world.agent.start();
    let changes = [
        json!({"query": "SELECT id, status, total FROM orders WHERE id = :id"}),
        json!({"query": "SELECT id, status FROM orders WHERE id <> :id"}),
        json!({"parameters": [{"name": "id", "type": "integer", "max": 5}]}),
        json!({"masks": {"status": "hide"}}),
        json!({"row_limit": 51}),
        json!({"time_limit_ms": 3_001}),
        json!({"byte_limit": 100_000}),
    ];
    each(changes, |change| {
        let name = unique("order");
        let question = world.approved(merged(order_by_id(), json!({"name": name})));
        world.admin.patch(&question.path, change).ok().has(json!({"revision": 2, "approved_revision": 1}));
        assert_eq!(conversation.ask(&name, json!({"id": 7})).rows(), json!([{"id": 7, "status": "shipped"}]));

        let stale = json!({"revision": 1, "accept_risks": true});
        world.admin.post(&question.at("approve"), stale).problem(409, "stale_revision");
        world.admin.approve(&question).has(json!({"approved_revision": 2}));
    });
}

#[test]
fn promise_05_rewording_or_lowering_a_limit_keeps_the_approval() {
    let world = World::new();
    let question = world.approved(merged(order_by_id(), json!({"query": "SELECT id FROM orders WHERE id <= :id"})));
    let conversation = world.agent.start();
    let changes = [
        json!({"title": "Reworded"}),
        json!({"result_hint": "Read the numbers out."}),
        json!({"phrasings": ["where is my order"]}),
        json!({"parameters": [{"name": "id", "type": "integer", "description": "The last order"}]}),
        json!({"time_limit_ms": 2_900}),
        json!({"row_limit": 2}),
    ];
    for (revision, change) in (2..).zip(changes) {
        let expected = json!({"revision": revision, "approved_revision": revision, "status": "approved"});
        world.admin.patch(&question.path, change).ok().has(expected);
    }
    conversation.ask_order().ok().has(json!({"row_count": 2, "truncated": true}));
}

#[test]
fn promise_05_rewording_does_not_carry_a_pending_change_into_force() {
    let world = World::new();
    let (question, conversation) = world.conversation();
    world.admin.patch(&question.path, json!({"query": "SELECT id, status FROM orders WHERE id <> :id"})).ok();
    world.admin.patch(&question.path, json!({"title": "Reworded"})).ok();
    conversation.assert_answers();

    world.admin.approve(&question);
    conversation.ask_order().ok().has(json!({"row_count": 9}));
}
