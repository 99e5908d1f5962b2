//! The `sendoff` binary, with default settings.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tokio::process::Command;

use crate::backlog::{Backlog, EVENT_TYPE};
use crate::bench::{Bench, patience};
use crate::driver::DESTINATION;
use crate::postgres::Database;
use crate::process::Process;

/// The binary and a configuration file.
pub struct Sendoff {
    program: PathBuf,
    folder: TempDir,
}

pub struct Server {
    pub process: Process,
    url: String,
    token: String,
    client: reqwest::Client,
}

/// The configuration of the one destination, given its `kind` and the settings of that.
pub fn destination(settings: &str) -> String {
    format!("[[destinations]]\nname = '{DESTINATION}'\ntypes = ['{EVENT_TYPE}']\n{settings}")
}

pub fn webhook(name: &str, event_type: &str, url: &str) -> String {
    format!("[[destinations]]\nname = '{name}'\ntypes = ['{event_type}']\nkind = 'webhook'\nurl = '{url}'\n")
}

impl Sendoff {
    pub fn new(bench: &Bench, config: &str) -> Result<Self> {
        let program = &bench.options.server;
        let program =
            program.canonicalize().with_context(|| format!("No server at {}", program.display()))?;
        let folder = bench.scratch()?;
        std::fs::write(folder.path().join("sendoff.toml"), config)?;
        Ok(Self { program, folder })
    }

    pub fn spawn(&self, database: &Database, arguments: &str) -> Result<Process> {
        let mut command = Command::new(&self.program);
        command.args(arguments.split(' ')).current_dir(&self.folder);
        Process::spawn(command.env("DATABASE_URL", &database.url).env_remove("RUST_LOG"))
    }

    pub async fn migrate(&self, database: &Database) -> Result<()> {
        self.spawn(database, "migrate --config sendoff.toml")?.finish().await
    }

    /// A fresh database in which `backlog` waits. `name` tells this configuration's templates from others'.
    pub async fn loaded(&self, bench: &mut Bench, name: &str, backlog: &Backlog) -> Result<Database> {
        let fill = async |database: &Database| {
            self.migrate(database).await?;
            backlog.load(database).await
        };
        bench.postgres.copy(&backlog.template(name), fill).await
    }

    pub async fn serve(&self, database: &Database) -> Result<Server> {
        let token = self.spawn(database, "tokens create bench --role operator")?.line("").await?;
        let mut process = self.spawn(database, "serve --config sendoff.toml --listen 127.0.0.1:0")?;
        let url = process.line("Sendoff is ready at ").await?;
        Ok(Server { process, url, token, client: reqwest::Client::builder().no_proxy().build()? })
    }
}

impl Server {
    pub async fn get(&self, path: &str, encodings: &str) -> Result<Vec<u8>> {
        let request = self.client.get(format!("{}{path}", self.url)).bearer_auth(&self.token);
        let response = request.header("accept-encoding", encodings).send().await?;
        ensure!(response.status().is_success(), "{path} gave {}.", response.status());
        Ok(response.bytes().await?.into())
    }
}

/// Waits until `count` deliveries are SUCCESS. Gives their rate from now on, so call it as soon as the relay is ready.
pub async fn await_drain(relay: &mut Process, database: &Database, count: i64) -> Result<f64> {
    let (began_at, mut last) = (Instant::now(), Instant::now());
    let mut connection = database.connect().await?;
    let is_drained = async || {
        last = Instant::now();
        let succeeded = sqlx::query_scalar::<_, i64>("SELECT sum(succeeded)::bigint FROM outbox.lane");
        Ok(succeeded.fetch_one(&mut connection).await? >= count)
    };
    relay.until(Duration::from_millis(20), patience(count), is_drained).await?;
    Ok(count as f64 / (last - began_at).as_secs_f64())
}
