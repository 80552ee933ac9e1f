//! A workspace can require that a question's approver is not its author.

use crate::support::*;

fn approve(client: &Client, question: &Object) -> Reply {
    let revision = client.get(&question.path).ok()["revision"].take();
    client.post(&question.at("approve"), json!({"revision": revision, "accept_risks": true}))
}

#[test]
fn no_author_approves_through_their_own_keys_or_after_a_rewording() {
    let world = World::new();
    let author = world.admin.owner(&world.node);
    let (editor, third) = (author.add(&world.node, "admin"), author.add(&world.node, "admin"));
    let own_key = world.admin.with_token(author.api_key("admin").body.text("key"));
    author.patch("/v1/workspace", json!({"require_second_approver": true})).ok();
    let question =
        Object::new("/v1/questions", author.post(&world.connection.at("questions"), order_by_id()).created());
    let assert_author_is_refused = || {
        for client in [&*author, &own_key, &*world.admin] {
            assert_mentions(&approve(client, &question).forbidden(), &["author"]);
        }
    };
    assert_author_is_refused();

    editor.patch(&question.path, json!({"title": "Where an order is"})).ok();
    assert_author_is_refused();
    approve(&editor, &question).forbidden();
    approve(&third, &question).ok();

    third.patch(&question.path, json!({"query": "SELECT id, total FROM orders WHERE id = :id"})).ok();
    approve(&third, &question).forbidden();
    approve(&author, &question).ok();
}

#[test]
fn what_a_pipeline_proposes_is_its_makers_work() {
    let world = World::new();
    let owner = world.admin.owner(&world.node);
    owner.patch("/v1/workspace", json!({"require_second_approver": true})).ok();
    let pipeline = world.admin.with_token(owner.api_key("pipeline").body.text("key"));
    let question =
        Object::new("/v1/questions", pipeline.post(&world.connection.at("questions"), order_by_id()).created());
    approve(&owner, &question).forbidden();
    approve(&owner.add(&world.node, "admin"), &question).ok();
}
