//! A workspace's settings.

use crate::support::*;

#[test]
fn one_switch_stops_every_agent_in_the_middle_of_a_conversation() {
    let world = World::new();
    let conversations = [world.conversation().1, world.agent_with(json!({})).start()];
    conversations.iter().for_each(|conversation| conversation.assert_answers());
    world.admin.patch("/v1/workspace", json!({"agents_enabled": false})).ok();
    for conversation in &conversations {
        conversation.ask_order().expect(403);
    }
    world.admin.patch("/v1/workspace", json!({"agents_enabled": true})).ok();
    conversations.iter().for_each(|conversation| conversation.assert_answers());
}

#[test]
fn only_an_owner_changes_the_other_settings() {
    let Office { node, admin: key, owner, .. } = &Office::new();
    let admin = owner.add(node, "admin");
    let changes = [
        json!({"name": "New"}),
        json!({"require_second_approver": true}),
        json!({"audit_days": 1}),
        json!({"conversation_days": 1}),
    ];
    each(changes, |change| {
        admin.patch("/v1/workspace", change.clone()).forbidden();
        key.patch("/v1/workspace", change.clone()).forbidden();
        owner.patch("/v1/workspace", change.clone()).ok().has(change);
    });
    owner.patch("/v1/workspace", json!({"audit_days": 0})).invalid();
    owner
        .patch("/v1/workspace", json!({"audit_days": null}))
        .ok()
        .has(json!({"audit_days": null, "conversation_days": 1}));
}
