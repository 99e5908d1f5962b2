use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::{Connection, PgConnection};
use tokio::process::{Child, Command};

use super::account::Folder;
use super::cluster::{Cluster, OUR_MARK};
use super::credentials::Credentials;
use super::private_file;

const STOP_LIMIT: Duration = Duration::from_secs(30);

/// PostgreSQL's main process.
pub(super) struct Postmaster {
    process: Child,
    /// Stops PostgreSQL when its standard input closes, as it does even if Sendoff is killed.
    watchdog: Child,
}

impl Postmaster {
    /// Returns once it takes connections, which after a crash is once it has replayed its log.
    pub(super) async fn start(cluster: &Cluster, folder: Folder, credentials: &Credentials) -> Result<Self> {
        let log = private_file().append(true).open(cluster.log_path())?;
        let mut postgres = cluster.command("postgres");
        postgres.arg("-D").arg(folder.path_for_children());
        postgres.args(["-h", "127.0.0.1", "-p", &credentials.port.to_string(), "-k", "", OUR_MARK]);
        let process = postgres.stdout(log.try_clone()?).stderr(log).spawn().context("cannot run postgres")?;
        // From here on the lock is PostgreSQL's alone.
        drop(folder);

        let pid = process.id().context("postgres ended at once")?;
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", r#"read -r _; kill -INT "$0""#, &pid.to_string()]).process_group(0);
        let watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;

        let mut postmaster = Self { process, watchdog };
        tokio::select! {
            ready = wait_until_ready(credentials) => ready.map(|()| postmaster),
            () = postmaster.ended() => bail!("{} (see postgres.log there)", last_complaint(&cluster.log_path())),
        }
    }

    pub(super) async fn ended(&mut self) {
        self.process.wait().await.ok();
        // The process id is free for reuse now, so nothing may signal it any more.
        self.watchdog.kill().await.ok();
    }

    pub(super) async fn stop(mut self) {
        if let Some(pid) = self.process.id() {
            kill(Pid::from_raw(pid.cast_signed()), Signal::SIGINT).ok();
        }
        if tokio::time::timeout(STOP_LIMIT, self.ended()).await.is_err() {
            tracing::warn!("the local PostgreSQL is still shutting down");
        }
    }
}

async fn wait_until_ready(credentials: &Credentials) -> Result<()> {
    loop {
        match PgConnection::connect(&credentials.url()).await.map_err(crate::outbox::Error::from) {
            Err(error) if error.is_unavailable() => tokio::time::sleep(Duration::from_millis(25)).await,
            connection => return Ok(connection?.close().await?),
        }
    }
}

fn last_complaint(log: &Path) -> String {
    let log = std::fs::read(log).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let mut recent = log.lines().rev().take(10);
    let complaint = recent.find_map(|line| line.split_once("FATAL:").or_else(|| line.split_once("PANIC:")));
    complaint.map_or("it ended as it started", |(_, reason)| reason.trim()).to_owned()
}
