//! Matching a caller's words to approved questions, and the inbox of words that fit none.

use crate::support::*;

fn support_line(site: Site) -> (World, Object) {
    let world = World::on(site);
    let phrasings = ["where is my order", "has my order shipped", "track my parcel", "when will my order arrive"];
    let order = world.approved(merged(order_by_id(), json!({"phrasings": phrasings})));
    let phrasings = ["how much do I owe", "what is my balance", "do I have anything left to pay", "is my bill paid"];
    world.approved(
        json!({"name": "balance", "title": "What do I owe?", "query": "SELECT 0 AS owed", "phrasings": phrasings}),
    );
    (world, order)
}

fn best(conversation: &Conversation, text: &str) -> Option<String> {
    let found = conversation.post("/v1/match", json!({"text": text})).ok();
    (found["confident"] == true).then(|| found["matches"][0].text("name").to_owned())
}

#[test]
fn words_are_matched_and_approval_stays_the_authority() {
    let (world, order) = support_line(Site::new());
    let conversation = world.agent.start();
    assert_eq!(best(&conversation, "Hi, has my order been shipped yet?").as_deref(), Some("order_by_id"));
    assert_eq!(best(&conversation, "WHAT'S MY BALANCE").as_deref(), Some("balance"));
    assert_eq!(best(&conversation, "sing a song about penguins"), None);
    conversation.post("/v1/match", json!({"text": "  "})).invalid();

    world.admin.post(&order.at("unapprove"), json!({})).ok();
    assert_omits(&conversation.post("/v1/match", json!({"text": "where is my order"})).text, &["order_by_id"]);
}

#[test]
fn an_embedding_model_matches_words_that_share_none_with_a_phrasing() {
    let model = std::env::var("TEST_EMBEDDING_MODEL").expect("scripts/test fetches the model");
    let (world, _) = support_line(Site::new().flag("--embedding-model", &model));
    let conversation = world.agent.start();
    eventually("the model's index answers", || {
        best(&conversation, "package delivery status").as_deref() == Some("order_by_id")
    });
}

#[test]
fn unmatched_words_are_scrubbed_grouped_and_can_become_a_phrasing() {
    let (world, order) = support_line(Site::new());
    let conversation = world.agent.start();
    for text in
        ["courier whereabouts please", "Courier whereabouts please", "courier whereabouts", "zebra 4111 1111 1111 1111"]
    {
        assert_eq!(best(&conversation, text), None);
    }
    let inbox = world.admin.list("/v1/unmatched");
    assert_eq!(inbox.pluck("count"), json!([3, 1]));
    assert_eq!(inbox[1]["text"], "zebra [scrubbed:card]");

    world
        .admin
        .post(&format!("/v1/unmatched/{}/phrasing", inbox[0].text("id")), json!({"question_id": order.id}))
        .ok()
        .has(json!({"revision": 2, "approved_revision": 2}));
    assert_eq!(best(&conversation, "courier whereabouts please").as_deref(), Some("order_by_id"));
    assert_eq!(world.admin.list("/v1/unmatched").pluck("count"), json!([1]));
}

#[test]
fn a_large_catalogue_can_be_two_tools() {
    let (world, _) = support_line(Site::new());
    let conversation = world.agent_with(json!({"tool_mode": "find_and_ask"})).start();
    assert_eq!(
        conversation.mcp("tools/list", json!({})).ok()["result"]["tools"].pluck("name"),
        json!(["find_question", "ask_question"])
    );
    let call = |tool: &str, arguments: Value| conversation.call_tool(tool, arguments).ok()["result"].take();
    let found = tool_answer(&call("find_question", json!({"text": "where is my order?"})));
    assert_eq!(
        (&found["questions"][0]["name"], &found["questions"][0]["parameters"]["required"]),
        (&json!("order_by_id"), &json!(["id"]))
    );
    let answer = tool_answer(&call("ask_question", json!({"name": "order_by_id", "arguments": {"id": 7}})));
    assert_eq!(answer["rows"], json!([{"id": 7, "status": "shipped"}]));
    assert_eq!(call("ask_question", json!({"name": "unknown"}))["isError"], true);
}
