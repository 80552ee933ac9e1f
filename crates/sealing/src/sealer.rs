//! Seals each value under a data key of its own.

use std::sync::Arc;

use askgate_domain::{Secret, WorkspaceId};
use zeroize::Zeroizing;

use crate::envelope::{self, Envelope};
use crate::{Context, Key, RootKey, SealError, WorkspaceKey};

#[derive(Clone)]
pub struct Sealer {
    root: Arc<dyn RootKey>,
}

impl Sealer {
    pub fn new(root: impl RootKey + 'static) -> Self {
        Self { root: Arc::new(root) }
    }

    pub fn root_key_id(&self) -> &str {
        self.root.id()
    }

    pub async fn seal(&self, context: &Context, secret: &Secret) -> Result<Vec<u8>, SealError> {
        self.seal_bytes(context, secret.expose().as_bytes()).await
    }

    pub async fn open(&self, context: &Context, envelope: &[u8]) -> Result<Secret, SealError> {
        let plain = self.open_bytes(context, envelope).await?;
        str::from_utf8(&plain).map(Secret::new).map_err(|_| SealError::Unopenable)
    }

    /// A random key for the workspace, in an envelope.
    pub async fn new_workspace_key(&self, workspace: &WorkspaceId) -> Result<Vec<u8>, SealError> {
        self.seal_bytes(&Context::workspace_key(workspace), Key::random().expose()).await
    }

    pub async fn open_workspace_key(&self, workspace: &WorkspaceId, wrapped: &[u8]) -> Result<WorkspaceKey, SealError> {
        let plain = self.open_bytes(&Context::workspace_key(workspace), wrapped).await?;
        Ok(WorkspaceKey::new(workspace.clone(), &Key::from_bytes(&plain)?))
    }

    async fn seal_bytes(&self, context: &Context, plain: &[u8]) -> Result<Vec<u8>, SealError> {
        let key = self.root.generate_data_key(context).await?;
        let header = envelope::header(&key.root_key_id, &key.wrapped)?;
        let body = key.plain.encrypt(&associated_data(&header, context), plain);
        Ok([header, body].concat())
    }

    async fn open_bytes(&self, context: &Context, envelope: &[u8]) -> Result<Zeroizing<Vec<u8>>, SealError> {
        let envelope = Envelope::parse(envelope).ok_or(SealError::Unopenable)?;
        let key = self.root.unwrap_data_key(context, envelope.wrapped_key).await?;
        key.decrypt(&associated_data(envelope.header, context), envelope.body)
    }
}

fn associated_data(header: &[u8], context: &Context) -> Vec<u8> {
    [header, &context.to_bytes()].concat()
}
