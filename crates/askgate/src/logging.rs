//! Logs go to standard error, and only Askgate's own.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::filter::{EnvFilter, LevelFilter, Targets};
use tracing_subscriber::layer::{Layer, SubscriberExt};
use tracing_subscriber::{fmt, registry};

use crate::cli::LogFormat;

pub fn start(format: LogFormat) {
    let level = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
    // Drivers and HTTP clients log SQL, values and keys, so no setting of RUST_LOG lets them through.
    let ours = Targets::new().with_target("askgate", LevelFilter::TRACE);
    let lines = match format {
        LogFormat::Plain => fmt::layer().with_writer(stderr).with_ansi(stderr().is_terminal()).boxed(),
        LogFormat::Json => fmt::layer().with_writer(stderr).json().flatten_event(true).boxed(),
    };
    tracing::subscriber::set_global_default(registry().with(lines).with(level).with(ours))
        .expect("logging starts once");
}
