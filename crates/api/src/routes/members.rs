use actix_web::web::Path;
use actix_web::{delete, get, patch, post};
use askgate_accounts::{InvitationView, IssuedLink, MemberChanges, MemberView, NewInvitation};
use askgate_admin::Admin;
use askgate_store::{Page, PageRequest};
use utoipa_actix_web::service_config::ServiceConfig;

use super::sign_in::accounts;
use super::{created, no_content, ok};
use crate::auth::Auth;
use crate::body::Input;
use crate::error::Reply;

pub fn register(config: &mut ServiceConfig) {
    config
        .service(list_members)
        .service(edit_member)
        .service(remove_member)
        .service(reset_member)
        .service(invite)
        .service(list_invitations)
        .service(withdraw_invitation);
}

/// List members
#[utoipa::path(
    tag = "Members",
    security(("admin_key" = [])),
    params(PageRequest),
    responses((status = 200, description = "The members", body = Page<MemberView>))
)]
#[get("/v1/members")]
async fn list_members(admin: Auth<Admin>, input: Input) -> Reply {
    ok(accounts(&input.request).members(&admin, &input.query()?).await?)
}

/// Change a member's role
#[utoipa::path(
    tag = "Members",
    security(("session" = [])),
    request_body = MemberChanges,
    responses((status = 200, description = "The member", body = MemberView))
)]
#[patch("/v1/members/{id}")]
async fn edit_member(admin: Auth<Admin>, id: Path<String>, mut input: Input) -> Reply {
    ok(accounts(&input.request).edit_member(&admin, &id.into_inner().into(), input.json().await?).await?)
}

/// Remove a member
///
/// Their access ends at once, and so do the API keys and links that they made.
#[utoipa::path(tag = "Members", security(("session" = [])), responses((status = 204, description = "Removed")))]
#[delete("/v1/members/{id}")]
async fn remove_member(admin: Auth<Admin>, id: Path<String>, input: Input) -> Reply {
    accounts(&input.request).remove_member(&admin, &id.into_inner().into()).await?;
    no_content()
}

/// Reset a member's password
///
/// Refused for an account that belongs to another workspace too.
#[utoipa::path(
    tag = "Members",
    security(("session" = [])),
    responses((status = 201, description = "The link, unless it was mailed", body = IssuedLink))
)]
#[post("/v1/members/{id}/reset")]
async fn reset_member(admin: Auth<Admin>, id: Path<String>, input: Input) -> Reply {
    created(accounts(&input.request).reset_member(&admin, &id.into_inner().into()).await?)
}

/// Invite someone
#[utoipa::path(
    tag = "Members",
    security(("session" = [])),
    request_body = NewInvitation,
    responses((status = 201, description = "The link, unless it was mailed", body = IssuedLink))
)]
#[post("/v1/invitations")]
async fn invite(admin: Auth<Admin>, mut input: Input) -> Reply {
    created(accounts(&input.request).invite(&admin, input.json().await?).await?)
}

/// List open invitations
#[utoipa::path(
    tag = "Members",
    security(("session" = [])),
    params(PageRequest),
    responses((status = 200, description = "Oldest first", body = Page<InvitationView>))
)]
#[get("/v1/invitations")]
async fn list_invitations(admin: Auth<Admin>, input: Input) -> Reply {
    ok(accounts(&input.request).invitations(&admin, &input.query()?).await?)
}

/// Withdraw an invitation
#[utoipa::path(tag = "Members", security(("session" = [])), responses((status = 204, description = "Withdrawn")))]
#[delete("/v1/invitations/{id}")]
async fn withdraw_invitation(admin: Auth<Admin>, id: Path<String>, input: Input) -> Reply {
    accounts(&input.request).withdraw_invitation(&admin, &id).await?;
    no_content()
}
