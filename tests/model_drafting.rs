//! Drafting with a language model, played by a scripted server.

use std::time::Duration;

use crate::support::*;

const KEY: &str = "sk-drafting-heron-7731";

struct Desk {
    world: World,
    model: ScriptedModel,
}

impl Desk {
    fn new(api: &str) -> Self {
        let model = ScriptedModel::start();
        let site = Site::new().flag("--drafting-api", api).flag("--drafting-model", "scripted-1");
        let site = site.flag("--drafting-url", &format!("http://{}/v1", model.address));
        let world = World::build(site.env("ASKGATE_DRAFTING_KEY", KEY), |shop| {
            shop.run(
                "ALTER TABLE customers ADD password_hash text UNIQUE;
                 CREATE VIEW open_orders AS SELECT id FROM orders WHERE code <> 'inside the view'",
            );
            shop.plain_url("reader")
        });
        assert!(model.requests().is_empty(), "the model is asked only when an admin asks");
        Self { world, model }
    }

    fn ask(&self, fields: Value, replies: impl IntoIterator<Item = String>) -> Reply {
        self.model.will_send(replies);
        let reply = self.world.admin.post(&self.world.connection.at("drafts"), fields);
        assert_omits(&(self.world.node.log() + &reply.text), &[KEY, "vendor's words"]);
        reply
    }

    fn draft(&self, replies: impl IntoIterator<Item = String>) -> Reply {
        self.ask(json!({"use_model": true}), replies)
    }
}

fn question(name: &str, condition: &str) -> Value {
    json!({
        "name": name,
        "title": format!("How much have I spent, {name}?"),
        "table": "orders",
        "query": format!("SELECT sum(total) AS spent FROM orders WHERE {condition} = :me"),
        "parameters": [{"name": "me", "type": "integer", "bound_to": "customer_id"}],
        "phrasings": ["what have I spent", "my total so far"],
    })
}

fn good(name: &str) -> Value {
    question(name, "customer_id")
}

fn completion(text: &str, finish_reason: &str) -> String {
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason});
    http_reply(200, "", &json!({"object": "chat.completion", "choices": [choice]}).to_string())
}

fn offering(questions: &[Value]) -> String {
    completion(&json!({"questions": questions}).to_string(), "stop")
}

fn failing(status: u16, headers: &str) -> String {
    http_reply(status, headers, &json!({"error": {"message": format!("The vendor's words, with {KEY}")}}).to_string())
}

#[test]
fn an_openai_endpoint_is_sent_the_schema_and_description_and_nothing_private() {
    let desk = Desk::new("openai");
    let World { admin, connection, shop, .. } = &desk.world;
    admin.patch(&connection.path, json!({"description": "We sell kites."})).ok();
    admin.patch(&connection.path, json!({"sensitive_columns": ["orders.placed_at"]})).ok();
    admin.synced(connection);
    desk.world.draft(json!({"title": "Written by hand", "query": "SELECT id FROM orders WHERE code = 'sealed text'"}));

    let made = desk.draft([offering(&[good("MyTotal")])]).created();
    made.has(json!({"refused": []}))["items"][0].has(json!({"name": "my_total", "origin": "model", "risks": []}));

    let requests = desk.model.requests();
    let [request] = &requests[..] else { panic!("{} requests", requests.len()) };
    assert_eq!(request.line, "POST /v1/chat/completions HTTP/1.1");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(request.headers["content-type"], "application/json");
    let messages = &request.body.has(json!({"model": "scripted-1"}))["messages"];
    assert_eq!(messages.pluck("role"), json!(["system", "user"]));
    assert_mentions(messages[0].text("content"), &["PostgreSQL", "bound_to"]);
    assert_mentions(
        messages[1].text("content"),
        &["We sell kites.", "open_orders", r#"references "customers""#, "`customer_id` matches", "Written by hand"],
    );
    let sent = request.body.to_string();
    assert_omits(&sent, &["password_hash", "placed_at", "inside the view", "sealed text", "Customer One", "shipped"]);
    assert_omits(&sent, &[PASSWORD_HALVES[0], PASSWORD_HALVES[1], &shop.name, "127.0.0.1", KEY]);
}

#[test]
fn an_anthropic_endpoint_turns_a_sentence_into_one_draft_that_waits_for_approval() {
    let desk = Desk::new("anthropic");
    let eager = merged(good("spent"), json!({"status": "approved", "approved": true, "accept_risks": true}));
    let content = json!([
        {"type": "thinking", "thinking": good("discarded").to_string(), "signature": ""},
        {"type": "text", "text": format!("Here you are:\n```json\n[{eager}, {}]\n```", good("unasked"))},
    ]);
    let message = json!({"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"});
    let made = desk.ask(json!({"sentence": "what have I spent in all?"}), [http_reply(200, "", &message.to_string())]);
    let items = made.created()["items"].take();
    assert_eq!(items.pluck("name"), json!(["spent"]));

    let request = desk.model.requests().remove(0);
    assert_eq!(request.line, "POST /v1/messages HTTP/1.1");
    assert_eq!((&*request.headers["x-api-key"], &*request.headers["anthropic-version"]), (KEY, "2023-06-01"));
    assert!(!request.headers.contains_key("authorization"));
    assert!(request.body["max_tokens"].is_u64() && request.body["system"].is_string());
    assert_eq!(request.body["messages"].pluck("role"), json!(["user"]));
    assert_mentions(request.body["messages"][0].text("content"), &["what have I spent in all?"]);

    items[0].has(json!({"status": "draft", "approved_revision": null}));
    assert!(desk.world.agent.start().catalogue().is_empty());
    desk.world.admin.approve(&Object::new("/v1/questions", items[0].clone()));
    let conversation = desk.world.agent.start_with(json!({"caller": {"customer_id": 1}}));
    assert_eq!(conversation.ask("spent", json!({})).rows(), json!([{"spent": "59.70"}]));
}

#[test]
fn a_large_schema_is_cut_to_the_tables_that_matter() {
    let desk = Desk::new("openai");
    let columns: Vec<_> = (0..60).map(|n| format!("a_rather_long_column_name_{n} text")).collect();
    let fillers = (0..60).map(|n| format!("CREATE TABLE filler_{n} ({});", columns.join(", ")));
    desk.world.shop.run(&(fillers.collect::<String>() + "CREATE TABLE warranties (id integer, months integer)"));
    desk.world.admin.resync(&desk.world.connection);
    desk.ask(json!({"sentence": "how long is the warranty?"}), [offering(&[good("long")])]).created();
    let request = desk.model.requests().remove(0);
    let sent = request.body["messages"][1].text("content");
    assert!(sent.len() < 50_000 && sent.find("\"warranties\"").unwrap() < sent.find("\"filler_").unwrap());
    assert_mentions(sent, &["tables are not listed"]);
}

#[test]
fn passing_failures_are_retried_and_lasting_ones_are_not() {
    let desk = Desk::new("openai");
    let at_once = |status| failing(status, "Retry-After: 0\r\n");
    desk.draft([failing(429, "Retry-After: 2\r\n"), String::new(), at_once(529), offering(&[good("first")])]).created();
    let requests = desk.model.requests();
    assert_eq!(requests.len(), 4);
    assert!(requests[1].at - requests[0].at >= Duration::from_secs(2));

    let elsewhere = Listener::replying(b"");
    let redirect = format!("Location: http://{}/\r\n", elsewhere.address);
    let cases = [
        ("overloaded", 4, [408, 409, 500, 503, 503].map(at_once).to_vec()),
        ("limiting", 1, vec![failing(429, "Retry-After: 3600\r\n")]),
        ("limiting", 1, vec![failing(429, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n")]),
        ("ASKGATE_DRAFTING_KEY", 1, vec![failing(401, "")]),
        ("--drafting-model", 1, vec![failing(404, "")]),
        ("refused the request", 1, vec![failing(400, "")]),
        ("redirect", 1, vec![failing(307, &redirect)]),
    ];
    each(cases, |(cause, attempts, replies)| {
        assert_mentions(&desk.draft(replies).problem(503, "unavailable"), &[cause]);
        assert_eq!(desk.model.requests().len(), attempts);
    });
    assert_eq!(elsewhere.dials(), 0);
}

#[test]
fn a_bad_reply_is_an_error_but_a_bad_item_spoils_no_other() {
    let desk = Desk::new("openai");
    let cut = r#"{"name": "cut", "query": "SELECT id FR"#;
    let cases = [
        ("unknown format", http_reply(200, "", "<html>The vendor's words</html>")),
        ("unknown format", http_reply(200, "", r#"{"choices": []}"#)),
        ("no draft", completion("The vendor's words, and no JSON.", "stop")),
        ("cut short", completion(&format!(r#"{{"questions": [{cut}"#), "length")),
        ("too large", completion(&"x".repeat(2 << 20), "stop")),
    ];
    each(cases, |(cause, reply)| assert_mentions(&desk.draft([reply]).problem(503, "unavailable"), &[cause]));
    assert_mentions(&desk.ask(json!({"sentence": "will it rain?"}), [offering(&[])]).invalid(), &["found nothing"]);

    let text = format!(r#"{{"questions": [{}, {{"query": 7}}, {}, {cut}"#, good("before"), good("after"));
    assert_eq!(desk.draft([completion(&text, "length")]).created()["items"].pluck("name"), json!(["before", "after"]));
}

#[test]
fn a_draft_is_repaired_once_from_the_error_and_no_more() {
    let desk = Desk::new("openai");
    let broken = |name| offering(&[question(name, "buyer")]);
    let made = desk.draft([broken("mended"), offering(&[good("renamed")])]).created();
    assert_eq!(made["items"].pluck("name"), json!(["mended"]));
    let repair = desk.model.requests().remove(1);
    assert_mentions(repair.body["messages"][1].text("content"), &["buyer = :me", "a column that does not exist"]);

    let made = desk.draft([broken("hopeless"), broken("hopeless"), offering(&[good("hopeless")])]).created();
    made.has(json!({"items": []}))["refused"][0].has(json!({"name": "hopeless"}));
    assert_eq!(desk.model.requests().len(), 2);
}

#[test]
fn a_write_is_refused_and_an_unscoped_read_is_flagged() {
    let desk = Desk::new("openai");
    let write = json!({"name": "tidy", "title": "Tidy up", "query": "DELETE FROM orders RETURNING id"});
    let nosy = json!({"name": "everyone", "title": "Everyone", "query": "SELECT name, phone FROM customers"});
    let made = desk.draft([offering(&[write.clone(), nosy]), offering(&[write])]).created();
    assert_eq!(made["refused"].pluck("name"), json!(["tidy"]));
    assert_eq!(made["items"][0]["risks"].pluck("code"), json!(["unscoped_personal_data"]));
    assert_eq!(desk.world.shop.count("orders"), 10);
}

#[test]
fn with_no_endpoint_the_admin_is_told_how_to_set_one() {
    let world = World::new();
    each([json!({"use_model": true}), json!({"sentence": "when does it renew?"})], |fields| {
        let reply = world.admin.post(&world.connection.at("drafts"), fields);
        assert!(reply.status >= 400, "{reply}");
        assert_mentions(&reply.text, &["--drafting-"]);
    });
}
