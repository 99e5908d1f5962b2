//! `sendoff config`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;

use super::Config;
use crate::format::count;
use crate::runtime::application::Applications;
use crate::runtime::terminal::say;

#[derive(Subcommand)]
pub(in crate::runtime) enum Command {
    /// Read a file as the server would, with no database
    Check {
        /// The TOML file
        #[arg(required_unless_present = "config")]
        file: Option<PathBuf>,
        /// The same, as `serve` takes it
        #[arg(long, value_name = "FILE", conflicts_with = "file")]
        config: Option<PathBuf>,
    },
}

pub(in crate::runtime) fn run(
    Command::Check { file, config }: Command,
    applications: Applications,
) -> Result<()> {
    let path = file.or(config).unwrap_or_default();
    let Config { destinations, alerts, others, .. } = Config::load(Some(&path), false, applications)?;
    let of_others: usize = others.iter().map(|(_, other)| other.destinations.len()).sum();
    let databases =
        if others.is_empty() { String::new() } else { format!("{} databases, ", others.len() + 1) };
    say(format_args!(
        "{} is valid, with {databases}{} and {}.",
        path.display(),
        count((destinations.len() + of_others) as i64, "destination", "destinations"),
        count(alerts.channels.len() as i64, "alert channel", "alert channels"),
    ));
    Ok(())
}
