//! `sendoff hr` and `sendoff directory`.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use crate::apps::hr::employees::{self, Mapping, Mode, Upload};
use crate::apps::hr::model::{
    ChangeKind, Import, ImportId, ImportSource, ImportStatus, RosterColumn, RosterLayout,
};
use crate::runtime::application::{Applications, TurnedOn};
use crate::runtime::config::Config;
use crate::runtime::database::{Database, DatabaseChoice, Purpose, Source};
use crate::runtime::migrate;
use crate::runtime::operate::session::os_caller;
use crate::runtime::terminal::say;
use crate::service::Service;
use crate::table;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Import rosters into HR
    #[command(subcommand)]
    Hr(Hr),
    /// Run the user directory as a service of its own, fed by Kafka
    #[cfg(feature = "kafka")]
    Directory(super::standalone::Directory),
}

#[derive(Subcommand)]
pub(super) enum Hr {
    /// Compare a roster with the employees, and apply the changes
    Import {
        /// The roster, as CSV or xlsx
        file: PathBuf,
        /// The encoding of a CSV file that is not UTF-8, such as euc-kr
        #[arg(long, value_name = "NAME")]
        encoding: Option<String>,
        /// What columns hold, such as A:employee_no,F:none. It is remembered once the import is applied
        #[arg(long, value_name = "LIST")]
        columns: Option<Mapping>,
        /// Store the changes and count them, but apply nothing until `sendoff hr confirm`
        #[arg(long, conflicts_with = "confirm")]
        preview: bool,
        /// Apply the changes even if they remove over 20% of the employees
        #[arg(long)]
        confirm: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Apply an import that is previewed or held
    Confirm(Decision),
    /// Cancel an import that is previewed or held
    Cancel(Decision),
}

#[derive(Args)]
pub(super) struct Decision {
    /// The import's number
    id: ImportId,
    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
pub(super) struct Common {
    #[command(flatten)]
    database: DatabaseChoice,
    /// The server's configuration. If it turns HR on, a new database is migrated first
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print the import as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(arguments: ArgMatches, applications: Applications, app: TurnedOn) -> Result<()> {
    match Command::from_arg_matches(&arguments)? {
        Command::Hr(command) => Session { applications, app }.run(command).await,
        #[cfg(feature = "kafka")]
        Command::Directory(arguments) => super::standalone::run(arguments).await,
    }
}

struct Session {
    applications: Applications,
    app: TurnedOn,
}

impl Session {
    async fn run(self, command: Hr) -> Result<()> {
        match command {
            Hr::Import { file, encoding, columns, preview, confirm, common } => {
                let mode = match (preview, confirm) {
                    (true, _) => Mode::Preview,
                    (_, true) => Mode::Confirmed,
                    _ => Mode::Apply,
                };
                let bytes = table::load(&file).await.map_err(|error| anyhow!(error))?;
                let file_name = file.file_name().map(|name| name.to_string_lossy().into_owned());
                let columns = columns.unwrap_or_default();
                let upload = Upload { bytes, encoding, columns, file_name, source: ImportSource::Cli, mode };
                self.act(common, async |service| Ok(service.import_roster(upload).await?)).await
            }
            Hr::Confirm(Decision { id, common }) => {
                self.act(common, async |service| Ok(service.confirm_import(id).await?)).await
            }
            Hr::Cancel(Decision { id, common }) => {
                self.act(common, async |service| Ok(service.cancel_import(id).await?)).await
            }
        }
    }

    async fn act(self, common: Common, operation: impl AsyncFnOnce(Service) -> Result<Import>) -> Result<()> {
        let config = Config::load(common.config.as_deref(), false, self.applications)?;
        let mut database = Database::open_or_join(Source::choose(common.database, false)?).await?;
        let pool = database.pool(Purpose::Work { connections: 1 });
        let outcome = async {
            match employees::schema().is_current(&pool).await? {
                true => {}
                false if config.apps.iter().any(|app| app.name() == super::NAME) => {
                    migrate::prepare(&pool, config).await?
                }
                false => {
                    bail!("This database is not set up for HR. Give a --config that has apps = [\"hr\"].")
                }
            }
            let service = Service::new(pool.clone()).with_apps(vec![self.app], pool);
            operation(service.for_caller(os_caller())).await
        }
        .await;
        database.close().await;
        report(&outcome?, common.json)
    }
}

/// An import that is held is a failure of the command, so that a script notices.
fn report(import: &Import, as_json: bool) -> Result<()> {
    let Import { id, status, counts, employed_before, .. } = import;
    let removal = format!("would remove {} of {employed_before} employees", counts.removed);
    let choice = format!("Run `sendoff hr confirm {id}` or `sendoff hr cancel {id}`.");
    if as_json {
        say(serde_json::to_string(import)?);
    } else {
        let counts = ChangeKind::ALL.map(|kind| format!("{} {}", counts.of(kind), kind.as_str()));
        say(format_args!("Import {id} is {}: {}.", status.as_str(), counts.join(", ")));
        import.layout.iter().flat_map(describe).for_each(say);
        match status {
            ImportStatus::Previewed if import.is_mass_removal => say(format_args!("It {removal}. {choice}")),
            ImportStatus::Previewed => say(&choice),
            _ => {}
        }
    }
    if *status == ImportStatus::Held {
        bail!("Import {id} {removal}, so nothing is applied yet. {choice}");
    }
    Ok(())
}

/// Which columns and sheets were used, and which were not.
fn describe(layout: &RosterLayout) -> Vec<String> {
    let title = |column: &RosterColumn| format!("{} ({})", column.letter, column.heading);
    let used = |column: &RosterColumn| Some(format!("{} from {}", column.field?.as_str(), title(column)));
    let lists: [(&str, Vec<String>); 4] = [
        ("Sheet used", layout.sheet.iter().cloned().collect()),
        ("Sheets not used", layout.unused_sheets.clone()),
        ("Columns used", layout.columns.iter().filter_map(used).collect()),
        (
            "Columns not used",
            layout.columns.iter().filter(|column| column.field.is_none()).map(title).collect(),
        ),
    ];
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
    lists
        .map(|(label, items)| format!("{label}: {}.", items.join(", ")))
        .chain(layout.notes.clone())
        .collect()
}
