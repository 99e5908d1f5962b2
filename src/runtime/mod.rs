//! The `sendoff` program: its command line, configuration and wiring.

mod cli;
mod config;
mod database;
#[cfg(feature = "kafka")]
mod directory;
mod gate;
mod hr;
mod local;
mod migrate;
mod operate;
mod serve;
mod signals;
mod telemetry;

use std::io::Write;
use std::process::ExitCode;

use self::cli::Command;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Command::from_arguments();
    match telemetry::start().and_then(|_export| run(command)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sendoff: {}", one_line(&error));
            ExitCode::FAILURE
        }
    }
}

/// Every route that `sendoff serve` has, before the gate is put round them.
pub fn routes() -> axum::Router {
    crate::api::router().merge(crate::ui::router())
}

#[tokio::main]
async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Migrate(arguments) => migrate::run(arguments).await,
        Command::Hr(command) => hr::run(command).await,
        #[cfg(feature = "kafka")]
        Command::Directory(arguments) => directory::run(arguments).await,
        Command::Operate(operation) => operate::run(*operation).await,
    }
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

/// Prints a line for a person. Unlike `println!` it does not panic when the reader has gone.
fn say(line: impl std::fmt::Display) {
    writeln!(std::io::stdout(), "{line}").ok();
}
