//! Invitations, roles and removal.

use std::io::{BufRead, BufReader, Write};

use crate::support::*;

#[test]
fn an_invitation_makes_an_admin_unless_it_is_replaced_withdrawn_or_old() {
    let Office { node, owner, site, .. } = &Office::new();
    let invite = |email: &str| owner.post("/v1/invitations", json!({"email": email}));
    let [replaced, current, withdrawn, old] =
        ["a", "a", "b", "c"].map(|name| invite(&format!("{name}@example.com")).created());
    owner.delete(&format!("/v1/invitations/{}", withdrawn.text("id"))).expect(204);
    site.store().run("UPDATE links SET expires_at = 1 WHERE email = 'c@example.com'");
    assert_eq!(owner.list("/v1/invitations").pluck("id"), json!([current["id"]]));

    each([replaced, withdrawn, old], |dead| drop(node.redeem(dead.text("link")).not_found()));
    assert_eq!(node.redeem(current.text("link")).ok()["workspaces"].pluck("role"), json!(["admin"]));
    invite("A@example.com").problem(409, "duplicate");
    invite("a@example.com\r\nBcc: b@example.com").invalid();
}

#[test]
fn a_person_has_a_role_in_each_of_their_workspaces() {
    let Office { node, admin, owner, site } = &Office::new();
    let other = site.workspace(node);
    let invitation = other.owner(node).invite(&owner.email, "viewer");
    let joined = owner.post("/v1/links/redeem", json!({"token": link_token(invitation.text("link"))})).ok();
    assert_eq!(joined["workspaces"].pluck("role"), json!(["owner", "viewer"]));

    for (workspace, status) in [(&admin.workspace_id, 201), (&other.workspace_id, 403)] {
        let there = owner.with_header("X-Askgate-Workspace", workspace);
        there.get("/v1/workspace").ok().has(json!({"id": workspace}));
        there.post("/v1/agents", json!({"name": "Front desk"})).expect(status);
    }
}

#[test]
fn an_owner_who_is_removed_or_demoted_loses_their_keys_and_links_at_once() {
    each([None, Some("viewer")], |role| {
        let Office { node, admin, owner: leaver, .. } = &Office::new();
        let stayer = leaver.add(node, "owner");
        let [lost, kept] = [leaver, &stayer].map(|owner| admin.with_token(owner.api_key("admin").body.text("key")));
        let links = [leaver.invite(&new_email(), "owner"), leaver.try_reset(&stayer).created()];
        lost.get("/v1/agents").ok();

        match role {
            None => stayer.delete(&leaver.path()).expect(204),
            Some(role) => stayer.patch(&leaver.path(), json!({"role": role})).ok(),
        };
        leaver.post("/v1/agents", json!({"name": "Late"})).expect(if role.is_some() { 403 } else { 404 });
        lost.get("/v1/agents").unauthenticated();
        admin.get("/v1/agents").unauthenticated();
        kept.get("/v1/agents").ok();
        each(links, |link| drop(node.redeem(link.text("link")).not_found()));
    });
}

#[test]
fn a_request_held_open_past_removal_makes_no_way_back_in() {
    let Office { node, owner, .. } = &Office::new();
    let leaver = owner.add(node, "owner");
    let held = [
        leaver.hold_post("/v1/api-keys", json!({"name": "Spare", "kind": "admin"})),
        leaver.hold_post("/v1/invitations", json!({"email": new_email(), "role": "owner"})),
    ];
    node.sign_in(&owner.email, PASSPHRASE).ok();
    owner.delete(&leaver.path()).expect(204);
    for mut stream in held {
        stream.write_all(b"}").unwrap();
        let status = BufReader::new(stream).lines().next().unwrap().unwrap();
        assert!(status.contains("403") || status.contains("404"), "{status}");
    }
}

#[test]
fn the_last_owner_stays() {
    let Office { node, admin, owner, .. } = &Office::new();
    let heir = owner.add(node, "admin");
    assert_mentions(&owner.delete(&owner.path()).invalid(), &["needs an owner"]);
    owner.patch(&owner.path(), json!({"role": "admin"})).invalid();
    admin.get("/v1/agents").ok();

    owner.patch(&heir.path(), json!({"role": "owner"})).ok();
    owner.delete(&owner.path()).expect(204);
    assert_eq!(heir.list("/v1/members").pluck("email"), json!([heir.email]));
}

#[test]
fn a_revoked_api_key_stops() {
    let Office { admin, owner, .. } = &Office::new();
    let key = owner.api_key("pipeline");
    let pipeline = admin.with_token(key.body.text("key"));
    pipeline.get("/v1/connections").ok();
    assert_omits(&owner.get("/v1/api-keys").text, &[key.body.text("key")]);
    owner.delete(&key.path).expect(204);
    pipeline.get("/v1/connections").unauthenticated();
}
