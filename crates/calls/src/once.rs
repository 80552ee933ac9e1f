//! `Idempotency-Key`: a create that is sent twice makes one object.

use askgate_domain::{Code, Result, Timestamp};
use askgate_store::{Change, Receipt};

use crate::Tenant;

/// A create request that carries an idempotency key.
pub struct Repeatable {
    /// The sender, the route and the key.
    pub identity: String,
    pub body: Vec<u8>,
}

/// One try at a create. It leaves its receipt in the same transaction as the object.
pub struct Attempt(Option<Receipt>);

impl Attempt {
    pub async fn made(self, change: &Change, object_id: &str) -> Result<()> {
        match self.0 {
            Some(receipt) => change.insert(Receipt { object_id: object_id.to_owned(), ..receipt }).await,
            None => Ok(()),
        }
    }
}

impl Tenant {
    /// Runs `create`, or `repeat` with the id of the object that an earlier copy of the request made.
    pub async fn once<T>(
        &self,
        request: Option<Repeatable>,
        create: impl AsyncFnOnce(Attempt) -> Result<T>,
        repeat: impl AsyncFnOnce(String) -> Result<T>,
    ) -> Result<T> {
        let Some(request) = request else { return create(Attempt(None)).await };
        let vault = self.vault().await?;
        let receipt = Receipt {
            key_digest: hex::encode(vault.digest("idempotency key", request.identity.as_bytes())),
            workspace_id: self.store.id().clone(),
            request_digest: vault.digest("idempotent request", &request.body),
            object_id: String::new(),
            created_at: Timestamp::now(),
        };
        let earlier = match self.store.find::<Receipt>(&receipt.key_digest).await? {
            Some(earlier) => earlier,
            None => match create(Attempt(Some(receipt.clone()))).await {
                // A copy of the request may have won the race.
                Err(problem) if problem.code == Code::Duplicate => {
                    self.store.find::<Receipt>(&receipt.key_digest).await?.ok_or(problem)?
                }
                outcome => return outcome,
            },
        };
        if earlier.request_digest != receipt.request_digest {
            return Err(Code::Duplicate.because("This Idempotency-Key was already used with a different body."));
        }
        repeat(earlier.object_id).await
    }
}
