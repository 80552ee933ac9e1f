//! What an admin does: register the shop, approve questions, and give an agent a key.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::SHOP_FILE;
use super::client::{Client, text};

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

    for (approve, new) in questions() {
        let question = admin.find_or_create(&format!("{path}/questions"), new)?;
        if approve && question["status"] != "approved" {
            admin.post(
                &format!("/v1/questions/{}/approve", text(&question, "id")?),
                json!({ "revision": question["revision"] }),
            )?;
        }
    }
    let agent =
        admin.find_or_create("/v1/agents", json!({ "name": "Support line", "connection_ids": [connection["id"]] }))?;
    admin.with_credential(&admin.post(&format!("/v1/agents/{}/keys", text(&agent, "id")?), json!({}))?, "key")
}

fn questions() -> [(bool, Value); 4] {
    let customer = json!({ "name": "customer_id", "type": "integer", "bound_to": "customer_id" });
    [
        (
            true,
            json!({
                "name": "my_orders",
                "title": "What are my latest orders?",
                "query": "SELECT id, status, total, expected_on FROM orders WHERE customer_id = :customer_id ORDER BY placed_on DESC",
                "parameters": [customer],
            }),
        ),
        (
            true,
            json!({
                "name": "order_status",
                "title": "Where is my order?",
                "query": "SELECT id, status, expected_on FROM orders WHERE id = :order_id AND customer_id = :customer_id",
                "parameters": [{ "name": "order_id", "type": "integer", "description": "The order number" }, customer],
            }),
        ),
        (
            true,
            json!({
                "name": "search_products",
                "title": "Do you sell this, and what does it cost?",
                "query": "SELECT name, price, stock FROM products WHERE name LIKE '%' || :name || '%' ORDER BY name",
                "parameters": [{ "name": "name", "type": "text", "description": "Part of the product's name" }],
            }),
        ),
        (
            false,
            json!({ "name": "all_customers", "title": "Who are the customers?", "query": "SELECT name, phone FROM customers" }),
        ),
    ]
}
