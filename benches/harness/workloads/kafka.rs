use std::fs;
use std::time::Duration;

use anyhow::Result;
use tokio::process::Command;

use super::drain::spread;
use super::{MEMORY_GOAL, OWN_CPU, POSTGRES_CPU};
use crate::arrivals;
use crate::backlog::Backlog;
use crate::bench::{Bench, ROOT, System, installed, patience};
use crate::kafka::{Kafka, Topic};
use crate::process::Process;
use crate::queue::{Queue, now_micros};
use crate::report::{Goal, Report, grouped};
use crate::server::{self, Sendoff, await_drain};
use crate::support::ports::free_port;

/// What a run used, its start-up included.
struct Usage {
    peak_megabytes: f64,
    own_secs: f64,
    postgres_secs: f64,
}

impl Usage {
    /// `postgres_before` is PostgreSQL's processor time when `process` began.
    fn of(process: &Process, bench: &Bench, postgres_before: f64) -> Result<Self> {
        Ok(Self {
            peak_megabytes: process.peak_megabytes()?,
            own_secs: process.cpu_secs()?,
            postgres_secs: bench.postgres.cpu_secs()? - postgres_before,
        })
    }
}

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let backlog = spread(bench, 1_000_000);
    let title = format!("Drain {} events into Kafka with `acks=all`", grouped(backlog.count));
    let mut report = Report::new(title, &["System", "Events/s", "Peak MB", OWN_CPU, POSTGRES_CPU]);
    let mut kafka = Kafka::start(bench).await?;
    for system in bench.turns(&[System::Sendoff, System::Debezium]) {
        let topic = kafka.fresh_topic().await?;
        let (settled_at, usage) = match system {
            System::Debezium => (None, debezium(bench, &kafka, &topic, backlog).await?),
            _ => sendoff(bench, &kafka, backlog).await.map(|(at, usage)| (Some(at), usage))?,
        };
        let mut stored_at = arrivals::check(&topic.read()?, backlog.count, Some(backlog.keys))?;
        stored_at.sort_unstable();
        // The first tenth counts as start-up, which gives Java the time to compile.
        let timed = &stored_at[stored_at.len() / 10..];
        let micros = settled_at.unwrap_or(timed[timed.len() - 1]) - timed[0];
        let [own, postgres] = [usage.own_secs, usage.postgres_secs].map(|secs| backlog.micros_each(secs));
        report.add(
            system.label(),
            &[timed.len() as f64 * 1e6 / micros as f64, usage.peak_megabytes, own, postgres],
        );
    }
    let (ours, theirs) = (System::Sendoff.label(), System::Debezium.label());
    report.goal("Rate against Debezium", report.ratio(ours, theirs, 0), Goal::AtLeast(1.2));
    report.goal("The server's peak MB", report.median(ours, 1), MEMORY_GOAL);
    Ok(report)
}

/// Gives the time at which every delivery was SUCCESS.
async fn sendoff(bench: &mut Bench, kafka: &Kafka, backlog: Backlog) -> Result<(i64, Usage)> {
    bench.postgres.set_wal_level("replica").await?;
    let database = Queue::new(System::Sendoff, backlog).loaded(bench).await?;
    let before = bench.postgres.cpu_secs()?;
    let config = server::destination(&format!("kind = 'kafka'\nbrokers = '{}'", kafka.brokers));
    let sendoff = Sendoff::new(bench, &config)?;
    let mut server = sendoff.serve(&database).await?;
    await_drain(&mut server.process, &database, backlog.count).await?;
    Ok((now_micros(), Usage::of(&server.process, bench, before)?))
}

/// Debezium reads the write-ahead log, so each run has to write its backlog anew.
async fn debezium(bench: &mut Bench, kafka: &Kafka, topic: &Topic, backlog: Backlog) -> Result<Usage> {
    bench.postgres.set_wal_level("logical").await?;
    let database = bench.postgres.fresh().await?;
    let schema = "CREATE TABLE outbox (
                      id uuid PRIMARY KEY, aggregatetype text NOT NULL, aggregateid text NOT NULL,
                      type text NOT NULL, payload json
                  );
                  CREATE PUBLICATION debezium FOR TABLE outbox";
    database.execute(schema).await?;
    database.execute("SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')").await?;
    // Transactions of 1,000 are few, and small enough for PostgreSQL to decode them in memory.
    let (key, payload, last) = (backlog.key_sql(), backlog.payload_sql(), backlog.count - 1);
    let load = format!(
        "DO $$ BEGIN
             FOR start IN 0..{last} BY 1000 LOOP
                 INSERT INTO outbox
                 SELECT lpad(to_hex(n), 32, '0')::uuid, 'bench', {key}, 'event', ({payload})::json
                 FROM generate_series(start, least(start + 999, {last})) AS n;
                 COMMIT;
             END LOOP;
         END $$"
    );
    database.execute(&load).await?;
    database.settle().await?;

    let (brokers, port, password) = (&kafka.brokers, bench.postgres.port, &bench.postgres.password);
    let worker = format!(
        "bootstrap.servers={brokers}\nlisteners=http://127.0.0.1:{}\noffset.storage.file.filename=offsets",
        free_port()
    );
    let connector = format!(
        "database.hostname=127.0.0.1\ndatabase.port={port}\ndatabase.dbname=run\n\
         database.user=postgres\ndatabase.password={password}"
    );
    let folder = bench.scratch()?;
    let mut java = Command::new("java");
    java.args([
        "-Xms2g",
        "-Xmx2g",
        "-XX:+UseParallelGC",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-cp",
    ]);
    java.arg(installed("debezium/*")).arg("org.apache.kafka.connect.cli.ConnectStandalone");
    for (name, more) in [("worker.properties", worker), ("connector.properties", connector)] {
        let settings = fs::read_to_string(format!("{ROOT}/benches/debezium/{name}"))?;
        fs::write(folder.path().join(name), settings + &more)?;
        java.arg(name);
    }
    let before = bench.postgres.cpu_secs()?;
    let mut connect = Process::spawn(java.current_dir(&folder))?;
    let has_all = async || Ok(topic.count()? >= backlog.count);
    connect.until(Duration::from_millis(500), patience(backlog.count + 60_000), has_all).await?;
    Usage::of(&connect, bench, before)
}
