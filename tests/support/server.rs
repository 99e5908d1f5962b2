use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::{NamedTempFile, TempDir};

use super::{Api, Database, eventually};

const PATIENCE: Duration = Duration::from_secs(120);

/// Runs the real binary, in an empty folder of its own.
pub struct Sendoff {
    dir: TempDir,
    environment: Vec<(String, String)>,
}

/// What a command that has ended left behind.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Sendoff {
    pub fn new() -> Self {
        Self { dir: tempfile::tempdir().unwrap(), environment: Vec::new() }
    }

    pub fn on(database: &Database) -> Self {
        Self::new().env("DATABASE_URL", &database.url)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Writes `sendoff.toml`, which every later command is given.
    pub fn config(self, toml: &str) -> Self {
        std::fs::write(self.path("sendoff.toml"), toml).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sendoff"));
        command.args(arguments).current_dir(&self.dir).stdin(Stdio::null());
        command.env_remove("DATABASE_URL").env_remove("RUST_LOG").envs(self.environment.clone());
        if self.path("sendoff.toml").exists() {
            command.args(["--config", "sendoff.toml"]);
        }
        command
    }

    pub async fn run(&self, arguments: &[&str]) -> Finished {
        let mut command = tokio::process::Command::from(self.command(arguments));
        let output = tokio::time::timeout(PATIENCE, command.kill_on_drop(true).output());
        let output = output.await.expect("the command ends").unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { status: output.status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Runs a command that must succeed, and gives its output.
    pub async fn output(&self, arguments: &[&str]) -> String {
        let finished = self.run(arguments).await;
        assert!(finished.status.success(), "{finished:?}");
        finished.stdout
    }

    /// Runs a command that must fail with one line, and gives that line.
    pub async fn complaint(&self, arguments: &[&str]) -> String {
        let finished = self.run(arguments).await;
        assert_eq!((finished.status.code(), finished.stderr.lines().count()), (Some(1), 1), "{finished:?}");
        finished.stderr.trim_end().to_owned()
    }

    /// Starts `sendoff serve` on a free port, and waits until it is ready.
    pub async fn serve(&self, flags: &[&str]) -> Server {
        self.start(&[&["serve"], flags].concat()).await
    }

    /// Starts any command that takes `--listen`.
    pub async fn start(&self, arguments: &[&str]) -> Server {
        let log = NamedTempFile::new().unwrap();
        let mut command = self.command(&[arguments, &["--listen", "127.0.0.1:0"]].concat());
        let mut process = command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut stdout = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut server = Server { api: Api::new(""), process, log };

        let line = tokio::time::timeout(PATIENCE, tokio::task::spawn_blocking(move || stdout.next())).await;
        let Ok(Ok(Some(Ok(line)))) = line else { panic!("it did not start") };
        server.api.url = line[line.find("http://").expect("an address")..].to_owned();
        server
    }
}

/// A running server, which is killed when this is dropped.
pub struct Server {
    pub api: Api,
    process: Child,
    log: NamedTempFile,
}

impl Server {
    /// Signup and mileage, on `database`.
    pub async fn mileage(database: &Database) -> Self {
        Sendoff::on(database).config("apps = ['mileage']").serve(&[]).await
    }

    pub async fn demo(database: &Database) -> Self {
        Sendoff::new().serve(&["--demo", "--database-url", &database.url]).await
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id().cast_signed()), signal).unwrap();
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub async fn ended(mut self) -> ExitStatus {
        eventually("the server ends", async || self.process.try_wait().unwrap().is_some()).await;
        self.process.wait().unwrap()
    }

    pub async fn stop(self) {
        self.signal(Signal::SIGTERM);
        assert!(self.ended().await.success());
    }
}

impl std::ops::Deref for Server {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        if std::thread::panicking() {
            eprintln!("The server's log:\n{}", self.log());
        }
    }
}
