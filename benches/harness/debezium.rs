//! Debezium's outbox event router, on a standalone Kafka Connect worker.

use std::fs;

use anyhow::Result;
use tempfile::TempDir;
use tokio::process::Command;

use crate::backlog::Backlog;
use crate::bench::{Bench, ROOT, installed};
use crate::kafka::Kafka;
use crate::postgres::Database;
use crate::process::Process;
use crate::support::ports::free_port;

/// The function lets Sendoff's producers write this table.
const SCHEMA: &str = "CREATE TABLE outbox (
        id uuid PRIMARY KEY, aggregatetype text NOT NULL, aggregateid text NOT NULL, type text NOT NULL, payload json
    );
    CREATE PUBLICATION debezium FOR TABLE outbox;
    CREATE SCHEMA outbox;
    CREATE FUNCTION outbox.enqueue(type text, key text, payload text) RETURNS void LANGUAGE plpgsql
    AS $$ BEGIN INSERT INTO outbox VALUES (gen_random_uuid(), 'bench', key, type, payload::json); END $$";

/// The shortest waits, in place of those that suit a backlog.
const LIVE: [&str; 2] = ["producer.linger.ms=0", "poll.interval.ms=1"];

pub struct Debezium {
    pub process: Process,
    _folder: TempDir,
}

/// A fresh database with an outbox table and a replication slot.
pub async fn database(bench: &mut Bench) -> Result<Database> {
    bench.postgres.set_wal_level("logical").await?;
    let database = bench.postgres.fresh().await?;
    database.execute(SCHEMA).await?;
    database.execute("SELECT pg_create_logical_replication_slot('debezium', 'pgoutput')").await?;
    Ok(database)
}

/// Debezium reads the write-ahead log, so each run has to write its backlog anew.
pub async fn load(database: &Database, backlog: Backlog) -> Result<()> {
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
    database.settle().await
}

impl Debezium {
    /// `is_live` tunes it for events as they come.
    pub fn start(bench: &Bench, kafka: &Kafka, is_live: bool) -> Result<Self> {
        let [linger, wait] = if is_live { LIVE } else { [""; 2] };
        Self::start_with(bench, kafka, linger, wait)
    }

    /// With more lines of settings for the worker and for the connector.
    pub fn start_with(bench: &Bench, kafka: &Kafka, worker: &str, connector: &str) -> Result<Self> {
        let (brokers, port, password) = (&kafka.brokers, bench.postgres.port, &bench.postgres.password);
        let worker = format!(
            "bootstrap.servers={brokers}\nlisteners=http://127.0.0.1:{}\noffset.storage.file.filename=offsets\n{worker}",
            free_port()
        );
        let connector = format!(
            "database.hostname=127.0.0.1\ndatabase.port={port}\ndatabase.dbname=run\n\
             database.user=postgres\ndatabase.password={password}\n{connector}"
        );
        let folder = bench.scratch()?;
        let mut java = Command::new("java");
        java.args([
            "-Xms2g",
            "-Xmx2g",
            "-XX:+UseParallelGC",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        ]);
        java.arg("-cp").arg(installed("debezium/*")).arg("org.apache.kafka.connect.cli.ConnectStandalone");
        for (name, more) in [("worker.properties", worker), ("connector.properties", connector)] {
            let settings = fs::read_to_string(format!("{ROOT}/benches/debezium/{name}"))?;
            fs::write(folder.path().join(name), settings + &more)?;
            java.arg(name);
        }
        Ok(Self { process: Process::spawn(java.current_dir(&folder))?, _folder: folder })
    }
}
