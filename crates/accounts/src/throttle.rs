//! Limits guessing. Attempts are counted for any address alike, whether or not it has an account.

use std::net::IpAddr;
use std::time::Duration;

use askgate_domain::{Code, Result};
use askgate_outbound::AddressRules;

use crate::{Accounts, Browser};

const WINDOW: Duration = Duration::from_secs(15 * 60);
const FOR_ONE_ADDRESS: i64 = 10;
const FOR_ONE_CLIENT: i64 = 100;

impl Accounts {
    /// Counted before the attempt is made, so that attempts sent together cannot pass the limit.
    pub(crate) async fn throttle(&self, action: &str, email: &str, browser: &Browser) -> Result<()> {
        // A client on a private network is a proxy, and stands for everyone.
        let client = browser.address.filter(|address| AddressRules::default().permits(*address, false));
        let client = client.map(|address| (subject("client", &network(address).to_string()), FOR_ONE_CLIENT));
        for (subject, most) in client.into_iter().chain([(subject(action, email), FOR_ONE_ADDRESS)]) {
            if self.store.directory().count_attempt(&subject, WINDOW).await? > most {
                return Err(Code::RateLimited.because("There have been too many attempts. Try again in 15 minutes."));
            }
        }
        Ok(())
    }

    pub(crate) async fn unthrottle(&self, action: &str, email: &str) -> Result<()> {
        self.store.directory().forget_attempts(&subject(action, email)).await
    }
}

/// One IPv6 client has a whole /64 to choose from.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
        address => address,
    }
}

/// A digest, because people type their password into the email field.
fn subject(action: &str, who: &str) -> String {
    blake3::hash(format!("{action} {who}").as_bytes()).to_string()
}
