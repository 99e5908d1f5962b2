//! The `sendoff` program: its command line, configuration and wiring.

mod cli;
mod config;
mod database;
#[cfg(feature = "kafka")]
mod directory;
mod hr;
mod local;
mod migrate;
mod serve;
mod signals;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use tracing_subscriber::EnvFilter;

use self::cli::Command;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Command::from_arguments();
    start_logging();
    match run(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sendoff: {}", one_line(&error));
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Serve(arguments) => serve::run(arguments).await,
        Command::Migrate(arguments) => migrate::run(arguments).await,
        Command::Hr(command) => hr::run(command).await,
        #[cfg(feature = "kafka")]
        Command::Directory(arguments) => directory::run(arguments).await,
    }
}

fn start_logging() {
    let wanted = std::env::var("RUST_LOG").unwrap_or_else(|_| "warn,sendoff=info,sqlx=error".to_owned());
    // That module logs the value of each URL parameter that it does not know, which may be a secret.
    let filter = EnvFilter::new(format!("{wanted},sqlx_postgres::options=off"));
    let is_terminal = std::io::stderr().is_terminal();
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(is_terminal)
        .init();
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
