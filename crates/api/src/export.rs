//! The audit trail as CSV, streamed a page at a time.

use actix_web::web::Bytes;
use askgate_admin::{Admin, AuditView};
use askgate_domain::{Code, Problem, Result};
use askgate_store::{AuditFilter, PageRequest};
use futures_util::Stream;
use futures_util::stream::try_unfold;
use serde_json::json;

use crate::auth::Auth;

/// The byte order mark makes a spreadsheet read the file as UTF-8.
const HEADING: &str = "\u{feff}at,id,agent_id,key_id,conversation_id,caller,claimed_caller,question,revision,arguments,\
                       outcome,row_count,duration_ms,request_id\r\n";

pub fn calls_as_csv(admin: Auth<Admin>, filter: AuditFilter) -> impl Stream<Item = Result<Bytes>> {
    try_unfold(Some((admin, filter, None)), async |state| {
        let Some((admin, filter, cursor)): Option<(_, _, Option<String>)> = state else { return Ok(None) };
        let heading = if cursor.is_none() { HEADING } else { "" };
        let page = admin.audit(&filter, &PageRequest { cursor, limit: Some(500) }).await?;
        let mut rows =
            csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(heading.as_bytes().to_vec());
        page.items.iter().try_for_each(|call| rows.write_record(cells(call))).map_err(unwritten)?;
        Ok(Some((
            rows.into_inner().map_err(unwritten)?.into(),
            page.next_cursor.map(|cursor| (admin, filter, Some(cursor))),
        )))
    })
}

fn cells(AuditView { call, caller }: &AuditView) -> [String; 14] {
    [
        json!(call.at).as_str().unwrap_or_default().to_owned(),
        call.id.clone(),
        call.agent_id.to_string(),
        call.key_id.to_string(),
        call.conversation_id.to_string(),
        json!(caller.verified).to_string(),
        json!(caller.claimed).to_string(),
        as_text(&call.question),
        call.revision.map(|revision| revision.to_string()).unwrap_or_default(),
        call.arguments.to_string(),
        call.outcome.clone(),
        call.row_count.to_string(),
        call.duration_ms.to_string(),
        as_text(&call.request_id),
    ]
}

/// A spreadsheet makes a formula, a number or a date of what does not start with a letter, unless an apostrophe leads.
fn as_text(chosen_by_a_client: &str) -> String {
    let apostrophe = if chosen_by_a_client.starts_with(|first: char| !first.is_alphabetic()) { "'" } else { "" };
    [apostrophe, chosen_by_a_client].concat()
}

fn unwritten<E>(_: E) -> Problem {
    Code::Unavailable.because("The export could not be written.")
}
