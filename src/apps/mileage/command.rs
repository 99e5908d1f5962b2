//! `sendoff mileage`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use super::ledger;
use crate::format::{count, number, points};
use crate::runtime::application::TurnedOn;
use crate::runtime::operate::output::Output;
use crate::runtime::operate::session::With;
use crate::service::Service;
use crate::table;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Work on the mileage ledger
    #[command(subcommand)]
    Mileage(Mileage),
}

#[derive(Subcommand)]
pub(super) enum Mileage {
    /// Bring in an existing history. Rows that the ledger has already are skipped
    Import(With<Import>),
}

#[derive(Args)]
pub(super) struct Import {
    /// The history, as CSV
    file: PathBuf,
    /// The encoding of a file that is not UTF-8, such as euc-kr
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Check and count the rows, and write nothing
    #[arg(long)]
    preview: bool,
}

pub(super) async fn run(arguments: ArgMatches, app: TurnedOn) -> Result<()> {
    let Command::Mileage(Mileage::Import(command)) = Command::from_arg_matches(&arguments)?;
    let import = async |service: &Service, output, own| {
        import(service.clone().with_apps(vec![app], service.pool.clone()), output, own).await
    };
    command.run(import).await
}

async fn import(service: Service, output: Output, arguments: Import) -> Result<()> {
    ensure!(
        ledger::schema().is_current(&service.pool).await?,
        "The mileage schema is missing or behind. Run `sendoff migrate` with apps = [\"mileage\"]."
    );
    let bytes = table::load(&arguments.file).await.map_err(|error| anyhow!(error))?;
    let history = ledger::History::read(bytes, arguments.encoding).await?;
    if !output.is_json {
        output.print(&(), history.ignored_columns.iter().map(|column| format!("Ignoring {column}.")));
    }
    let tally = service.import_history(history, arguments.preview).await?;
    let verb = if arguments.preview { "Would import" } else { "Imported" };
    let (entries, sum) = (count(tally.imported, "entry", "entries"), points(tally.points));
    let line = format!("{verb} {entries}, worth {sum}. The ledger already had {}.", number(tally.skipped));
    output.print(&tally, [line]);
    Ok(())
}
