use std::fs::{self, File};
use std::io::{Read, Seek};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::waitpid;
use nix::unistd::Pid;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

/// A program that ends, with its children, when this is dropped.
pub struct Process {
    name: String,
    pid: Pid,
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
    errors: File,
    /// What a drop sends.
    pub last_signal: Signal,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let name = command.as_std().get_program().display().to_string();
        let errors = tempfile::tempfile()?;
        // In a group of its own it does not get the terminal's Ctrl-C, so things stop in the right order.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let mut child = command.spawn().with_context(|| format!("Cannot run {name}"))?;
        let pid = Pid::from_raw(child.id().context("no process id")?.cast_signed());
        let output = BufReader::new(child.stdout.take().context("no output")?).lines();
        Ok(Self { name, pid, child, output, errors, last_signal: Signal::SIGKILL })
    }

    /// Waits for a line of output that begins with `prefix`, and gives the rest of it.
    pub async fn line(&mut self, prefix: &str) -> Result<String> {
        while let Some(line) = self.output.next_line().await? {
            if let Some(rest) = line.strip_prefix(prefix) {
                return Ok(rest.to_owned());
            }
        }
        Err(self.failure("ended early"))
    }

    /// Asks every `pause` until `condition` holds, and fails if the program ends or `limit` passes first.
    pub async fn until(
        &mut self,
        pause: Duration,
        limit: Duration,
        mut condition: impl AsyncFnMut() -> Result<bool>,
    ) -> Result<()> {
        let started = Instant::now();
        while !condition().await? {
            if self.child.try_wait()?.is_some() {
                bail!(self.failure("ended early"));
            }
            ensure!(started.elapsed() < limit, self.failure(&format!("was not done after {limit:.0?}")));
            tokio::time::sleep(pause).await;
        }
        Ok(())
    }

    /// Closes its standard input, and waits for it to succeed.
    pub async fn finish(&mut self) -> Result<()> {
        let status = self.child.wait().await?;
        ensure!(status.success(), self.failure(&format!("ended with {status}")));
        Ok(())
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill(self.pid, signal)?)
    }

    /// The most memory that it has had resident, in millions of bytes.
    pub fn peak_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
        Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    /// The processor time that it and its children, live or ended, have used.
    pub fn cpu_secs(&self) -> Result<f64> {
        let pid = self.pid.to_string();
        let mut ticks = 0.0;
        for entry in fs::read_dir("/proc")? {
            let Ok(stat) = fs::read_to_string(entry?.path().join("stat")) else { continue };
            // After the name come the state and the parent, and from the twelfth field on four times.
            let Some((head, tail)) = stat.rsplit_once(") ") else { continue };
            let fields = Vec::from_iter(tail.split(' '));
            if head.split(' ').next() == Some(&pid) || fields[1] == pid {
                ticks += fields[11..15].iter().map(|field| field.parse::<f64>()).sum::<Result<f64, _>>()?;
            }
        }
        Ok(ticks / 100.0)
    }

    fn failure(&mut self, what: &str) -> anyhow::Error {
        let mut errors = String::new();
        self.errors.rewind().and_then(|()| self.errors.read_to_string(&mut errors)).ok();
        let lines = Vec::from_iter(errors.lines());
        anyhow!("{} {what}.\n{}", self.name, lines[lines.len().saturating_sub(40)..].join("\n"))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.child.id().is_some() {
            killpg(self.pid, self.last_signal).ok();
            waitpid(self.pid, None).ok();
        }
    }
}
