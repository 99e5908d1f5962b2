use std::fs::{self, DirBuilder, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use super::account::{Account, Folder};
use super::credentials::{Credentials, USER};
use super::{binaries, private_file};

/// PostgreSQL records this option in `postmaster.opts`, which tells our runs from one started by hand.
pub(super) const OUR_MARK: &str = "--cluster_name=sendoff";
const LEFTOVERS_LIMIT: Duration = Duration::from_secs(60);

/// PostgreSQL's files in a data directory, and the programs and account that go with them.
pub(super) struct Cluster {
    dir: PathBuf,
    data: PathBuf,
    account: Account,
    binaries: PathBuf,
}

impl Cluster {
    pub(super) async fn find(dir: &Path) -> Result<Self> {
        let data = dir.join("postgres");
        let account = Account::choose(&data)?;
        let major = match fs::read_to_string(data.join("PG_VERSION")) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                ensure!(!data.exists(), "{} is in the way, and is not a database", data.display());
                None
            }
            text => Some(text?.trim().parse().context("postgres/PG_VERSION is damaged")?),
        };
        Ok(Self { dir: dir.to_owned(), data, account, binaries: binaries::find(major, account).await? })
    }

    pub(super) fn exists(&self) -> bool {
        self.data.exists()
    }

    pub(super) fn command(&self, program: &str) -> Command {
        self.account.command(&self.binaries.join(program))
    }

    pub(super) fn log_path(&self) -> PathBuf {
        self.dir.join("postgres.log")
    }

    /// Runs initdb in a draft folder and then moves its result, so that the cluster is whole or absent.
    pub(super) async fn create(&self, credentials: &Credentials) -> Result<()> {
        tracing::info!(dir = %self.dir.display(), "creating a database");
        let draft = self.dir.join("postgres.new");
        if draft.exists() {
            wait_for_lock(&Folder::open(&draft, self.account)?).await?;
            fs::remove_dir_all(&draft)?;
        }
        DirBuilder::new().mode(0o700).create(&draft)?;
        private_file()
            .write(true)
            .open(draft.join("password"))?
            .write_all(credentials.password.as_bytes())?;
        self.account.take_over(&draft).await?;

        let folder = Folder::open(&draft, self.account)?;
        wait_for_lock(&folder).await?;
        let mut initdb = self.command("initdb");
        // The password crosses only loopback, and SCRAM would cost a debug build 0.1 s for each connection.
        initdb.args(["--username", USER, "--auth=password", "--encoding=UTF8", "--locale=C"]);
        initdb.arg("--pwfile").arg(folder.path_for_children().join("password"));
        initdb.arg("--pgdata").arg(folder.path_for_children().join("data"));
        let output = initdb.output().await.context("cannot run initdb")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

        fs::rename(draft.join("data"), &self.data)?;
        fs::remove_dir_all(&draft)?;
        Ok(File::open(&self.dir)?.sync_all()?)
    }

    /// Ends whatever an earlier run left behind, and locks the cluster for the next postmaster.
    pub(super) async fn claim(&self) -> Result<Folder> {
        self.account.take_over(&self.data).await?;
        let folder = Folder::open(&self.data, self.account)?;
        if !folder.try_lock()? {
            // This fails when only backends are left, and those end by themselves.
            let mut stop = self.command("pg_ctl");
            stop.args(["stop", "--mode=fast", "--no-wait", "--pgdata"]).arg(folder.path_for_children());
            stop.output().await.context("cannot run pg_ctl")?;
            wait_for_lock(&folder).await?;
        }
        // The lock proves that our last postmaster is dead. PostgreSQL would go by its process id, which
        // may live on as a zombie or belong to something else by now.
        if fs::read_to_string(self.data.join("postmaster.opts"))
            .is_ok_and(|options| options.contains(OUR_MARK))
        {
            fs::remove_file(self.data.join("postmaster.pid")).ok();
        }
        Ok(folder)
    }
}

async fn wait_for_lock(folder: &Folder) -> Result<()> {
    let deadline = Instant::now() + LEFTOVERS_LIMIT;
    while !folder.try_lock()? {
        ensure!(Instant::now() < deadline, "a PostgreSQL process of an earlier run will not stop");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}
