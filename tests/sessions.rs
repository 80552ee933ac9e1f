//! A session's cookie, and the ways in which it ends.

use crate::support::*;

#[test]
fn the_cookie_is_http_only_same_site_and_secure_behind_https() {
    each([("http://127.0.0.1", false), ("https://askgate.example.com", true)], |(url, secure)| {
        let Office { node, owner, .. } = &Office::on(Site::new().flag("--public-url", url));
        let reply = node.sign_in(&owner.email, PASSPHRASE);
        let cookie = reply.cookie("askgate_session").unwrap();
        assert_mentions(cookie, &["HttpOnly", "SameSite=Lax", "Path=/", "Max-Age=604800"]);
        assert_eq!(cookie.contains("; Secure"), secure);
        assert_omits(&reply.text, &[&reply.person(node).token]);
    });
}

#[test]
fn a_session_expires() {
    let office = Office::on(Site::new().flag("--session-minutes", "0.08"));
    eventually("the session expires", || office.owner.get("/v1/workspace").status == 401);
}

#[test]
fn a_person_can_sign_out_and_end_another_of_their_sessions() {
    let Office { node, owner, .. } = &Office::new();
    let laptop = node.sign_in(&owner.email, PASSPHRASE).person(node);
    let sessions = laptop.list("/v1/sessions");
    assert_eq!(sessions.pluck("current"), json!([true, false]));
    laptop.delete(&format!("/v1/sessions/{}", sessions[1].text("id"))).expect(204);
    owner.assert_signed_out();

    assert_mentions(laptop.delete("/v1/session").cookie("askgate_session").unwrap(), &["Max-Age=0"]);
    laptop.assert_signed_out();
}

#[test]
fn changing_the_password_ends_every_session_and_reset_link() {
    let Office { node, owner, .. } = &Office::new();
    let laptop = node.sign_in(&owner.email, PASSPHRASE).person(node);
    let reset = owner.try_reset(owner).created();
    let change = |current| {
        owner.post("/v1/session/password", json!({"current_password": current, "new_password": NEW_PASSPHRASE}))
    };
    change("not the password").invalid();
    change(PASSPHRASE).person(node);

    [owner, &laptop].into_iter().for_each(Person::assert_signed_out);
    node.redeem(reset.text("link")).not_found();
    node.sign_in(&owner.email, PASSPHRASE).unauthenticated();
    node.sign_in(&owner.email, NEW_PASSPHRASE).ok();
}

#[test]
fn no_sign_in_that_races_a_reset_outlives_it() {
    let Office { node, owner, .. } = &Office::new();
    let reset = owner.try_reset(owner).created();
    let racers = std::thread::scope(|scope| {
        let resetting = scope.spawn(|| node.redeem_with(reset.text("link"), NEW_PASSPHRASE).ok());
        let racers = [(); 6].map(|()| scope.spawn(|| node.sign_in(&owner.email, PASSPHRASE)));
        resetting.join().unwrap();
        racers.map(|racer| racer.join().unwrap())
    });
    for reply in racers {
        let cookie = reply.cookie("askgate_session").unwrap_or_default().split(';').next().unwrap();
        node.anonymous().with_header("Cookie", cookie).get("/v1/session").unauthenticated();
    }
}
