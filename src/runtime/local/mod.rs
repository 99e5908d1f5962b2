//! A PostgreSQL of Sendoff's own, for `--data-dir`.
//!
//! The data directory holds `postgres/` (the cluster), `postgres.log`, `lock`, the credentials in `url` and
//! `pgpass`, and the `secret-key` of stored secrets.

mod account;
mod binaries;
mod cluster;
mod credentials;
mod postmaster;

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use self::cluster::Cluster;
use self::credentials::Credentials;
pub(super) use self::credentials::{recorded_url, secret_key};
use self::postmaster::Postmaster;

pub(super) const OLDEST_MAJOR: u32 = 15;
const RESTART_PAUSE: Duration = Duration::from_secs(1);

pub(super) enum Opened {
    Started(LocalDatabase),
    /// Another process has the data directory.
    InUse,
}

/// A running PostgreSQL, which is started again whenever it ends.
pub(super) struct LocalDatabase {
    dir: PathBuf,
    credentials: Credentials,
    stop: oneshot::Sender<()>,
    supervisor: JoinHandle<()>,
    _lock: File,
}

/// Starts the PostgreSQL in `dir`, creating it the first time.
pub(super) async fn open(dir: &Path) -> Result<Opened> {
    let started = async {
        ensure!(!dir.is_file(), "it is a file, and --data-dir takes a folder");
        DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
        let dir = dir.canonicalize()?;
        let lock = private_file().write(true).open(dir.join("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(Opened::InUse),
            locked => locked?,
        }

        credentials::make_secret_key(&dir)?;
        let cluster = Cluster::find(&dir).await?;
        if !cluster.exists() {
            let credentials = Credentials::random()?;
            credentials.save(&dir)?;
            cluster.create(&credentials).await?;
        }
        // An earlier run's PostgreSQL has to go before its port can be judged free.
        let folder = cluster.claim().await?;
        let credentials = Credentials::load(&dir)?.on_a_free_port()?;
        credentials.save(&dir)?;
        let postmaster = Postmaster::start(&cluster, folder, &credentials).await?;

        let (stop, stopped) = oneshot::channel();
        let supervisor = tokio::spawn(supervise(postmaster, cluster, credentials.clone(), stopped));
        anyhow::Ok(Opened::Started(LocalDatabase { dir, credentials, stop, supervisor, _lock: lock }))
    };
    started.await.with_context(|| format!("Cannot run PostgreSQL in {}", dir.display()))
}

impl LocalDatabase {
    pub(super) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn url(&self) -> String {
        self.credentials.url()
    }

    pub(super) fn psql_command(&self) -> String {
        self.credentials.psql_command(&self.dir)
    }

    pub(super) async fn stop(self) {
        drop(self.stop);
        self.supervisor.await.ok();
    }
}

async fn supervise(
    mut postmaster: Postmaster,
    cluster: Cluster,
    credentials: Credentials,
    mut stopped: oneshot::Receiver<()>,
) {
    loop {
        tokio::select! {
            _ = &mut stopped => return postmaster.stop().await,
            _ = postmaster.ended() => tracing::warn!("the local PostgreSQL ended; starting it again"),
        }
        postmaster = tokio::select! {
            _ = &mut stopped => return,
            restarted = restart(&cluster, &credentials) => restarted,
        };
    }
}

async fn restart(cluster: &Cluster, credentials: &Credentials) -> Postmaster {
    loop {
        tokio::time::sleep(RESTART_PAUSE).await;
        match async { Postmaster::start(cluster, cluster.claim().await?, credentials).await }.await {
            Ok(postmaster) => return postmaster,
            Err(error) => tracing::error!(error = format!("{error:#}"), "cannot start the local PostgreSQL"),
        }
    }
}

/// Options that create a file which only its owner can read.
fn private_file() -> std::fs::OpenOptions {
    let mut options = File::options();
    options.create(true).mode(0o600);
    options
}
