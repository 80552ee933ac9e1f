use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::*;

use crate::tables::{index, owned_table, table, unique};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    fn use_transaction(&self) -> Option<bool> {
        Some(true)
    }

    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in set_up_tables().into_iter().chain(call_tables()).chain(account_tables()) {
            manager.create_table(table).await?;
        }
        for index in [
            unique("keys", &["token_hash"]),
            index("keys", &["workspace_id", "id"]),
            unique("connections", &["workspace_id", "string_digest"]),
            unique("questions", &["workspace_id", "name"]),
            index("questions", &["connection_id", "id"]),
            index("agents", &["workspace_id", "id"]),
            index("conversations", &["workspace_id", "id"]),
            index("conversation_tokens", &["conversation_id"]),
            index("unmatched", &["workspace_id", "last_seen"]),
            unique("people", &["email"]),
            unique("people", &["sso_subject"]),
            index("members", &["person_id"]),
            unique("sessions", &["token_hash"]),
            index("sessions", &["person_id"]),
            unique("links", &["token_hash"]),
            index("receipts", &["created_at"]),
        ] {
            manager.create_index(index).await?;
        }
        Ok(())
    }
}

const OF_CONNECTION: &[(&str, &str)] = &[("connection_id", "connections")];
const OF_CONVERSATION: &[(&str, &str)] = &[("conversation_id", "conversations")];

#[rustfmt::skip]
fn set_up_tables() -> Vec<TableCreateStatement> {
    vec![
        table("installation", &["name"], vec![text("name"), blob("value")]),
        table("workspaces", &["id"], vec![
            text("id"), text("name"), text("settings"), blob_null("wrapped_key"), big_integer("access_version"),
            text("counted_to"), big_integer("created_at"),
        ]),
        owned_table("connections", &["id"], &[], vec![
            text("id"), text("name"), text_null("description"), text("time_zone"), text_null("ca_certificate"),
            blob("sealed_string"), blob("string_digest"), blob("login_digest"), blob("sealed_password_digests"),
            text("location"), text("probe"), text("status"), text_null("schema_fingerprint"),
            text_null("last_sync_error"), big_integer_null("synced_at"), big_integer("created_at"),
            text("hints"), text_null("caller"), text_null("last_sync"), text("dismissed_drafts"),
        ]),
        owned_table("snapshots", &["connection_id"], OF_CONNECTION, vec![text("connection_id"), text("schema")]),
        owned_table("jobs", &["connection_id"], OF_CONNECTION, vec![
            text("connection_id"), text("ticket"), big_integer("run_at"), integer("failures"), boolean("resting"),
        ]),
        owned_table("questions", &["id"], OF_CONNECTION, vec![
            text("id"), text("connection_id"), text("name"), integer("revision"), integer_null("approved_revision"),
            text_null("suspension"), big_integer("created_at"), text_null("draft"), blob("sealed_review"),
            blob_null("sealed_approved_review"),
        ]),
        owned_table("revisions", &["question_id", "number"], &[("question_id", "questions")], vec![
            text("question_id"), integer("number"), blob("sealed_query"), text("definition"), text("author_id"),
            big_integer("created_at"), blob_null("sealed_plan"),
        ]),
        owned_table("agents", &["id"], &[], vec![
            text("id"), text("name"), text("connection_ids"), text_null("question_ids"), boolean("databases_enabled"),
            text("budgets"), big_integer("created_at"), text("tool_mode"),
        ]),
        owned_table("keys", &["id"], &[("agent_id", "agents")], vec![
            text("id"), text_null("agent_id"), text_null("name"), blob("token_hash"), big_integer("created_at"),
            big_integer_null("expires_at"), big_integer_null("revoked_at"), text("kind"), text_null("created_by"),
        ]),
        owned_table("changes", &["workspace_id", "id"], &[], vec![
            text("id"), big_integer("at"), text("actor_id"), text("action"), text("object_id"), text("details"),
            text_null("request_id"),
        ]),
        owned_table("receipts", &["key_digest"], &[], vec![
            text("key_digest"), blob("request_digest"), text("object_id"), big_integer("created_at"),
        ]),
    ]
}

/// Conversations and audit records outlive the agents and questions that they name.
#[rustfmt::skip]
fn call_tables() -> Vec<TableCreateStatement> {
    vec![
        owned_table("conversations", &["id"], &[], vec![
            text("id"), text("agent_id"), text("key_id"), blob("sealed_caller"), text("caller_digests"),
            big_integer("started_at"), big_integer("expires_at"), big_integer_null("ended_at"),
            big_integer("call_count"), big_integer("row_count"), big_integer("turn_count"), text_null("last_call_id"),
        ]),
        owned_table("conversation_tokens", &["token_hash"], OF_CONVERSATION, vec![
            blob("token_hash"), text("conversation_id"),
        ]),
        owned_table("turns", &["conversation_id", "position"], OF_CONVERSATION, vec![
            text("conversation_id"), big_integer("position"), blob("sealed_turns"),
        ]),
        owned_table("masked_values", &["conversation_id", "id"], OF_CONVERSATION, vec![
            text("conversation_id"), text("id"), text("digests"),
        ]),
        owned_table("unmatched", &["id"], &[], vec![
            text("id"), blob("sealed_text"), big_integer("count"), big_integer("last_seen"),
        ]),
        owned_table("audit_batches", &["workspace_id", "id"], &[], vec![
            text("id"), big_integer("at"), text("agent_id"), text_null("question_id"), text("outcome"),
            integer("call_count"), big_integer("total_ms"), text("records"),
        ]),
        owned_table("traffic", &["workspace_id", "hour", "agent_id", "question_id", "outcome"], &[], vec![
            big_integer("hour"), text("agent_id"), text("question_id"), text("outcome"), big_integer("calls"),
            big_integer("total_ms"),
        ]),
    ]
}

#[rustfmt::skip]
fn account_tables() -> Vec<TableCreateStatement> {
    vec![
        table("people", &["id"], vec![
            text("id"), text("email"), boolean("email_verified"), text_null("password_hash"), text_null("sso_subject"),
            big_integer("created_at"),
        ]),
        owned_table("members", &["workspace_id", "person_id"], &[("person_id", "people")], vec![
            text("person_id"), text("role"), big_integer("joined_at"),
        ]),
        table("sessions", &["id"], vec![
            text("id"), blob("token_hash"), text("person_id"), text("user_agent"), big_integer("created_at"),
            big_integer("expires_at"),
        ]),
        table("links", &["id"], vec![
            text("id"), blob("token_hash"), text("email"), text_null("workspace_id"), text_null("role"),
            text_null("issuer_id"), boolean("proves_email"), big_integer("expires_at"),
        ]),
        table("attempts", &["subject"], vec![text("subject"), big_integer("count"), big_integer("expires_at")]),
    ]
}
