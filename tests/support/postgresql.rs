use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use nix::unistd::{Uid, User};

/// A shell that finds PostgreSQL's programs in `$BIN`, and may run them.
pub fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).current_dir("/").stdin(Stdio::piped()).env("BIN", binaries());
    if let Some(user) = stand_in() {
        shell.uid(user.uid.as_raw()).gid(user.gid.as_raw()).env_remove("TMPDIR");
    }
    shell
}

/// Who runs PostgreSQL in our place if we are root, which it refuses.
pub fn stand_in() -> Option<User> {
    Uid::effective().is_root().then(|| User::from_name("nobody").unwrap().expect("a user named nobody"))
}

/// The folder of `initdb` and `postgres`: the first on PATH, or else Debian's newest.
pub fn binaries() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debian = (15..30).rev().map(|major| PathBuf::from(format!("/usr/lib/postgresql/{major}/bin")));
    let mut folders = std::env::split_paths(&path).chain(debian);
    folders.find(|folder| folder.join("initdb").exists()).expect("PostgreSQL 15 or later is installed")
}
