//! Processes and folders that go away with the tests, however those end.

use std::fs::{self, File};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::eventually;

pub const BROKERS_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/brokers");

/// A shell in a process group of its own. Its standard input closes when the tests end, even by SIGKILL.
fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, "sh"]).stdin(Stdio::piped()).process_group(0);
    command
}

/// A temporary folder that is removed even when nothing drops it, as with a `static`.
pub struct Folder {
    pub path: PathBuf,
    _janitor: Child,
}

impl Folder {
    pub fn new() -> Self {
        let path = tempfile::Builder::new().prefix("sendoff-test-").tempdir().unwrap().keep();
        let mut janitor = shell(r#"read -r _; sleep 1; rm -rf "$1""#);
        janitor.arg(&path).stdout(Stdio::null()).stderr(Stdio::null());
        Self { path, _janitor: janitor.spawn().unwrap() }
    }
}

/// A program that is killed, with its children, when this is dropped or the tests end. A test that fails
/// shows the end of its output.
pub struct Tethered {
    child: Child,
    log: PathBuf,
}

impl Tethered {
    /// Runs `command`, whose first word is the program, and appends its output to `log`.
    pub fn spawn(command: &[String], log: &Path) -> Self {
        let output = File::options().create(true).append(true).open(log).unwrap();
        let mut shell = shell(r#"exec 3<&0 </dev/null; (read -r _ <&3; kill -KILL 0) & exec "$@""#);
        shell.args(command).stdout(output.try_clone().unwrap()).stderr(output);
        Self { child: shell.spawn().unwrap(), log: log.to_owned() }
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Waits until `condition` holds, and fails at once if the program ends first.
    pub async fn until(&mut self, what: &str, mut condition: impl AsyncFnMut() -> bool) {
        eventually(what, async || {
            if let Some(status) = self.child.try_wait().unwrap() {
                panic!("the program ended with {status} before {what}");
            }
            condition().await
        })
        .await;
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Waiting closes standard input first.
        self.child.wait().unwrap();
        if std::thread::panicking() {
            let output = fs::read_to_string(&self.log).unwrap_or_default();
            let last_lines = Vec::from_iter(output.lines().rev().take(40));
            last_lines.iter().rev().for_each(|line| println!("{line}"));
        }
    }
}

/// One broker of `scripts/brokers`, whose data and ports outlast a kill.
pub struct Broker {
    running: Option<Tethered>,
    command: Vec<String>,
    pub port: u16,
    pub folder: Folder,
}

impl Broker {
    pub fn new(kind: &str, port: u16, settings: &[String]) -> Self {
        let folder = Folder::new();
        let command =
            [BROKERS_SCRIPT, kind, folder.path.to_str().unwrap(), &port.to_string()].map(String::from);
        Self { running: None, command: [&command, settings].concat(), port, folder }
    }

    pub async fn start(&mut self, mut answers: impl AsyncFnMut() -> bool) {
        // Brokers that start together on a small machine starve each other.
        static STARTING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        self.kill();
        let _turn = STARTING.lock().await;
        let is_ready = async || TcpStream::connect(("127.0.0.1", self.port)).is_ok() && answers().await;
        let running = Tethered::spawn(&self.command, &self.folder.path.join("output"));
        self.running.insert(running).until("the broker is ready", is_ready).await;
    }

    pub fn kill(&mut self) {
        self.running = None;
    }
}

/// A name for a topic, an exchange or a queue that no other test uses.
pub fn unique(prefix: &str) -> String {
    format!("{prefix}-{:x}", rand::random::<u64>())
}
