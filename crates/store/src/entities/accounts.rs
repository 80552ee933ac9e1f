//! People and how they get in. A person is not any one workspace's, so most of these are reached by [`crate::Directory`].

use askgate_domain::PersonId;

use super::*;

entity!(people = "people" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: PersonId,
    /// In lower case.
    pub email: String,
    /// False while only someone who was handed a link, or who signed up, has vouched for it.
    pub email_verified: bool,
    pub password_hash: Option<String>,
    /// The identity provider and its id for the person.
    pub sso_subject: Option<String>,
    pub created_at: Timestamp,
});
pub use people::Model as Person;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    EnumIter,
    DeriveActiveEnum,
    serde::Serialize,
    serde::Deserialize,
    utoipa::ToSchema,
)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum MemberRole {
    /// An admin who also manages members, API keys and settings.
    Owner,
    #[default]
    Admin,
    /// Reads everything but the customer's rows, and changes nothing.
    Viewer,
}

entity!(members = "members" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub workspace_id: WorkspaceId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub person_id: PersonId,
    pub role: MemberRole,
    pub joined_at: Timestamp,
});
record!(members as Member, "member", person_id: PersonId = PersonId);

entity!(sessions = "sessions" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub token_hash: Vec<u8>,
    pub person_id: PersonId,
    pub user_agent: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
});
pub use sessions::Model as BrowserSession;

entity!(links = "links" {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub token_hash: Vec<u8>,
    pub email: String,
    /// The workspace that issued it; `None` for a reset from the operator or by mail.
    pub workspace_id: Option<WorkspaceId>,
    /// Set for an invitation, and not for a password reset.
    pub role: Option<MemberRole>,
    /// The owner who issued it.
    pub issuer_id: Option<String>,
    /// It was mailed or came from the operator, so its holder has the address.
    pub proves_email: bool,
    pub expires_at: Timestamp,
});
pub use links::Model as Link;

entity!(attempts = "attempts" {
    /// A digest of what is being counted.
    #[sea_orm(primary_key, auto_increment = false)]
    pub subject: String,
    pub count: i64,
    pub expires_at: Timestamp,
});
