use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use nix::unistd::{Uid, User};

/// How each cluster is made, beside its folder and its password file.
pub const INITDB_FLAGS: &str = "-U postgres --auth=password -E UTF8 --locale=C --no-sync";

/// A shell that has `$INITDB_FLAGS`, finds PostgreSQL's programs in `$BIN`, and may run them.
pub fn shell(script: &str) -> Command {
    let mut shell = command("sh");
    shell.args(["-c", script]).current_dir("/").stdin(Stdio::piped());
    shell.env("BIN", binaries()).env("INITDB_FLAGS", INITDB_FLAGS);
    shell
}

/// Runs `program` as a user whom PostgreSQL accepts.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    if let Some(user) = stand_in() {
        command.uid(user.uid.as_raw()).gid(user.gid.as_raw()).env_remove("TMPDIR");
    }
    command
}

/// Gives a folder to that user.
pub fn hand_over(folder: &Path) -> std::io::Result<()> {
    std::os::unix::fs::chown(folder, stand_in().map(|user| user.uid.as_raw()), None)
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

/// A program that is installed beside the real `initdb`. PATH may hold links to only a few of them.
pub fn program(name: &str) -> PathBuf {
    binaries().join("initdb").canonicalize().unwrap().with_file_name(name)
}
