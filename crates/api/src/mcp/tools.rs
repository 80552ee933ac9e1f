//! Questions as MCP tools.

use askgate_calls::{Asked, Catalogue, RequestId};
use askgate_domain::{Code, Result};
use serde_json::{Value, json};

use super::Outcome;
use super::protocol::{Fault, Params};
use crate::auth::Conversation;

/// All on one page, since some clients read no further.
pub fn list(catalogue: &Catalogue) -> Vec<Value> {
    let tools = catalogue.questions().map(|question| {
        json!({
            "name": question.name,
            "title": question.title,
            "description": question.description(),
            "inputSchema": question.input_schema,
            "annotations": { "readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false },
        })
    });
    tools.collect()
}

pub async fn call(conversation: &Conversation, params: Params, request_id: &RequestId) -> Result<Outcome> {
    let asked = Asked { name: params.name.as_deref().unwrap_or_default(), arguments: Ok(params.arguments), request_id };
    Ok(match conversation.gateway.ask(&conversation.session, asked).await {
        Ok(answer) => Ok(text_result(&String::from_utf8_lossy(&answer.into_json()), "false")),
        Err(problem) if problem.code == Code::Unauthenticated => return Err(problem),
        Err(problem) if problem.code == Code::NotFound => Err(Fault::invalid_params(problem.detail)),
        // Some frameworks drop `isError`, so the text has to explain itself.
        Err(problem) => Ok(text_result(&format!("Error ({}): {problem}", problem.code.as_str()), "true")),
    })
}

fn text_result(text: &str, is_error: &str) -> Vec<u8> {
    let mut members = Vec::with_capacity(text.len() * 5 / 4 + 64);
    members.extend_from_slice(br#""content":[{"type":"text","text":"#);
    serde_json::to_writer(&mut members, text).expect("writing to memory cannot fail");
    members.extend_from_slice(br#"}],"isError":"#);
    members.extend_from_slice(is_error.as_bytes());
    members
}
