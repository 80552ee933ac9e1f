//! Transcripts and audited arguments are scrubbed before they are stored.

use crate::support::*;

const CARD: &str = "4111111111111111";

/// What is kept of these turns, said in one request.
fn stored(world: &World, conversation: &Conversation, texts: &[&str]) -> Vec<String> {
    let turns: Value = texts.iter().map(|text| json!({"role": "caller", "text": text})).collect();
    world.agent.post(&conversation.object.at("turns"), json!({"turns": turns})).created();
    let record = world.admin.get(&conversation.object.path).ok();
    let kept = record["turns"].items();
    kept[kept.len() - texts.len()..].iter().map(|turn| turn.text("text").to_owned()).collect()
}

#[test]
fn promise_10_transcripts_lose_secrets_and_card_numbers() {
    let world = World::new();
    let conversation = world.agent.start();
    // Joined here so that no scanner takes this file for a leak.
    let api_keys = [
        ["sk-proj-", "Zq81LmNo93PqRs45TuVw67XyZa89BcDe01FgHi23"].concat(),
        ["AKIA", "ZQ81LMNO93PQRS45"].concat(),
        ["ghp_", "Zq81LmNo93PqRs45TuVw67XyZa89BcDe01Fg"].concat(),
        ["sk_live_", "Zq81LmNo93PqRs45TuVw67Xy"].concat(),
    ];
    let mut cases = vec![
        ("postgres://app:Birch77pass@db.example.com/shop", "Birch77pass"),
        ("mysql://app:Birch77pass@db.example.com:3306/shop", "Birch77pass"),
        ("mongodb+srv://app:Birch77pass@cluster.example.com/shop", "Birch77pass"),
        ("jdbc:postgresql://db.example.com/shop?user=app&password=Birch77pass", "Birch77pass"),
        ("host=db.example.com dbname=shop user=app password=Birch77pass", "Birch77pass"),
        ("Host=db.example.com;Database=shop;Username=app;Password=Birch77pass", "Birch77pass"),
        (PASSWORD, PASSWORD_HALVES[1]),
        (PASSWORD_IN_URL, PASSWORD_HALVES[1]),
        (CARD, CARD),
        ("4111 1111 1111 1111", "1111 1111"),
        ("5555-5555-5555-4444", "5555-5555"),
        ("3782 822463 10005", "822463"),
        ("four two four two four two four two four two four two four two four two", "four two four two"),
    ];
    let tokens = [&world.admin.key, world.agent.key.body.text("key"), conversation.object.body.text("token")];
    cases.extend(tokens.into_iter().chain(api_keys.iter().map(String::as_str)).map(|secret| (secret, secret)));

    each(cases.clone(), |(said, secret)| {
        let kept = &stored(&world, &conversation, &[&format!("Here it is: {said} and thank you.")])[0];
        assert_omits(kept, &[secret]);
        assert!(kept.starts_with("Here it is: [scrubbed:") && kept.ends_with(" and thank you."), "{kept}");
    });
    world.site.assert_nowhere_at_rest(&cases.iter().map(|(_, secret)| *secret).collect::<Vec<_>>());
}

#[test]
fn promise_10_a_card_number_read_out_over_several_turns_is_scrubbed() {
    let world = World::new();
    let kept = stored(&world, &world.agent.start(), &["My card is 4111 1111", "1111 1111, thanks"]);
    assert_omits(&kept.join("\n"), &["1111"]);
}

#[test]
fn order_numbers_and_ordinary_sentences_stay_intact() {
    let world = World::new();
    let conversation = world.agent.start();
    let ordinary = [
        "My order number is 4111111111111112.",
        "It was order 10442, placed on 2027-03-04 for 19.90.",
        "Call me on +1 555 010 7731 or write to someone@example.com.",
        "I forgot my password and the reset page at https://shop.example.com/reset?step=2 is down.",
        "I ordered one or two, maybe three.",
        "Grüße, 注文はどこですか 🙂 <b>\"quoted\"</b>\nsecond line",
    ];
    each(ordinary, |text| assert_eq!(stored(&world, &conversation, &[text]), [text]));
}

#[test]
fn promise_10_audited_arguments_are_scrubbed() {
    let world = World::new();
    let parameters = json!([{"name": "code", "type": "text"}]);
    world.approved(
        json!({"name": "by_code", "query": "SELECT id FROM orders WHERE code = :code", "parameters": parameters}),
    );
    let conversation = world.agent.start();
    let token = conversation.object.body.text("token");
    for code in [json!(CARD), json!(4_111_111_111_111_111_u64), json!(PASSWORD), json!(token), json!("4021-B")] {
        conversation.ask("by_code", json!({"code": code})).ok();
    }
    conversation.ask("by_code", json!({"code": {CARD: [PASSWORD]}})).invalid();
    conversation.ask(&format!("card_{CARD}"), json!({"code": CARD})).not_found();
    conversation.with_header("X-Request-Id", token).ask("by_code", json!({"code": "4021"})).ok();

    let records = world.admin.audit(&conversation);
    assert_eq!(records[0]["arguments"], json!({"code": "[scrubbed:card]"}));
    assert_eq!(records[4]["arguments"], json!({"code": "4021-B"}));
    assert_omits(&records.to_string(), &[CARD, token]);
    world.site.assert_nowhere_at_rest(&[CARD, token, PASSWORD]);
}

#[test]
fn promise_10_masked_values_leave_no_trace() {
    let mut world = World::new();
    let (shown, sent) = ("+1-555-010-7731", "+1-555-010-8842");
    world.approved(json!({
        "name": "customer",
        "query": "SELECT id, phone FROM customers WHERE id = :id OR phone = :phone",
        "parameters": [{"name": "id", "type": "integer", "required": false}, {"name": "phone", "type": "text", "required": false}],
        "masks": {"phone": "last_four"},
    }));
    let conversation = world.agent.start();
    assert_eq!(conversation.ask("customer", json!({"id": 1})).rows().pluck("id"), json!([1]));
    assert_eq!(conversation.ask("customer", json!({"phone": sent})).rows().pluck("id"), json!([2]));
    assert_eq!(world.admin.audit(&conversation)[1]["arguments"], json!({"phone": "[scrubbed:masked]"}));

    // The transcript may arrive at a node that never saw the answer.
    world.restart();
    let kept = stored(&world, &conversation, &[&format!("My number is {shown}, it ends in 7731.")]);
    assert_eq!(kept, ["My number is [scrubbed:masked], it ends in 7731."]);
    world.site.assert_nowhere_at_rest(&[shown, sent]);
}

#[test]
fn turns_are_kept_in_order_and_the_last_may_come_with_the_end() {
    let world = World::new();
    let conversation = world.agent.start();
    let say = |role: &str, text: &str| json!({"turns": [{"role": role, "text": text}]});
    let (turns, end) = (conversation.object.at("turns"), conversation.object.at("end"));
    world.agent.post(&turns, say("caller", "Hello")).created().has(json!({"turn_count": 1}));
    world.agent.post(&turns, say("agent", "Good morning")).created().has(json!({"turn_count": 2}));
    world.agent.post(&turns, say("narrator", "Meanwhile")).invalid();
    world.agent.post(&end, say("caller", &format!("Charge {CARD}"))).ok();

    let record = world.admin.get(&conversation.object.path).ok();
    assert_eq!(record["turns"].pluck("role"), json!(["caller", "agent", "caller"]));
    assert_eq!(record["turns"].pluck("text"), json!(["Hello", "Good morning", "Charge [scrubbed:card]"]));
}
