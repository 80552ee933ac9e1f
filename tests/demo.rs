//! `askgate demo`: what it prints works as pasted.

use std::process::Command;

use crate::mcp::official_client;
use crate::support::*;

fn paste_the_curl_line(printed: &str) -> Value {
    let line = printed.lines().map(str::trim).find(|line| line.starts_with("curl ")).expect(printed);
    let output = Command::new("sh").args(["-c", line]).env("no_proxy", "*").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

fn mcp_setting(printed: &str) -> Value {
    let start = printed[..printed.find("\"mcpServers\"").expect(printed)].rfind('{').unwrap();
    let setting: Value = serde_json::Deserializer::from_str(&printed[start..]).into_iter().next().unwrap().unwrap();
    setting["mcpServers"].as_object().unwrap().values().next().unwrap().clone()
}

#[test]
fn the_demo_holds_a_conversation_and_what_it_prints_works() {
    let site = Site::new().allowing(&[]);
    let node = Node::start(site.server_command("demo"));
    let printed = node.printed();
    let key = printed.split_whitespace().find(|word| word.starts_with("askgate_api_")).expect(&printed);
    let admin = node.anonymous().with_token(key);
    assert_eq!(admin.list("/v1/connections").pluck("engine"), json!(["sqlite"]));
    let outcomes = admin.list("/v1/audit").pluck("outcome");
    assert!(outcomes.items().contains(&json!("ok")) && outcomes.items().contains(&json!("not_found")), "{outcomes}");

    let answer = paste_the_curl_line(&printed);
    assert!(!answer["rows"].items().is_empty());

    let asked = admin.list("/v1/audit")[0].take();
    let server = mcp_setting(&printed);
    let calls = json!([[asked["question"], asked["arguments"]]]);
    let session = official_client(server.text("url"), &server["headers"], "auto", calls);
    assert!(session["tools"].items().len() >= 3);
    assert_eq!(tool_answer(&session["results"][0]), answer);
}

#[test]
fn the_demo_needs_no_settings_and_can_be_run_again() {
    let site = Site::new();
    for _ in 0..2 {
        let mut command = site.binary();
        command.args(["demo", "--listen", "127.0.0.1:0"]);
        let node = Node::start(command);
        assert!(!paste_the_curl_line(&node.printed())["rows"].items().is_empty());
    }
    assert!(site.folder().join("askgate-demo").is_dir());
}
