//! With an SMTP server, links go to the address and never to the owner.

use crate::support::*;

const PUBLIC_URL: &str = "https://askgate.example.com";

fn office(smtp: &Listener) -> Office {
    let site = Site::new().flag("--smtp-url", &format!("smtp://{}", smtp.address));
    Office::on(site.flag("--mail-from", "askgate@example.com").flag("--public-url", PUBLIC_URL))
}

fn links(smtp: &Listener) -> Vec<String> {
    smtp.received().lines().filter(|line| line.starts_with(PUBLIC_URL)).map(str::to_owned).collect()
}

#[test]
fn invitations_and_owners_resets_are_mailed() {
    let smtp = Listener::smtp();
    let Office { node, owner, .. } = &office(&smtp);
    owner.invite("new@example.com", "admin").has(json!({"link": null}));
    assert_mentions(&smtp.received(), &["To: new@example.com", "From: askgate@example.com"]);
    let member = node.redeem(&links(&smtp)[0]).person(node);
    owner.try_reset(&member).created().has(json!({"link": null}));
    node.redeem_with(&links(&smtp)[1], NEW_PASSPHRASE).ok();
    for link in links(&smtp) {
        assert_omits(&(node.log() + &node.replies()), &[link_token(&link)]);
    }
}

#[test]
fn asking_for_a_reset_does_not_tell_who_has_an_account() {
    let smtp = Listener::smtp();
    let Office { node, owner, .. } = &office(&smtp);
    let client = node.anonymous().with_header("X-Forwarded-Host", "elsewhere.example.com");
    for email in ["nobody@example.com", &owner.email] {
        client.post("/v1/password-resets", json!({"email": email})).expect(204);
    }
    eventually("the mail arrives", || !links(&smtp).is_empty());
    node.redeem_with(&links(&smtp)[0], NEW_PASSPHRASE).ok().has(json!({"email": owner.email}));
    assert_omits(&smtp.received(), &["nobody", "elsewhere"]);
}

#[test]
fn an_invitation_that_could_not_be_mailed_is_reported_and_withdrawn() {
    let smtp = Listener::smtp();
    let Office { owner, .. } = &office(&smtp);
    smtp.go_down();
    owner.post("/v1/invitations", json!({"email": new_email()})).expect(503);
    assert_eq!(owner.list("/v1/invitations"), json!([]));
}
