//! A PostgreSQL of one test's own, which it may reconfigure, copy or stop.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use sqlx::PgPool;

use crate::support::{postgresql, steady_port};

/// Makes a folder, and stops what runs in it once standard input closes, as it does however the tests end.
const KEEP_FOLDER: &str = r#"
    trap '' INT
    dir=$(mktemp -d)
    echo "$dir"
    read -r _
    "$BIN/pg_ctl" stop -D "$dir/data" -m immediate > /dev/null 2>&1
    rm -rf "$dir"
"#;

const INIT: &str = r#"
    echo "$PGPASSWORD" > password
    "$BIN/initdb" -D data --pwfile=password $INITDB_FLAGS
"#;

pub const START: &str =
    r#""$BIN/pg_ctl" start -D data -l log -t 120 -o "-h 127.0.0.1 -p $PORT -k '' -c fsync=off""#;

pub struct Cluster {
    pub port: u16,
    pub password: String,
    pub folder: PathBuf,
    keeper: Child,
}

impl Cluster {
    /// One that is not started yet.
    pub async fn new() -> Self {
        let cluster = Self::empty(format!("{:x}", rand::random::<u128>()));
        cluster.run(INIT).await;
        cluster
    }

    pub async fn started() -> Self {
        let cluster = Self::new().await;
        cluster.run(START).await;
        cluster
    }

    fn empty(password: String) -> Self {
        let mut keeper = postgresql::shell(KEEP_FOLDER).stdout(Stdio::piped()).spawn().unwrap();
        let folder = BufReader::new(keeper.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { port: steady_port(), password, folder: folder.into(), keeper }
    }

    /// Starts a streaming standby of this one.
    pub async fn standby(&self) -> Self {
        let standby = Self::empty(self.password.clone());
        let program = postgresql::program("pg_basebackup");
        let copy = format!("'{}' -D data -R -c fast --no-sync -h 127.0.0.1 -U postgres", program.display());
        standby.run(&format!("{copy} -p {}\n{START}", self.port)).await;
        standby
    }

    pub async fn promote(&self) {
        self.run(r#""$BIN/pg_ctl" promote -D data -t 120"#).await;
    }

    pub async fn stop(&self) {
        self.run(r#""$BIN/pg_ctl" stop -D data -m fast -t 120"#).await;
    }

    /// Changes a setting while it runs.
    pub async fn set(&self, setting: &str) {
        self.run(&format!("echo \"{setting}\" >> data/postgresql.conf\n\"$BIN/pg_ctl\" reload -D data"))
            .await;
    }

    /// Runs a script in the folder, as the user whose it is.
    pub async fn run(&self, script: &str) {
        let mut shell = postgresql::shell(&format!("set -e\ncd \"$FOLDER\"\n{script}"));
        shell
            .env("FOLDER", &self.folder)
            .env("PORT", self.port.to_string())
            .env("PGPASSWORD", &self.password);
        let output = tokio::process::Command::from(shell).output().await.unwrap();
        let log = std::fs::read_to_string(self.folder.join("log")).unwrap_or_default();
        assert!(output.status.success(), "{}\n{log}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn url(&self) -> String {
        self.url_through(&[self.port])
    }

    pub fn url_through(&self, ports: &[u16]) -> String {
        let hosts = Vec::from_iter(ports.iter().map(|port| format!("127.0.0.1:{port}")));
        format!("postgres://postgres:{}@{}/postgres", self.password, hosts.join(","))
    }

    pub fn pool(&self) -> PgPool {
        PgPool::connect_lazy(&self.url()).unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes standard input first.
        self.keeper.wait().unwrap();
    }
}
