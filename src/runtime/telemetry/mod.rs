//! Logs, and the export of traces.

mod traces;

use std::io::IsTerminal;

use anyhow::{Result, bail};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer, Registry, fmt};

use self::traces::Export;
use crate::outbox::trace;

/// Starts both as the environment asks. Dropping the result sends the last spans.
///
/// The exporter blocks, so this must be called, and its result dropped, outside the async runtime.
pub(super) fn start() -> Result<Option<Export>> {
    let wanted = variable("RUST_LOG").unwrap_or_else(|| "warn,sendoff=info,sqlx=error".to_owned());
    // That module of sqlx logs the value of each URL parameter that it does not know, which may be a secret.
    let filter = EnvFilter::new(format!("{wanted},sqlx_postgres::options=off,{}=off", trace::TARGET));
    let (logs, export) = (logs()?, Export::start()?);
    match &export {
        None => Registry::default().with(logs).with(filter).init(),
        Some(export) => Registry::default().with(logs.with_filter(filter)).with(export.layer()).init(),
    }
    Ok(export)
}

fn logs() -> Result<Box<dyn Layer<Registry> + Send + Sync>> {
    let layer = fmt::layer().with_writer(std::io::stderr);
    Ok(match variable("SENDOFF_LOG_FORMAT").as_deref() {
        None | Some("text") => layer.with_ansi(std::io::stderr().is_terminal()).boxed(),
        Some("json") => layer.json().flatten_event(true).with_span_list(false).boxed(),
        Some(other) => bail!("SENDOFF_LOG_FORMAT must be text or json, not {other:?}."),
    })
}

/// An empty variable counts as not set.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
