//! The one PostgreSQL of a benchmark, and a fresh database on it for each run.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::sys::signal::Signal;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::process::Command;

use crate::process::Process;
use crate::support::ports::free_port;
use crate::support::postgresql;

/// All else is as `initdb` leaves it. No checkpoint falls inside a run, which would hit one system only.
pub const SETTINGS: [&str; 5] =
    ["fsync=on", "shared_buffers=1GB", "max_wal_size=16GB", "checkpoint_timeout=1h", "max_connections=400"];

pub struct Postgres {
    running: Option<(Process, &'static str)>,
    dir: PathBuf,
    pub port: u16,
    pub password: String,
    templates: HashSet<String>,
}

pub struct Database {
    pub url: String,
}

impl Postgres {
    pub async fn create(dir: PathBuf) -> Result<Self> {
        fs::DirBuilder::new().mode(0o700).create(&dir)?;
        postgresql::hand_over(&dir)?;
        let password = format!("{:x}", rand::random::<u128>());
        fs::write(dir.join("password"), &password)?;
        let mut postgres =
            Self { running: None, dir, port: free_port(), password, templates: HashSet::new() };
        let flags = format!("-D data --pwfile=password {}", postgresql::INITDB_FLAGS);
        Process::spawn(postgres.command("initdb").args(flags.split(' ')))?.finish().await?;
        postgres.set_wal_level("replica").await?;
        Ok(postgres)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::from(postgresql::command(postgresql::binaries().join(program)));
        command.current_dir(&self.dir);
        command
    }

    /// Restarts it, unless it already runs at this level.
    pub async fn set_wal_level(&mut self, level: &'static str) -> Result<()> {
        if self.running.as_ref().is_some_and(|(_, current)| *current == level) {
            return Ok(());
        }
        if self.running.is_some() {
            self.drop_slots().await?;
        }
        if let Some((mut process, _)) = self.running.take() {
            process.signal(Signal::SIGINT)?;
            process.finish().await?;
        }
        let mut command = self.command("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        command.args(SETTINGS.map(|setting| format!("--{setting}"))).arg(format!("--wal_level={level}"));
        command.args((level == "minimal").then_some("--max_wal_senders=0"));
        let mut process = Process::spawn(&mut command)?;
        // Its children leave the process group, so it has to stop them itself.
        process.last_signal = Signal::SIGQUIT;
        let answers = async || Ok(self.database("postgres").connect().await.is_ok());
        process.until(Duration::from_millis(50), Duration::from_secs(60), answers).await?;
        self.running = Some((process, level));
        Ok(())
    }

    pub fn cpu_secs(&self) -> Result<f64> {
        self.running.as_ref().context("PostgreSQL is not running")?.0.cpu_secs()
    }

    pub fn database(&self, name: &str) -> Database {
        Database { url: format!("postgres://postgres:{}@127.0.0.1:{}/{name}", self.password, self.port) }
    }

    /// Replaces the database of the run before with an empty one.
    pub async fn fresh(&self) -> Result<Database> {
        self.replace("run", "template0").await
    }

    /// Replaces the database of the run before with a copy of `template`, which `fill` makes on first use.
    pub async fn copy(
        &mut self,
        template: &str,
        fill: impl AsyncFnOnce(&Database) -> Result<()>,
    ) -> Result<Database> {
        if !self.templates.contains(template) {
            let database = self.replace(template, "template0").await?;
            fill(&database).await?;
            database.execute("VACUUM ANALYZE").await?;
            self.templates.insert(template.to_owned());
        }
        self.replace("run", template).await
    }

    async fn replace(&self, name: &str, template: &str) -> Result<Database> {
        let admin = self.database("postgres");
        self.drop_slots().await?;
        admin.execute(&format!(r#"DROP DATABASE IF EXISTS "{name}" WITH (FORCE)"#)).await?;
        admin
            .execute(&format!(r#"CREATE DATABASE "{name}" TEMPLATE "{template}" STRATEGY FILE_COPY"#))
            .await?;
        admin.execute("CHECKPOINT").await?;
        Ok(self.database(name))
    }

    async fn drop_slots(&self) -> Result<()> {
        let drop = "SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots;
                    SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots";
        self.database("postgres").execute(drop).await
    }
}

impl Database {
    pub async fn connect(&self) -> Result<PgConnection> {
        Ok(PgConnection::connect(&self.url).await?)
    }

    pub async fn execute(&self, sql: &str) -> Result<()> {
        let mut connection = self.connect().await?;
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await?;
        Ok(connection.close().await?)
    }

    /// Runs a query that gives one bigint.
    pub async fn count(&self, sql: &'static str) -> Result<i64> {
        Ok(sqlx::query_scalar(sql).fetch_one(&mut self.connect().await?).await?)
    }

    /// Does now the upkeep that a bulk load would otherwise cause in the middle of the run.
    pub async fn settle(&self) -> Result<()> {
        self.execute("VACUUM ANALYZE").await?;
        self.execute("CHECKPOINT").await
    }
}
