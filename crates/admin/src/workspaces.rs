//! Creating a workspace. It needs no root key: the workspace's own key is made on first use.

use askgate_domain::{Problem, Result, Secret, Timestamp, WorkspaceId, check_text};
use askgate_store::{Key, Store, WorkspaceRecord};

pub struct NewWorkspace {
    pub id: WorkspaceId,
    pub api_key: Secret,
}

pub async fn create_workspace(store: &Store, name: &str, owner_email: &str) -> Result<NewWorkspace> {
    check_text("name", name, 1..=200)?;
    let owner_email = owner_email.trim().to_lowercase();
    check_text("owner", &owner_email, 3..=254)?;
    let parts = owner_email.split_once('@').filter(|(local, domain)| !local.is_empty() && !domain.is_empty());
    if parts.is_none() || owner_email.contains(char::is_whitespace) {
        return Err(Problem::invalid("The owner must be an email address."));
    }
    let id = WorkspaceId::generate();
    let (key, api_key) = Key::generate(id.clone(), None);
    let workspace = WorkspaceRecord {
        id: id.clone(),
        name: name.trim().to_owned(),
        owner_email,
        wrapped_key: None,
        access_version: 0,
        created_at: Timestamp::now(),
    };
    store.create_workspace(workspace, key).await?;
    Ok(NewWorkspace { id, api_key })
}

/// A new API key for the workspace of this name and owner, which is created if there is none.
pub async fn reopen_workspace(store: &Store, name: &str, owner_email: &str) -> Result<NewWorkspace> {
    let mut all = store.workspaces().await?.into_iter();
    let Some(found) = all.find(|workspace| workspace.name == name && workspace.owner_email == owner_email) else {
        return create_workspace(store, name, owner_email).await;
    };
    let (key, api_key) = Key::generate(found.id.clone(), None);
    let change = store.workspace(found.id.clone()).write().await?;
    change.insert(key).await?;
    change.commit().await?;
    Ok(NewWorkspace { id: found.id, api_key })
}
