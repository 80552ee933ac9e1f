//! The admin behind a request.

use std::sync::Arc;
use std::time::Duration;

use askgate_calls::{Gateway, Tenant};
use askgate_domain::Result;
use askgate_domain::scrub::without_credentials;
use askgate_drafting::model::ModelDrafter;
use askgate_store::{Change, Event};
use serde_json::Value;

/// The actor and author of what Askgate does by itself.
pub(crate) const SYSTEM: &str = "system";

/// What the operator decides about admins' work.
pub struct AdminSettings {
    pub model: Option<ModelDrafter>,
    pub resync_every: Duration,
    /// Where the outside world reaches this service, with no trailing slash.
    pub public_url: Option<String>,
    pub outbound_addresses: Vec<String>,
}

pub struct Admin {
    pub settings: Arc<AdminSettings>,
    pub gateway: Arc<Gateway>,
    pub tenant: Arc<Tenant>,
    /// The name under which the trail of changes knows them.
    pub actor_id: String,
    /// The person who is acting, or who made the key that is.
    pub author_id: String,
    pub is_owner: bool,
    pub request_id: Option<String>,
}

impl Admin {
    /// Commits a change together with its entry in the trail.
    pub async fn commit(&self, change: Change, action: &str, object_id: &str, details: Value) -> Result<()> {
        self.log(&change, action, object_id, details).await?;
        change.commit().await?;
        self.tenant.access_changed();
        Ok(())
    }

    pub(crate) async fn log(&self, change: &Change, action: &str, object_id: &str, details: Value) -> Result<()> {
        let request_id = self.request_id.as_deref().map(without_credentials);
        let request_id = request_id.as_deref();
        change.log(Event { actor_id: &self.actor_id, request_id, action, object_id, details }).await
    }
}
