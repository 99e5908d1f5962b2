//! The `sendoff` program: its command line, configuration and wiring. This file alone hands it the applications.

pub(crate) mod application;
mod cli;
pub(crate) mod config;
pub(crate) mod database;
pub(crate) mod document;
mod environment;
mod gate;
pub(crate) mod http;
mod live;
mod local;
pub(crate) mod migrate;
pub(crate) mod operate;
pub(crate) mod purge;
mod serve;
pub(crate) mod signals;
mod telemetry;
pub(crate) mod terminal;

use std::io::Write;
use std::process::ExitCode;

use crate::apps::{APPLICATIONS, PAGES};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::ui::apps::install(PAGES);
    let arguments = cli::parse(APPLICATIONS);
    match telemetry::start().and_then(|_export| cli::run(arguments, APPLICATIONS)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // `eprintln!` would panic if the terminal has been closed.
            writeln!(std::io::stderr(), "sendoff: {}", one_line(&error)).ok();
            ExitCode::FAILURE
        }
    }
}

/// Every route that `sendoff serve` has, before the gate is put round them.
pub fn routes() -> axum::Router {
    crate::ui::apps::install(PAGES);
    serve::routes(APPLICATIONS)
}

/// Joins an error's causes, leaving out those that an outer message already quotes.
fn one_line(error: &anyhow::Error) -> String {
    let mut line = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    crate::outbox::clean_error(&line)
}
