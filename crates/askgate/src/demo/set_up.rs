//! What an admin does: register the shop, approve questions, and give an agent a key.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;

use super::SHOP_FILE;
use super::client::{Client, text};

/// The rest are left for the reader to review.
const APPROVED: u64 = 6;

/// Returns a client that holds the agent's key.
pub fn agent(admin: &Client) -> Result<Client> {
    let new = json!({
        "name": "Demo shop",
        "connection_string": format!("sqlite:{SHOP_FILE}"),
        "description": "An online tea shop. Customers call about their orders, and about prices and stock.",
    });
    let mut connection = admin.find_or_create("/v1/connections", new)?;
    let path = format!("/v1/connections/{}", text(&connection, "id")?);
    while connection["status"] == "syncing" {
        std::thread::sleep(Duration::from_millis(20));
        connection = admin.get(&path)?;
    }
    ensure!(connection["status"] == "ready", "the demo shop could not be read: {}", connection["last_sync_error"]);

    let questions = format!("{path}/questions");
    let drafts = admin.get(&questions)?;
    let best = drafts["items"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|draft| draft["rank"].as_u64().is_some_and(|rank| rank <= APPROVED));
    println!(
        "The demo shop is registered. Askgate drafted questions from its schema, and an admin approves the best:\n"
    );
    for draft in best {
        admin
            .post(&format!("/v1/questions/{}/approve", text(draft, "id")?), json!({ "revision": draft["revision"] }))?;
        println!("  {:<22} {}", text(draft, "name")?, text(draft, "title")?);
    }
    let risky = json!({ "name": "all_customers", "title": "Who are the customers?", "query": "SELECT name, phone FROM customers" });
    admin.find_or_create(&questions, risky)?;

    let agent =
        admin.find_or_create("/v1/agents", json!({ "name": "Support line", "connection_ids": [connection["id"]] }))?;
    admin.with_credential(&admin.post(&format!("/v1/agents/{}/keys", text(&agent, "id")?), json!({}))?, "key")
}
