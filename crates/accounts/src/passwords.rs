//! Argon2id, with the library's parameters, which are OWASP's: 19 MiB and two passes.

use std::time::Duration;

use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use askgate_domain::{Code, Problem, Result, Secret};
use tokio::sync::Semaphore;

const LENGTH: std::ops::RangeInclusive<usize> = 10..=1_024;
const PATIENCE: Duration = Duration::from_secs(5);

/// One at a time, so that a flood of sign-ins cannot take the memory and cores that calls need.
static HASHING: Semaphore = Semaphore::const_new(1);

pub(crate) async fn hash(password: Secret) -> Result<String> {
    if !LENGTH.contains(&password.expose().chars().count()) {
        return Err(Problem::invalid(format!(
            "A password must be {} to {} characters long.",
            LENGTH.start(),
            LENGTH.end()
        )));
    }
    slowly(move || Argon2::default().hash_password(password.expose().as_bytes()).map(|hash| hash.to_string()))
        .await?
        .map_err(|_| busy())
}

/// Takes as long with no hash to compare, so that the time does not tell who has an account.
pub(crate) async fn matches(password: Secret, hash: Option<String>) -> Result<bool> {
    slowly(move || {
        let password = password.expose().as_bytes();
        match hash {
            Some(hash) => Argon2::default().verify_password(password, hash.as_str()).is_ok(),
            None => std::hint::black_box(Argon2::default().hash_password(password)).is_ok_and(|_| false),
        }
    })
    .await
}

async fn slowly<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = tokio::time::timeout(PATIENCE, HASHING.acquire()).await.map_err(|_| busy())?;
    // The turn goes with the work, which carries on even if the client leaves.
    tokio::task::spawn_blocking(move || (work(), turn).0).await.map_err(|_| busy())
}

fn busy() -> Problem {
    Code::Unavailable.because("Too many people are signing in. Try again in a moment.")
}
