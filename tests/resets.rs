//! Password resets that are handed over, and whose account they can open.

use crate::support::*;

#[test]
fn an_owner_hands_over_a_reset_that_works_once_and_ends_sessions() {
    let Office { node, owner, .. } = &Office::new();
    let member = owner.add(node, "admin");
    node.anonymous().post("/v1/password-resets", json!({"email": member.email})).forbidden();
    let reset = owner.try_reset(&member).created();
    node.redeem_with(reset.text("link"), NEW_PASSPHRASE).ok();
    node.redeem(reset.text("link")).not_found();
    member.assert_signed_out();
    node.sign_in(&member.email, PASSPHRASE).unauthenticated();
    node.sign_in(&member.email, NEW_PASSPHRASE).ok();
}

#[test]
fn an_owner_cannot_reset_an_account_that_another_workspace_has_too() {
    let Office { node, owner, site, .. } = &Office::new();
    let member = owner.add(node, "admin");
    let kept_from_before = owner.try_reset(&member).created();
    site.workspace_of(node, &member.email).owner(node);

    assert_mentions(&owner.try_reset(&member).forbidden(), &["another workspace"]);
    node.redeem_with(kept_from_before.text("link"), NEW_PASSPHRASE).forbidden();
    member.get("/v1/session").ok();
    node.sign_in(&member.email, PASSPHRASE).ok();
}

#[test]
fn an_invitation_does_not_open_an_account_that_exists() {
    let Office { node, owner, site, .. } = &Office::new();
    let email = new_email();
    let kept_from_before = owner.invite(&email, "viewer");
    let stranger = site.workspace_of(node, &email).owner(node);
    let try_to_take = |invitation: &Value| {
        node.redeem_with(invitation.text("link"), NEW_PASSPHRASE).unauthenticated();
        owner.post("/v1/links/redeem", json!({"token": link_token(invitation.text("link"))})).invalid();
    };
    try_to_take(&kept_from_before);
    try_to_take(&owner.invite(&email, "viewer"));
    owner.try_reset(&stranger).not_found();
    assert_eq!(node.sign_in(&email, PASSPHRASE).ok()["workspaces"].pluck("role"), json!(["owner"]));
}

#[test]
fn the_operator_can_reset_any_account() {
    let Office { node, owner, site, .. } = &Office::new();
    site.workspace_of(node, &owner.email).owner(node);
    let reset = |email| site.command(&["account", "reset", email]).output().unwrap();
    assert!(!reset("nobody@example.com").status.success());
    node.redeem_with(&String::from_utf8(reset(&owner.email).stdout).unwrap(), NEW_PASSPHRASE).ok();
    owner.assert_signed_out();
    node.sign_in(&owner.email, NEW_PASSPHRASE).ok();
}
