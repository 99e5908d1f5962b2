//! A PostgreSQL to crash, with durability on.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use anyhow::{Result, ensure};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::support::broker::Folder;
use super::support::ports::steady_port;
use super::support::{eventually, postgresql};

const CREATE: &str = r#"
    echo "$PASSWORD" > "$DIR/password"
    "$BIN/initdb" -D "$DIR/data" --pwfile="$DIR/password" $INITDB_FLAGS
"#;

/// Runs until standard input closes, which it does however the run ends. SIGQUIT makes every process exit on
/// the spot, with no checkpoint, so the next start has to recover from the write-ahead log.
const SERVE: &str = r#"
    "$BIN/postgres" -D "$DIR/data" -h 127.0.0.1 -p "$PORT" -k '' -N 300 -c shared_buffers=256MB \
        -c max_prepared_transactions=1 &
    read -r _
    kill -QUIT $!
    wait
"#;

/// Where the database is.
#[derive(Clone)]
pub struct Address {
    pub port: u16,
    password: String,
}

impl Address {
    pub fn url(&self) -> String {
        self.url_through(self.port)
    }

    pub fn url_through(&self, port: u16) -> String {
        format!("postgres://postgres:{}@127.0.0.1:{port}/postgres?sslmode=disable", self.password)
    }

    /// The relays log in as a role of their own, so that a fault can pick their sessions.
    pub fn relay_url_through(&self, port: u16) -> String {
        self.url_through(port).replacen("//postgres:", "//relay:", 1)
    }

    pub async fn connect(&self) -> sqlx::Result<PgConnection> {
        PgConnection::connect(&self.url()).await
    }
}

pub struct Database {
    pub address: Address,
    shell: Option<Child>,
    log: PathBuf,
    folder: Folder,
}

impl Database {
    pub async fn create(log: &Path) -> Result<Self> {
        let address = Address { port: steady_port(), password: format!("{:x}", rand::random::<u128>()) };
        let mut database = Self { address, shell: None, log: log.to_owned(), folder: Folder::new() };
        postgresql::hand_over(&database.folder.path)?;
        File::create(log)?;
        ensure!(database.command(CREATE).status()?.success(), "initdb failed: see {}", log.display());
        database.start().await;
        let role = format!("CREATE ROLE relay LOGIN SUPERUSER PASSWORD '{}'", database.address.password);
        database.execute(&role).await?;
        Ok(database)
    }

    fn command(&self, script: &str) -> Command {
        let log = File::options().append(true).open(&self.log).unwrap();
        let mut shell = postgresql::shell(script);
        shell.env("DIR", &self.folder.path).env("PASSWORD", &self.address.password);
        shell.env("PORT", self.address.port.to_string()).process_group(0);
        shell.stdout(log.try_clone().unwrap()).stderr(log);
        shell
    }

    pub async fn start(&mut self) {
        self.shell = Some(self.command(SERVE).spawn().unwrap());
        eventually("PostgreSQL is up", async || self.address.connect().await.is_ok()).await;
    }

    pub async fn execute(&self, sql: &str) -> sqlx::Result<()> {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.address.connect().await?).await.map(drop)
    }

    pub fn crash(&mut self) {
        if let Some(mut shell) = self.shell.take() {
            // Waiting closes standard input first.
            shell.wait().unwrap();
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.crash();
    }
}
