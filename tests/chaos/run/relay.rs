//! A `sendoff serve` process, kept running as a service manager would.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use super::support::broker::Tethered;
use super::support::eventually;

/// A start that takes longer is waiting on a dead connection, and is made again.
const START_LIMIT: Duration = Duration::from_secs(30);

pub struct Relay {
    command: Vec<String>,
    pub port: u16,
    log: PathBuf,
    process: Option<Tethered>,
    /// How often it ended, once it was ready, with nobody having killed it.
    own_deaths: usize,
}

impl Relay {
    pub fn new(mut command: Vec<String>, port: u16, log: PathBuf) -> std::io::Result<Self> {
        std::fs::write(&log, "")?;
        command.extend(["--listen".to_owned(), format!("127.0.0.1:{port}")]);
        Ok(Self { command, port, log, process: None, own_deaths: 0 })
    }

    /// Starts it until it is ready. It gives up by itself while it cannot reach the database.
    pub async fn start(&mut self) {
        let client = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(1)).build().unwrap();
        let url = format!("http://127.0.0.1:{}/healthz", self.port);
        let mut spawned_at = Instant::now();
        eventually(&format!("the relay of {} is ready", self.log.display()), async || {
            if self.process.as_mut().is_none_or(Tethered::has_ended) || spawned_at.elapsed() > START_LIMIT {
                drop(self.process.take());
                (self.process, spawned_at) =
                    (Some(Tethered::spawn(&self.command, &self.log)), Instant::now());
            }
            client.get(&url).send().await.is_ok()
        })
        .await;
    }

    /// Asks it to stop, and waits until it has.
    pub async fn stop(&mut self) {
        self.signal(Signal::SIGTERM);
        eventually("the relay has stopped", async || self.process.as_mut().is_none_or(Tethered::has_ended))
            .await;
        self.process = None;
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.own_deaths = self.own_deaths();
        self.process = None;
    }

    pub fn signal(&mut self, signal: Signal) {
        if let Some(process) = &mut self.process
            && !process.has_ended()
        {
            process.signal(signal);
        }
    }

    pub fn own_deaths(&mut self) -> usize {
        self.own_deaths + usize::from(self.process.as_mut().is_some_and(Tethered::has_ended))
    }
}
