//! The audit trail as CSV.

use std::collections::HashMap;

use crate::support::*;

fn export(world: &World, filter: &str) -> Vec<HashMap<String, String>> {
    let reply = world.admin.get(&format!("/v1/audit/export?{filter}"));
    assert!(reply.header("content-type").starts_with("text/csv") && reply.text.starts_with('\u{feff}'), "{reply}");
    csv::Reader::from_reader(reply.text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn what_a_client_chose_stays_text_in_a_spreadsheet() {
    let world = World::new();
    let chosen = ["=1+1", "+1", "-1", "@SUM(A1)", "007", "=\"a\",\"b\""];
    for text in chosen {
        let conversation = world.agent.start_with(json!({"caller": {"name": text}})).with_header("X-Request-Id", text);
        conversation.ask(&url_encoded(text), json!({text: text})).expect(404);
    }
    let rows = export(&world, "");
    assert_eq!(rows.len(), chosen.len());
    for (row, text) in rows.iter().rev().zip(chosen) {
        assert_eq!([&row["question"], &row["request_id"]], [&format!("'{text}"); 2]);
        assert!(row.values().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t', '\r'])), "{row:?}");
    }
}

#[test]
fn an_export_runs_past_one_page_and_takes_the_filters() {
    let world = World::new();
    let (_, conversation) = world.conversation();
    conversation.assert_answers();
    for _ in 0..51 {
        world.agent.start().post("/v1/ask/order_by_id/batch", json!({"argument_sets": vec![json!({}); 10]}));
    }
    let ids: Value = export(&world, "").iter().map(|row| row["id"].clone()).collect();
    assert!(ids.items().len() > 500, "{}", ids.items().len());
    assert_eq!(ids, world.admin.list("/v1/audit").pluck("id"));
    assert_eq!(export(&world, "outcome=ok").len(), 1);
}
