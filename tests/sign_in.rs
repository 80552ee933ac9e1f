//! Getting in with a link or a password.

use crate::support::*;

#[test]
fn the_first_owner_gets_in_by_a_link_that_works_once() {
    let site = Site::new();
    let node = site.serve();
    let admin = site.workspace_of(&node, " Owner@Example.com ");
    each(["", "admin", PASSPHRASE], |password| drop(node.sign_in("owner@example.com", password).unauthenticated()));
    assert_eq!(site.store().count("people"), 0);

    let inspect = || node.anonymous().post("/v1/links/inspect", json!({"token": link_token(&admin.sign_in_link)}));
    inspect().ok().has(json!({"email": "owner@example.com", "has_account": false}));
    assert_mentions(&node.redeem_with(&admin.sign_in_link, "short").invalid(), &["10"]);
    admin.owner(&node).body["workspaces"][0].has(json!({"id": admin.workspace_id, "role": "owner"}));
    node.redeem(&admin.sign_in_link).not_found();
    inspect().not_found();
    node.sign_in("OWNER@example.com ", PASSPHRASE).ok();
}

#[test]
fn passwords_rest_as_argon2id_and_no_token_is_stored_or_logged() {
    let Office { node, admin, owner, site } = &Office::new();
    let (invitation, key) = (owner.invite(&new_email(), "admin"), owner.api_key("admin"));
    node.sign_in(&owner.email, NEW_PASSPHRASE).unauthenticated();
    node.sign_in("typed@wrong.field", PASSPHRASE).unauthenticated();
    assert!(site.store().value("SELECT password_hash FROM people").starts_with("$argon2id$v=19$m=19456,t=2,p=1$"));
    let secrets = [
        PASSPHRASE,
        NEW_PASSPHRASE,
        "typed@wrong.field",
        &owner.token,
        owner.body.text("csrf_token"),
        link_token(&admin.sign_in_link),
        link_token(invitation.text("link")),
        key.body.text("key"),
    ];
    site.assert_nowhere_at_rest(&secrets);
    assert_omits(&node.log(), &secrets);
}

#[test]
fn guessing_is_throttled_alike_with_or_without_an_account() {
    let Office { node, owner, site, .. } = &Office::new();
    let guess = |email: &str| -> Vec<_> {
        let replies = (0..11).map(|_| node.sign_in(email, NEW_PASSPHRASE));
        replies.map(|reply| (reply.status, reply.expect(reply.status).text("detail").to_owned())).collect()
    };
    let known = guess(&owner.email);
    assert_eq!(known, guess(&new_email()));
    assert_eq!((known[9].0, known[10].0), (401, 429));
    node.sign_in(&owner.email.to_uppercase(), PASSPHRASE).problem(429, "rate_limited");

    site.store().run("UPDATE attempts SET expires_at = 1");
    node.sign_in(&owner.email, PASSPHRASE).ok();
}

#[test]
fn another_sites_form_cannot_sign_anyone_in() {
    let Office { node, owner, .. } = &Office::new();
    let form = node.anonymous().with_header("Content-Type", "text/plain");
    form.post("/v1/session", json!({"email": owner.email, "password": PASSPHRASE})).forbidden();
}

#[test]
fn sign_up_is_closed_until_the_operator_opens_it() {
    let sign_up = |node: &Node, password| {
        let body = json!({"workspace_name": "Shop", "email": "new@example.com", "password": password});
        node.anonymous().post("/v1/sign-up", body)
    };
    let site = Site::new();
    let node = site.serve();
    node.anonymous().get("/v1/sign-in-options").ok().has(json!({"sign_up": false, "sso": false, "mail": false}));
    sign_up(&node, PASSPHRASE).forbidden();
    drop(node);

    let site = site.env("ASKGATE_OPEN_SIGN_UP", "true");
    let node = site.serve();
    assert_eq!(sign_up(&node, PASSPHRASE).ok()["workspaces"].pluck("role"), json!(["owner"]));
    sign_up(&node, NEW_PASSPHRASE).unauthenticated();
    assert_eq!(sign_up(&node, PASSPHRASE).ok()["workspaces"].pluck("role"), json!(["owner", "owner"]));
}
