//! Runs a system's driver, a process of its own whose last argument is a command:
//!
//! - `load` creates the schema, and enqueues `BENCH_COUNT` events over `BENCH_KEYS` keys in bulk.
//! - `produce` enqueues that many from eight producers, one to a transaction: `BENCH_RATE` a second, or at 0
//!   as fast as it can.
//! - `drain` and `follow` handle events until standard input closes, tuned for a backlog or for events as
//!   they come. They print `ready`, and `all` once they have handled `BENCH_COUNT`.
//!
//! A driver writes each event's number, and the Unix microsecond at which it passed, to the file `BENCH_LOG`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};
use tokio::process::Command;

use crate::arrivals;
use crate::backlog::Backlog;
use crate::bench::{Bench, ROOT, System, installed, patience};
use crate::postgres::Database;
use crate::process::Process;

pub const PEERS: [System; 4] = [System::River, System::Graphile, System::GraphileOrdered, System::PgBoss];

/// One system and the events that it is to deliver.
#[derive(Clone, Copy)]
pub struct Queue {
    pub system: System,
    pub backlog: Backlog,
    pub rate: i64,
}

pub struct Driver {
    pub process: Process,
    log: TempPath,
}

/// Times are Unix microseconds.
pub struct Delivered {
    /// When the work began, if that was before the first arrival.
    began_at: i64,
    /// When each event reached the handler.
    pub arrived_at: Vec<i64>,
    /// When the database showed the last one as finished.
    pub settled_at: i64,
    pub peak_megabytes: f64,
    pub cpu_secs: f64,
}

impl Queue {
    pub fn new(system: System, backlog: Backlog) -> Self {
        Self { system, backlog, rate: 0 }
    }

    pub fn spawn(&self, database: &Database, command: &str) -> Result<Driver> {
        let (own, script) = (std::env::current_exe()?, |name| format!("{ROOT}/benches/node/{name}.ts"));
        let (program, arguments) = match self.system {
            System::River => (installed("river"), vec![]),
            System::Graphile => (installed("node"), vec![script("graphile-worker")]),
            System::GraphileOrdered => (installed("node"), vec![script("graphile-worker"), "ordered".into()]),
            System::PgBoss => (installed("node"), vec![script("pg-boss")]),
            _ => (own, vec!["--driver".into()]),
        };
        let log = NamedTempFile::new()?.into_temp_path();
        let mut driver = Command::new(program);
        driver.args(arguments).arg(command).env("DATABASE_URL", &database.url).env("BENCH_LOG", &log);
        driver.env("BENCH_COUNT", self.backlog.count.to_string()).env("BENCH_RATE", self.rate.to_string());
        driver.env("BENCH_KEYS", self.backlog.keys.count.to_string()).env("NODE_ENV", "production");
        Ok(Driver { process: Process::spawn(&mut driver)?, log })
    }

    /// A fresh database in which the backlog waits.
    pub async fn loaded(&self, bench: &mut Bench) -> Result<Database> {
        let is_peer = PEERS.contains(&self.system);
        let fill = async |database: &Database| {
            if is_peer {
                return self.spawn(database, "load")?.process.finish().await;
            }
            crate::driver::prepare(database).await?;
            self.backlog.load(database).await
        };
        let template = self.backlog.template(if is_peer { self.system.label() } else { "handler" });
        bench.postgres.copy(&template, fill).await
    }

    /// A fresh database with the schema and no event.
    pub async fn empty(&self, bench: &mut Bench) -> Result<Database> {
        Self { backlog: Backlog { count: 0, ..self.backlog }, ..*self }.loaded(bench).await
    }

    pub async fn drain(&self, database: &Database) -> Result<Delivered> {
        let (mut worker, mut began_at) = (self.spawn(database, "drain")?, i64::MAX);
        // Sendoff routes before the first event arrives, and that counts.
        if self.system == System::Sendoff {
            worker.process.line("ready").await?;
            began_at = now_micros();
        }
        Ok(Delivered { began_at, ..self.await_all(database, worker, patience(self.backlog.count)).await? })
    }

    /// Runs producers beside a worker. Also gives the time of each call to enqueue.
    pub async fn stream(&self, database: &Database) -> Result<(Vec<i64>, Delivered)> {
        let mut worker = self.spawn(database, "follow")?;
        worker.process.line("ready").await?;
        // Single enqueues are far slower than a drain: some peers manage only a few hundred a second.
        let delivering = self.await_all(database, worker, patience(self.backlog.count * 20));
        tokio::try_join!(self.produce(database), delivering)
    }

    /// Gives the time of each call to enqueue.
    pub async fn produce(&self, database: &Database) -> Result<Vec<i64>> {
        let mut producer = self.spawn(database, "produce")?;
        producer.process.finish().await?;
        arrivals::check(&producer.read_log()?, self.backlog.count, None)
    }

    /// Waits until every event is handled and recorded as finished, and checks what arrived.
    async fn await_all(&self, database: &Database, mut worker: Driver, limit: Duration) -> Result<Delivered> {
        let (count, is_peer) = (self.backlog.count, PEERS.contains(&self.system));
        let mut connection = database.connect().await?;
        let is_settled = match self.system {
            System::River => {
                "SELECT NOT EXISTS (SELECT FROM river_job WHERE state IN ('available', 'running'))"
            }
            System::PgBoss => "SELECT NOT EXISTS (SELECT FROM pgboss.job WHERE state < 'completed')",
            _ if is_peer => "SELECT NOT EXISTS (SELECT FROM graphile_worker._private_jobs)",
            // With one destination and no rollback, each position is one delivery. A purge counts in lanes below 0.
            _ => {
                "SELECT sum(succeeded) = (SELECT last_value FROM outbox.position) FROM outbox.lane WHERE lane >= 0"
            }
        };
        let mut settled_at = 0;
        let has_all = tokio::time::timeout(limit, worker.process.line("all")).await;
        if has_all.ok().transpose()?.is_some() {
            let settled = async || {
                // The answer holds for the moment at which the query begins, however long it takes.
                settled_at = now_micros();
                Ok(sqlx::query_scalar(is_settled).fetch_one(&mut connection).await?)
            };
            worker.process.until(Duration::from_millis(5), patience(0), settled).await?;
        }
        let (peak_megabytes, cpu_secs) = (worker.process.peak_megabytes()?, worker.process.cpu_secs()?);
        worker.process.finish().await?;
        let arrived_at = arrivals::check(&worker.read_log()?, count, (!is_peer).then_some(self.backlog.keys));
        Ok(Delivered {
            began_at: i64::MAX,
            arrived_at: arrived_at.with_context(|| format!("{}, given {limit:.0?}", self.system.label()))?,
            settled_at,
            peak_megabytes,
            cpu_secs,
        })
    }
}

impl Driver {
    fn read_log(&self) -> Result<Vec<(i64, i64)>> {
        let entry = |line: &str| {
            let (n, time) = line.split_once(' ')?;
            n.parse().ok().zip(time.parse().ok())
        };
        std::fs::read_to_string(&self.log)?
            .lines()
            .map(|line| entry(line).context("a bad log line"))
            .collect()
    }
}

impl Delivered {
    /// Events a second, from the start of the work.
    pub fn rate(&self) -> f64 {
        self.rate_since(&self.arrived_at)
    }

    /// Events a second, from the earliest of `times`.
    pub fn rate_since(&self, times: &[i64]) -> f64 {
        let start = times.iter().copied().fold(self.began_at, i64::min);
        self.arrived_at.len() as f64 * 1e6 / (self.settled_at - start) as f64
    }
}

pub fn now_micros() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i64
}
