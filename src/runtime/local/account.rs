use std::fs::{File, TryLockError};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::unistd::{Uid, User};
use tokio::process::Command;

/// Whom PostgreSQL runs as.
#[derive(Clone, Copy)]
pub(super) enum Account {
    Own,
    /// PostgreSQL refuses to run as root.
    Unprivileged {
        uid: u32,
        gid: u32,
    },
}

impl Account {
    /// Under root: the owner of `cluster` if it has another, else `postgres`, else `nobody`.
    pub(super) fn choose(cluster: &Path) -> Result<Self> {
        if !Uid::effective().is_root() {
            return Ok(Self::Own);
        }
        if let Some(owned) = cluster.metadata().ok().filter(|metadata| metadata.uid() != 0) {
            return Ok(Self::Unprivileged { uid: owned.uid(), gid: owned.gid() });
        }
        let user = ["postgres", "nobody"].into_iter().find_map(|name| User::from_name(name).ok()?);
        let user =
            user.context("it refuses to run as root, and there is no user named postgres or nobody")?;
        Ok(Self::Unprivileged { uid: user.uid.as_raw(), gid: user.gid.as_raw() })
    }

    /// Gives the account a folder that root made, or copied from elsewhere.
    pub(super) async fn take_over(self, folder: &Path) -> Result<()> {
        if let Self::Unprivileged { uid, gid } = self
            && folder.metadata()?.uid() != uid
        {
            let chown =
                Command::new("chown").arg("-R").arg(format!("{uid}:{gid}")).arg(folder).output().await?;
            ensure!(chown.status.success(), "{}", String::from_utf8_lossy(&chown.stderr));
        }
        Ok(())
    }

    /// The program gets none of our secrets, and no Ctrl-C before the relay has finished.
    pub(super) fn command(self, program: &Path) -> Command {
        let mut command = Command::new(program);
        let kept =
            ["PATH", "LD_LIBRARY_PATH"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command
            .env_clear()
            .envs(kept)
            .env("LC_ALL", "C")
            .current_dir("/")
            .stdin(Stdio::null())
            .process_group(0);
        if let Self::Unprivileged { uid, gid } = self {
            command.uid(uid).gid(gid);
        }
        command
    }
}

/// A folder held open by a descriptor that child processes inherit, which does two jobs.
///
/// A lock on it lasts until the last of those processes has gone, however it ends. And on Linux they can
/// reach the folder through it, even under a parent such as `/root` that their account cannot enter.
pub(super) struct Folder {
    handle: File,
    path_for_children: PathBuf,
}

impl Folder {
    pub(super) fn open(path: &Path, account: Account) -> Result<Self> {
        let handle = File::open(path)?;
        fcntl(&handle, FcntlArg::F_SETFD(FdFlag::empty()))?;
        let through_handle = PathBuf::from(format!("/proc/self/fd/{}", handle.as_raw_fd()));
        let path_for_children = match account {
            Account::Unprivileged { .. } if through_handle.exists() => through_handle,
            _ => path.to_owned(),
        };
        Ok(Self { handle, path_for_children })
    }

    pub(super) fn path_for_children(&self) -> &Path {
        &self.path_for_children
    }

    /// Returns false while a process of an earlier run is alive.
    pub(super) fn try_lock(&self) -> Result<bool> {
        match self.handle.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}
