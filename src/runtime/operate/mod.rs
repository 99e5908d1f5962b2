//! The operator's commands. They work on the database itself, as an admin, so no server has to be running.

mod access;
mod act;
mod databases;
mod destinations;
mod look;
pub(crate) mod output;
mod reconcile;
mod replay;
pub(crate) mod session;
mod zone;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use self::session::{Common, With};
use super::application::Applications;

#[derive(Subcommand)]
pub(super) enum Operation {
    /// Show the counts, and how each destination is doing
    Status(Common),
    /// Show the health and the counts of every database
    Databases(With<databases::All>),
    /// Look for a key or an event id in every database, and follow its trace
    Search(With<databases::Search>),
    /// List deliveries, newest first
    List(With<look::List>),
    /// Show a delivery with its payload and history
    Show(With<look::Show>),
    /// Show an event, and why each destination got it or did not
    Event(With<look::ShowEvent>),
    /// Give FAILED deliveries a new run
    Retry(With<act::Retry>),
    /// Give a FAILED delivery a new run with another payload
    Amend(With<act::Amend>),
    /// Give up FAILED or PENDING deliveries
    Discard(With<act::Discard>),
    /// Stop sending to a destination, which keeps collecting
    Pause(With<act::Switch>),
    /// Send to a paused destination again
    Resume(With<act::Switch>),
    /// Check that events had their effect, and fail if anything differs
    Reconcile(With<reconcile::Reconcile>),
    /// List the tables whose rows become events
    Captures(Common),
    /// Add and change destinations while the servers run
    #[command(subcommand)]
    Destinations(destinations::Destinations),
    /// Manage who may log in to the console
    #[command(subcommand)]
    Users(access::Users),
    /// Manage the tokens that programs send to the API
    #[command(subcommand)]
    Tokens(access::Tokens),
}

pub(super) async fn run(operation: Operation, applications: Applications) -> Result<()> {
    match operation {
        Operation::Status(common) => common.run(look::status).await,
        Operation::Captures(common) => common.run(look::captures).await,
        Operation::List(command) => command.run(look::list).await,
        Operation::Show(command) => command.run(look::show).await,
        Operation::Retry(command) => command.run(act::retry).await,
        Operation::Event(command) => command.run(look::event).await,
        Operation::Amend(command) => command.run(act::amend).await,
        Operation::Destinations(command) => command.run(applications).await,
        Operation::Discard(command) => command.run(act::discard).await,
        Operation::Pause(command) => command.run(act::pause).await,
        Operation::Resume(command) => command.run(act::resume).await,
        Operation::Reconcile(command) => reconcile::run(command, applications).await,
        Operation::Databases(command) => databases::list(command, applications).await,
        Operation::Search(command) => databases::search(command, applications).await,
        Operation::Users(command) => command.run().await,
        Operation::Tokens(command) => command.run().await,
    }
}

/// Reads a file, or standard input for `-`, without the byte order mark that an editor may add.
fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let source = if path == "-" { Path::new("/dev/stdin") } else { path };
    let text = std::fs::File::open(source).and_then(|file| std::io::read_to_string(file.take(max_bytes + 1)));
    let text = text.with_context(|| format!("Cannot read {}", path.display()))?;
    ensure!(text.len() as u64 <= max_bytes, "{} is over the limit of {max_bytes} bytes.", path.display());
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}
