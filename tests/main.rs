//! End-to-end tests: the real binary against real servers. `scripts/test` starts the servers and runs this target
//! once on each store. Tests named `promise_NN_*` hold the promises listed in the security page.

#![allow(clippy::unwrap_used)]

mod access;
mod addresses;
mod agents;
mod approval;
mod audit;
mod bad_input;
mod bounds;
mod budgets;
mod callers;
mod connections;
mod conversations;
mod demo;
mod drafting;
mod expensive;
mod idempotency;
mod leases;
mod matching;
mod mcp;
mod model_drafting;
mod model_commands;
mod parameters;
mod questions;
mod read_only;
mod refusals;
mod risks;
mod rotation;
mod schema;
mod sealing;
mod secrecy;
mod startup;
mod support;
mod tenants;
mod transcripts;
mod values;
