//! What admins do: connections, questions, approval and agents, and the background jobs that follow from them.

mod actor;
mod agents;
mod approval;
mod connections;
mod jobs;
mod keys;
mod patch;
mod prepare;
mod preview;
mod questions;
mod recheck;
mod records;
mod rotation;
mod sync;
mod workspaces;

pub use actor::Admin;
pub use agents::{AgentChanges, AgentView, BudgetChanges, NewAgent};
pub use approval::Approval;
pub use connections::{ConnectionChanges, ConnectionView, NewConnection};
pub use jobs::run_jobs;
pub use keys::{KeyView, NewKey};
pub use preview::Preview;
pub use questions::{NewQuestion, QuestionChanges, QuestionStatus, QuestionView};
pub use records::{AuditView, ChangeView, ConversationQuery, ConversationSummary, ConversationView};
pub use workspaces::{NewWorkspace, create_workspace, reopen_workspace};
