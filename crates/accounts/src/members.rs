//! Who belongs to a workspace, and in what role.

use askgate_admin::Admin;
use askgate_domain::{Code, PersonId, Problem, Result, Timestamp, WorkspaceId};
use askgate_store::{Change, Directory, Event, Key, Member, MemberRole, Page, PageRequest, Person};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::links::Invitee;
use crate::{Accounts, IssuedLink, email_address};

#[derive(Serialize, ToSchema)]
pub struct MemberView {
    pub id: PersonId,
    pub email: String,
    pub role: MemberRole,
    pub joined_at: Timestamp,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemberChanges {
    pub role: MemberRole,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    pub email: String,
    /// `admin` by default.
    pub role: Option<MemberRole>,
}

#[derive(Serialize, ToSchema)]
pub struct InvitationView {
    pub id: String,
    pub email: String,
    pub role: MemberRole,
    pub expires_at: Timestamp,
}

impl Accounts {
    pub async fn members(&self, admin: &Admin, request: &PageRequest) -> Result<Page<MemberView>> {
        let page = admin.tenant.store.page::<Member>(request).await?;
        let people = self.store.directory().people(page.items.iter().map(|member| member.person_id.clone())).await?;
        Ok(page.map(|member| {
            let email = people.iter().find(|person| person.id == member.person_id).map(|person| person.email.clone());
            view(member, email.unwrap_or_default())
        }))
    }

    pub async fn edit_member(
        &self,
        admin: &Admin,
        id: &PersonId,
        MemberChanges { role }: MemberChanges,
    ) -> Result<MemberView> {
        let change = admin.change_as_owner().await?;
        let (member, email) = find(&change, id).await?;
        if member.role == MemberRole::Owner && role != MemberRole::Owner {
            withdraw_what_they_issued(&change, id, &email).await?;
        }
        let member = Member { role, ..member };
        change.update(member.clone()).await?;
        check_an_owner_remains(&change).await?;
        admin.commit(change, "member.edited", id.as_str(), json!({ "email": email, "role": role })).await?;
        Ok(view(member, email))
    }

    /// Membership is read on every request, so their access ends with this change.
    pub async fn remove_member(&self, admin: &Admin, id: &PersonId) -> Result<()> {
        let change = admin.change_as_owner().await?;
        let (member, email) = find(&change, id).await?;
        change.delete::<Member>(id).await?;
        if member.role == MemberRole::Owner {
            check_an_owner_remains(&change).await?;
        }
        withdraw_what_they_issued(&change, id, &email).await?;
        admin.commit(change, "member.removed", id.as_str(), json!({ "email": email })).await
    }

    pub async fn invite(&self, admin: &Admin, new: NewInvitation) -> Result<IssuedLink> {
        let email = email_address(&new.email)?;
        let change = admin.change_as_owner().await?;
        if let Some(person) = change.directory().person(&email).await?
            && change.find::<Member>(&person.id).await?.is_some()
        {
            return Err(Code::Duplicate.because("They are a member already."));
        }
        self.issue(admin, change, email, Some(new.role.unwrap_or_default())).await
    }

    pub async fn reset_member(&self, admin: &Admin, id: &PersonId) -> Result<IssuedLink> {
        let change = admin.change_as_owner().await?;
        let (_, email) = find(&change, id).await?;
        check_may_reset(&change.directory(), change.id(), id).await?;
        self.issue(admin, change, email, None).await
    }

    pub async fn invitations(&self, admin: &Admin, request: &PageRequest) -> Result<Page<InvitationView>> {
        let links = self.store.directory().links_from(admin.tenant.store.id()).await?.into_iter();
        let views = links.filter_map(|link| {
            Some(InvitationView { role: link.role?, id: link.id, email: link.email, expires_at: link.expires_at })
        });
        Page::from_all(views.collect(), request, |invitation| invitation.id.clone())
    }

    pub async fn withdraw_invitation(&self, admin: &Admin, id: &str) -> Result<()> {
        let change = admin.change_as_owner().await?;
        let link = change.directory().links_from(change.id()).await?.into_iter().find(|link| link.id == id);
        let link = link.ok_or_else(|| Problem::not_found("invitation"))?;
        change.directory().use_up(&link).await?;
        admin.commit(change, "member.invitation_withdrawn", id, json!({ "email": link.email })).await
    }

    async fn issue(
        &self,
        admin: &Admin,
        change: Change,
        email: String,
        role: Option<MemberRole>,
    ) -> Result<IssuedLink> {
        let workspace = change.record().await?;
        let invitee =
            Invitee { email, workspace_id: Some(workspace.id), role, issuer_id: Some(admin.author_id.clone()) };
        let (link, token) = invitee.link(self.mailer.is_some());
        change.directory().add_link(link.clone()).await?;
        let action = if role.is_some() { "member.invited" } else { "member.reset_issued" };
        admin.commit(change, action, &link.id, json!({ "email": link.email, "role": role })).await?;
        self.deliver(link, &token, role.map(|_| workspace.name.as_str())).await
    }
}

pub(crate) async fn join(change: &Change, person: &Person, role: MemberRole) -> Result<()> {
    change.delete::<Member>(&person.id).await?;
    change
        .insert(Member {
            workspace_id: change.id().clone(),
            person_id: person.id.clone(),
            role,
            joined_at: Timestamp::now(),
        })
        .await?;
    let (id, details) = (person.id.as_str(), json!({ "email": person.email, "role": role }));
    change.log(Event { actor_id: id, request_id: None, action: "member.joined", object_id: id, details }).await
}

/// The key that was printed with the first owner's link is theirs: it is no second approver, and it leaves with them.
pub(crate) async fn adopt_operator_keys(change: &Change, owner: &Person) -> Result<()> {
    for key in change.all::<Key>().await? {
        if key.agent_id.is_none() && key.created_by.is_none() {
            change.update(Key { created_by: Some(owner.id.to_string()), ..key }).await?;
        }
    }
    Ok(())
}

/// Whoever holds a reset link gets the whole account, so a workspace may reset only one that is its own alone.
pub(crate) async fn check_may_reset(
    directory: &Directory<'_>,
    workspace: &WorkspaceId,
    person: &PersonId,
) -> Result<()> {
    match directory.seats(person).await?.as_slice() {
        [(_, only)] if only.id == *workspace => Ok(()),
        _ => Err(Code::Forbidden.because(
            "This account belongs to another workspace too, so only its holder or the operator can reset its password.",
        )),
    }
}

async fn find(change: &Change, id: &PersonId) -> Result<(Member, String)> {
    let member = change.get::<Member>(id).await?;
    let person = change.directory().people([id.clone()]).await?.pop();
    Ok((member, person.map(|person| person.email).unwrap_or_default()))
}

async fn check_an_owner_remains(change: &Change) -> Result<()> {
    if change.all::<Member>().await?.iter().any(|member| member.role == MemberRole::Owner) {
        return Ok(());
    }
    Err(Problem::invalid("A workspace needs an owner. Make someone else one first."))
}

/// Otherwise a key or a link that they kept would give them back what they have lost.
async fn withdraw_what_they_issued(change: &Change, id: &PersonId, email: &str) -> Result<()> {
    for key in change.all::<Key>().await? {
        if key.agent_id.is_none() && key.created_by.as_deref() == Some(id.as_str()) && key.revoked_at.is_none() {
            change.update(Key { revoked_at: Some(Timestamp::now()), ..key }).await?;
        }
    }
    for link in change.directory().links_from(change.id()).await? {
        if link.issuer_id.as_deref() == Some(id.as_str()) || link.email == email {
            change.directory().use_up(&link).await?;
        }
    }
    Ok(())
}

fn view(member: Member, email: String) -> MemberView {
    MemberView { id: member.person_id, email, role: member.role, joined_at: member.joined_at }
}
