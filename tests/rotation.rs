//! Replacing a connection string.

use crate::support::*;

#[test]
fn a_new_password_keeps_the_approvals_and_closes_the_old_pool() {
    let world = World::new();
    let second_node = world.site.serve();
    let (question, conversation) = world.conversation();
    conversation.assert_answers();
    conversation.on(&second_node).assert_answers();
    let rotate = || {
        let url = world.shop.plain_url("reader").replace(PASSWORD_IN_URL, "Cedar77next");
        world.admin.patch(&world.connection.path, json!({"connection_string": url}))
    };

    rotate().problem(422, "connection_failed");
    conversation.assert_answers();

    world.shop.run(&format!("ALTER ROLE {} PASSWORD 'Cedar77next'", world.shop.role("reader")));
    let from_before = format!("backend_start < '{}'", world.shop.value("SELECT now()"));
    rotate().ok();
    world.admin.get(&question.path).ok().has(json!({"status": "approved", "approved_revision": 1}));
    conversation.assert_answers();
    conversation.on(&second_node).assert_answers();
    eventually("the old pools close", || world.shop.sessions("reader", &from_before) == 0);

    let turns = json!({"turns": [{"role": "caller", "text": "Is it Cedar77next now?"}]});
    world.agent.post(&conversation.object.at("turns"), turns).created();
    world.admin.get(&conversation.object.path).ok();
    assert_omits(&(world.node.replies() + &world.node.log()), &["Cedar77next"]);
}

#[test]
fn any_other_difference_needs_the_admins_word() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    let (relay, other_shop) = (Listener::relay(servers::postgres()), Database::shop());
    let url = world.shop.plain_url("reader");
    let before = world.admin.get(&world.connection.path).ok();
    let strings = [
        url.replace("127.0.0.1", "localhost"),
        world.shop.plain_url_at("reader", relay.address),
        url.replace(&format!("/{}?", world.shop.name), &format!("/{}?", other_shop.name)),
        world.shop.plain_url("writer"),
        format!("{url}&schema=pg_catalog"),
    ];
    each(strings, |string| {
        let change = json!({"connection_string": string, "name": "Moved"});
        let refusal = world.admin.patch(&world.connection.path, change).problem(409, "confirmation_required");
        assert_mentions(&refusal, &["keep_approvals"]);
    });
    assert_eq!(world.admin.get(&world.connection.path).ok(), before);
    conversation.assert_answers();
}

#[test]
fn confirmed_approvals_are_kept_only_where_they_still_prepare() {
    let world = World::new();
    let broken = world.approved(json!({"name": "phones", "query": "SELECT phone FROM customers"}));
    let (kept, conversation) = world.conversation();
    conversation.assert_answers();
    let moved = Database::shop();
    moved.run("ALTER TABLE customers DROP phone; UPDATE orders SET status = 'moved'");

    let change = json!({"connection_string": moved.plain_url("reader"), "keep_approvals": true});
    world.admin.patch(&world.connection.path, change).ok().has(json!({"database": moved.name}));
    assert_eq!(conversation.ask_order().rows().pluck("status"), json!(["moved"]));
    conversation.ask("phones", json!({})).not_found();
    world.admin.get(&kept.path).ok().has(json!({"status": "approved"}));
    assert!(world.admin.get(&broken.path).ok().has(json!({"status": "suspended"}))["problem"].is_string());
    assert_ne!(
        world.admin.synced(&world.connection)["schema_fingerprint"],
        world.connection.body["schema_fingerprint"]
    );
}

#[test]
fn declined_approvals_are_withdrawn() {
    let world = World::new();
    let (question, conversation) = world.conversation();
    conversation.assert_answers();
    let change = json!({"connection_string": world.shop.plain_url("writer"), "keep_approvals": false});
    world.admin.patch(&world.connection.path, change).ok().has(json!({"read_only": false}));
    conversation.ask_order().not_found();
    world.admin.get(&question.path).ok().has(json!({"status": "draft", "approved_revision": null}));

    // With nothing approved there is nothing to confirm, but the string must still be new to the workspace.
    world.admin.register(&world.shop.plain_url("super"));
    let replace =
        |login| world.admin.patch(&world.connection.path, json!({"connection_string": world.shop.plain_url(login)}));
    replace("super").problem(409, "duplicate");
    replace("reader").ok();
}
