//! The two ways in which sealing fails.

use askgate_domain::{Code, Problem};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SealError {
    /// The key service is down, or refuses us. The text is for the operator, and holds no key material.
    #[error("{0}")]
    Unavailable(String),
    /// One failure for every bad envelope, so that it tells a forger nothing.
    #[error("a sealed value does not open: it is damaged, or was sealed under another key or for another owner")]
    Unopenable,
}

impl From<SealError> for Problem {
    fn from(error: SealError) -> Self {
        tracing::error!(%error, "sealing failed");
        Code::Unavailable.because(match error {
            SealError::Unavailable(_) => "This cannot be done right now. Try again in a moment.",
            SealError::Unopenable => "This cannot be done until the service's operator has fixed a fault.",
        })
    }
}
