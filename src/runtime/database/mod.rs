//! The way to the database: finding it, the pools, and staying with it through a failover.

mod budget;
mod locate;
mod parameters;
mod pools;
mod sentinel;
mod sockets;
mod tls;
mod url;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use sqlx::postgres::PgConnectOptions;
use sqlx::{Connection, PgPool};
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

pub(super) use self::budget::Budget;
pub(super) use self::locate::Fault;
use self::locate::Found;
use self::pools::Pools;
pub(crate) use self::pools::Purpose;
use self::sentinel::Sentinel;
use self::url::Target;
use super::environment::variable_or_file;
use super::local::{self, LocalDatabase, Opened};
use super::terminal::say;
use crate::alerts::stall::{Board, Probe, Stall};
use crate::definitions::Keyring;
use crate::plain_sql::Elsewhere;

#[derive(clap::Args)]
pub(crate) struct DatabaseChoice {
    /// The PostgreSQL to use [default: $DATABASE_URL, or the file that $DATABASE_URL_FILE names]
    #[arg(long, value_name = "URL", conflicts_with = "data_dir")]
    database_url: Option<String>,
    /// Run a PostgreSQL of Sendoff's own, with its data in this folder
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl DatabaseChoice {
    pub(super) fn at(url: &str) -> Self {
        Self { database_url: Some(url.to_owned()), data_dir: None }
    }
}

/// Where the database is.
pub(crate) enum Source {
    Url(String),
    DataDir(PathBuf),
}

impl Source {
    /// The demo ignores `DATABASE_URL`, so that it cannot fill a real database with made-up data.
    pub(crate) fn choose(choice: DatabaseChoice, is_demo: bool) -> Result<Self> {
        Ok(match (choice.database_url, choice.data_dir) {
            (Some(url), _) => Self::Url(url),
            (_, Some(dir)) => Self::DataDir(dir),
            _ if is_demo => Self::DataDir(".sendoff".into()),
            _ => Self::Url(variable_or_file("DATABASE_URL")?.context(
                "Choose a database: set DATABASE_URL or --database-url to use yours, or --data-dir DIR to \
                 run one in that folder. To look around first, run `sendoff serve --demo`.",
            )?),
        })
    }
}

/// A database, and the PostgreSQL behind it if this process runs that.
pub(crate) struct Database {
    target: Target,
    pools: Pools,
    sentinel: Option<AbortOnDropHandle<()>>,
    local: Option<LocalDatabase>,
    data_dir: Option<PathBuf>,
}

impl Database {
    /// Tells a person that `what` answers at `address`, and where its data is if this process keeps that.
    pub(crate) fn announce(&self, what: &str, address: SocketAddr) {
        say(format_args!("{what} is ready at http://{address}"));
        if let Some(local) = &self.local {
            say(format_args!("  Data: {}\n  SQL:  {}", local.dir().display(), local.psql_command()));
        }
    }

    /// For a server, which must be the only one on its data directory.
    #[cfg(feature = "kafka")]
    pub(crate) async fn open(source: Source) -> Result<Self> {
        Self::unvisited(source, false).await?.visited().await
    }

    /// For a command, which uses the running server's PostgreSQL if the data directory has one.
    pub(crate) async fn open_or_join(source: Source) -> Result<Self> {
        Self::unvisited(source, true).await?.visited().await
    }

    async fn visited(mut self) -> Result<Self> {
        self.visit().await.map_err(|fault| anyhow!(fault.text)).map(|()| self)
    }

    /// Its pools are of no use until a [visit](Self::visit) has succeeded.
    pub(super) async fn unvisited(source: Source, may_join: bool) -> Result<Self> {
        let data_dir = if let Source::DataDir(dir) = &source { Some(dir.clone()) } else { None };
        let (url, local) = match source {
            Source::Url(url) => (url, None),
            Source::DataDir(dir) => match local::open(&dir).await? {
                Opened::Started(local) => (local.url(), Some(local)),
                Opened::InUse if may_join => (local::recorded_url(&dir)?, None),
                Opened::InUse => bail!(
                    "Another Sendoff is using the data directory {}. Stop it, or choose another --data-dir.",
                    dir.display()
                ),
            },
        };
        let target = Target::parse(&url)?;
        Ok(Self { pools: Pools::new(target.owner.clone()), target, sentinel: None, local, data_dir })
    }

    /// Connects once without a pool, which would hide the cause behind a timeout.
    pub(super) async fn visit(&mut self) -> Result<(), Fault> {
        let ignored = self.target.ignored.join(", ");
        let options = usable_node(&self.target).await.map_err(|Fault { stall, text }| {
            let note = format!(" (these connection settings are not honoured: {ignored})");
            Fault {
                stall,
                text: format!(
                    "Cannot use the database at {text}{}",
                    if ignored.is_empty() { "" } else { &note }
                ),
            }
        })?;
        if !ignored.is_empty() {
            tracing::warn!("these connection settings are not honoured: {ignored}");
        }
        self.pools.settle(options, self.target.login_limit).await;
        Ok(())
    }

    /// The keys of the secrets that it stores.
    pub(crate) fn keyring(&self) -> Result<Arc<Keyring>> {
        let own = self.data_dir.as_deref().map(local::secret_key).transpose()?.flatten();
        Ok(Keyring::load(own.as_deref(), variable_or_file)?.into())
    }

    /// Makes a pool that connects when it is used, and again after a restart or a failover.
    pub(crate) fn pool(&mut self, purpose: Purpose) -> PgPool {
        self.pools.add(purpose)
    }

    /// Keeps the pools made so far on the node that takes writes, and finds out why when they stall. This
    /// takes one more connection. It also notes when one of the `crowded` pools has none to spare.
    pub(crate) fn keep_watch(&mut self, probe: Probe, crowded: Vec<PgPool>) {
        let sentinel = Sentinel::new(self.target.clone(), self.pools.clone(), probe, crowded);
        self.sentinel = Some(AbortOnDropHandle::new(tokio::spawn(
            Board::current().round(sentinel.run()).in_current_span(),
        )));
    }

    pub(crate) async fn close(self) {
        drop(self.sentinel);
        self.pools.close().await;
        if let Some(local) = self.local {
            local.stop().await;
        }
    }
}

/// Another database, whose URL is read as the outbox's is. Each connection goes to the node that then takes writes.
pub(super) fn elsewhere(url: &str) -> Result<Elsewhere> {
    let target = Arc::new(Target::parse(url)?);
    Ok(Elsewhere(Arc::new(move || {
        let target = target.clone();
        Box::pin(async move {
            locate::find(&target).await.map(|found| found.connection).map_err(|fault| fault.text)
        })
    })))
}

/// Refuses a URL that no visit could read.
pub(super) fn check_url(url: &str) -> Result<()> {
    Target::parse(url).map(drop)
}

async fn usable_node(target: &Target) -> Result<PgConnectOptions, Fault> {
    let Found { connection, options, node, is_read_only } = locate::find(target).await?;
    let major = connection.server_version_num().map_or(local::OLDEST_MAJOR, |number| number / 10_000);
    connection.close().await.ok();
    let (stall, why) = if major < local::OLDEST_MAJOR {
        (Stall::Refusing, format!("it is PostgreSQL {major}, and Sendoff needs 15 or later"))
    } else if is_read_only && target.must_take_writes {
        (
            Stall::ReadOnly,
            "it is read-only, and target_session_attrs asks for a node that takes writes".to_owned(),
        )
    } else {
        return Ok(options);
    };
    Err(Fault { stall, text: format!("{}: {why}", node.address()) })
}
