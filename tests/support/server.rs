use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::{Connection, PgConnection};
use tempfile::{NamedTempFile, TempDir};

use super::{Api, Database, TOKEN, eventually};

/// For `SENDOFF_SECRET_KEY`.
pub const SECRET_KEY: &str = "AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=";
const PATIENCE: Duration = Duration::from_secs(120);

/// Runs the real binary, in an empty folder of its own.
pub struct Sendoff {
    binary: PathBuf,
    dir: TempDir,
    environment: Vec<(String, String)>,
    launcher: Option<String>,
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
        let binary = env!("CARGO_BIN_EXE_sendoff").into();
        Self { binary, dir: tempfile::tempdir().unwrap(), environment: Vec::new(), launcher: None }
    }

    pub fn on(database: &Database) -> Self {
        Self::new().env("DATABASE_URL", &database.url)
    }

    /// Runs another build than the one that came with the tests.
    pub fn binary(self, binary: PathBuf) -> Self {
        Self { binary, ..self }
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

    /// Gives every later command this as its standard input.
    pub fn stdin(self, text: &str) -> Self {
        std::fs::write(self.path("stdin"), text).unwrap();
        self
    }

    /// Has this Bash script run every later command, which it gets as its arguments.
    pub fn through(self, script: &str) -> Self {
        Self { launcher: Some(script.to_owned()), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let binary = self.binary.to_str().unwrap();
        let mut command = Command::new(if self.launcher.is_some() { "bash" } else { binary });
        if let Some(script) = &self.launcher {
            command.args(["-c", script, "bash", binary]);
        }
        command
            .args(arguments)
            .current_dir(&self.dir)
            .stdin(File::open(self.path("stdin")).map_or(Stdio::null(), Stdio::from));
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
        let server = self.start(&[&["serve"], flags].concat()).await;
        if !flags.contains(&"--demo") {
            let mut connection = PgConnection::connect(&self.database_url(flags)).await.unwrap();
            let insert = sqlx::query(
                "INSERT INTO outbox.token (name, role, sees_data, digest, created_by)
                 VALUES ('tests', 'admin', true, sha256($1), 'tests') ON CONFLICT DO NOTHING",
            );
            insert.bind(TOKEN.as_bytes()).execute(&mut connection).await.unwrap();
            connection.close().await.unwrap();
        }
        server
    }

    fn database_url(&self, flags: &[&str]) -> String {
        let flag = |name| flags.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1]);
        let recorded = |dir| std::fs::read_to_string(self.path(dir).join("url")).unwrap().trim().to_owned();
        let variable = self.environment.iter().rfind(|(name, _)| name == "DATABASE_URL");
        let url = flag("--database-url").map(str::to_owned).or(flag("--data-dir").map(recorded));
        url.or(variable.map(|(_, url)| url.clone())).expect("a database is named")
    }

    /// Starts any command that takes `--listen`.
    pub async fn start(&self, arguments: &[&str]) -> Server {
        let [stdout, log] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        let mut command = self.command(&[arguments, &["--listen", "127.0.0.1:0"]].concat());
        let process = command.stdout(stdout.reopen().unwrap()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut server = Server { api: Api::new(""), process, stdout, log };
        eventually("it is ready", async || {
            assert!(server.process.try_wait().unwrap().is_none(), "it did not start");
            server.printed("http://").is_some()
        })
        .await;
        server.api.url = server.printed("http://").unwrap();
        server
    }
}

/// A running server, which is killed when this is dropped.
pub struct Server {
    pub api: Api,
    process: Child,
    stdout: NamedTempFile,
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

    /// The first whole word of standard output that holds `part`.
    fn printed(&self, part: &str) -> Option<String> {
        let text = std::fs::read_to_string(&self.stdout).unwrap();
        text.rsplit_once('\n')?.0.split_whitespace().find(|word| word.contains(part)).map(str::to_owned)
    }

    /// The link that creates the first admin.
    pub async fn setup_link(&self) -> String {
        eventually("the link is printed", async || self.printed("/setup?").is_some()).await;
        self.printed("/setup?").unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id().cast_signed()), signal).unwrap();
    }

    /// The most that has been resident at one time.
    pub fn peak_memory_bytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let kilobytes = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
        kilobytes.unwrap().parse::<u64>().unwrap() * 1024
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub async fn logs(&self, text: &str) {
        eventually(&format!("it logs {text:?}"), async || self.log().contains(text)).await;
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
