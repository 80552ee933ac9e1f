//! A root key in AWS KMS. Credentials and `AWS_ENDPOINT_URL` come from the standard AWS environment.

use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

use async_trait::async_trait;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region};
use aws_sdk_kms::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_kms::primitives::Blob;
use aws_sdk_kms::types::DataKeySpec;
use zeroize::Zeroizing;

use crate::{Context, DataKey, Key, RootKey, SealError};

const ATTEMPTS: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(3);
const TOTAL_TIMEOUT: Duration = Duration::from_secs(8);

pub struct KmsKey {
    client: aws_sdk_kms::Client,
    key: String,
}

impl KmsKey {
    /// `key` is an ARN, a key id or an alias. KMS is first called when something is sealed or opened.
    pub async fn connect(key: &str) -> Result<Self, SealError> {
        let key = key.trim();
        // The standard policy retries throttling and KMS's 500 and 503 errors, and no refusal.
        let retries = RetryConfig::standard().with_max_attempts(ATTEMPTS).with_initial_backoff(FIRST_BACKOFF);
        let timeouts =
            TimeoutConfig::builder().operation_attempt_timeout(ATTEMPT_TIMEOUT).operation_timeout(TOTAL_TIMEOUT);
        let mut loader =
            aws_config::defaults(BehaviorVersion::latest()).retry_config(retries).timeout_config(timeouts.build());
        if let Some(region) = region_of(key) {
            loader = loader.region(Region::new(region.to_owned()));
        }
        let config = loader.load().await;
        if config.region().is_none() {
            let cause = format!("the region of the KMS key {key} is not known: give its full ARN, or set AWS_REGION");
            return Err(SealError::Unavailable(cause));
        }
        Ok(Self { client: aws_sdk_kms::Client::new(&config), key: key.to_owned() })
    }

    /// Uses `Display` alone: an SDK error's `Debug` holds the raw response, which may hold a data key.
    fn unavailable<E: Error + ProvideErrorMetadata + 'static>(&self, action: &str, error: &SdkError<E>) -> SealError {
        let cause = match error.code() {
            Some(code) => format!("{code}: {}", error.message().unwrap_or("no reason given")),
            None => {
                let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
                causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
            }
        };
        SealError::Unavailable(format!("KMS {action} failed for the key {}: {cause}", self.key))
    }
}

#[async_trait]
impl RootKey for KmsKey {
    fn id(&self) -> &str {
        &self.key
    }

    async fn generate_data_key(&self, context: &Context) -> Result<DataKey, SealError> {
        let request = self.client.generate_data_key().key_id(&self.key).key_spec(DataKeySpec::Aes256);
        let answer = request.set_encryption_context(Some(encryption_context(context))).send().await;
        let answer = answer.map_err(|error| self.unavailable("GenerateDataKey", &error))?;
        let (wrapped, root_key_id) = answer.ciphertext_blob.zip(answer.key_id).ok_or_else(incomplete)?;
        Ok(DataKey { plain: key_from(answer.plaintext)?, wrapped: wrapped.into_inner(), root_key_id })
    }

    async fn unwrap_data_key(&self, context: &Context, wrapped: &[u8]) -> Result<Key, SealError> {
        // Without a key id, whoever wrote the envelope would choose the key.
        let request = self.client.decrypt().key_id(&self.key).ciphertext_blob(Blob::new(wrapped));
        match request.set_encryption_context(Some(encryption_context(context))).send().await {
            Ok(answer) => key_from(answer.plaintext),
            Err(error) if matches!(error.code(), Some("InvalidCiphertextException" | "IncorrectKeyException")) => {
                Err(SealError::Unopenable)
            }
            Err(error) => Err(self.unavailable("Decrypt", &error)),
        }
    }
}

/// An ARN reads `arn:partition:kms:region:account:resource`.
fn region_of(key: &str) -> Option<&str> {
    key.strip_prefix("arn:")?.split(':').nth(2).filter(|region| !region.is_empty())
}

fn encryption_context(context: &Context) -> HashMap<String, String> {
    context.pairs().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn key_from(plaintext: Option<Blob>) -> Result<Key, SealError> {
    Key::from_bytes(&Zeroizing::new(plaintext.ok_or_else(incomplete)?.into_inner()))
}

fn incomplete() -> SealError {
    SealError::Unavailable("KMS answered without a whole data key".to_owned())
}

#[cfg(test)]
mod tests {
    use super::region_of;

    #[test]
    fn only_an_arn_names_a_region() {
        assert_eq!(region_of("arn:aws:kms:eu-west-2:111122223333:alias/askgate"), Some("eu-west-2"));
        assert_eq!(region_of("alias/askgate"), None);
        assert_eq!(region_of("arn:aws:kms::111122223333:key/1"), None);
    }
}
