//! Askgate's vocabulary: ids, questions, parameters, the schema model, secrets and scrubbing. No I/O.

mod caller;
mod connection;
mod id;
mod limits;
mod parameter;
mod problem;
mod question;
mod schema;
pub mod scrub;
mod secret;
#[cfg(test)]
mod testing;
mod timestamp;
mod token;

pub use caller::*;
pub use connection::*;
pub use id::*;
pub use limits::*;
pub use parameter::*;
pub use problem::*;
pub use question::*;
pub use schema::*;
pub use secret::*;
pub use timestamp::*;
pub use token::*;
