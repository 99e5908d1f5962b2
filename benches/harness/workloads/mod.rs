mod backfill;
mod capture;
mod compare;
mod console;
mod databases;
mod drain;
mod fleet;
mod footprint;
mod kafka;
mod mileage;
mod reconcile;
mod signup;
mod soak;
mod statement;
mod stream;
mod upgrade;
mod wal;

use anyhow::Result;
use clap::ValueEnum;

use crate::bench::Bench;
use crate::report::{Goal, Report};

/// For the server's resident megabytes while it drains.
const MEMORY_GOAL: Goal = Goal::Under(55.0);

const OWN_CPU: &str = "Own CPU, µs/event";
const POSTGRES_CPU: &str = "PostgreSQL's CPU, µs/event";

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Workload {
    /// 200,000 events into an empty handler, against the job queues
    Drain,
    /// 1,000,000 events into Kafka, against Debezium
    Kafka,
    /// 200,000 events into mileage credits, against bare SQL
    Mileage,
    /// From enqueue to handler at 600 events a second
    Latency,
    /// From enqueue to Kafka at 600 events a second, against Debezium
    KafkaLatency,
    /// The signup transaction, against one with a plain outbox table
    Signup,
    /// The write-ahead log of an event's whole life, against a plain insert
    Wal,
    /// 1,000 webhook destinations, 10 of them busy and 50 hanging
    Fleet,
    /// One server for 20 databases
    Databases,
    /// Ten minutes of producers, a relay and a short retention
    Soak,
    /// A drain under an old snapshot
    Snapshot,
    /// A drain of 2,000,000 events, against one of 200,000
    Backlog,
    /// 1,000,000 past events for a new destination, against their first drain
    Backfill,
    /// The console at 10,000,000 deliveries, and with 50 viewers
    Console,
    /// Memory, idle processor time and the size of the wasm
    Footprint,
    /// Drains of clustered keys, and of one hot key
    Keys,
    /// The rate with producers running
    Sustained,
    /// A reconciliation of 1,000,000 members
    Reconcile,
    /// A check in SQL over two databases of 5,000,000 rows
    Compare,
    /// 200,000 events into a `sql` destination, against a Rust handler
    Sql,
    /// An insert into a captured table, against one into a plain table
    CaptureCost,
    /// 500,000 captured rows into Kafka, against Debezium
    Capture,
    /// Migrating 11,000,000 deliveries from the first storage format, beside a producer
    Upgrade,
}

impl Workload {
    pub async fn run(self, bench: &mut Bench) -> Result<Report> {
        bench.postgres.set_wal_level("replica").await?;
        match self {
            Self::Drain => drain::against_peers(bench).await,
            Self::Kafka => kafka::drain(bench).await,
            Self::KafkaLatency => kafka::latency(bench).await,
            Self::Wal => wal::run(bench).await,
            Self::Fleet => fleet::run(bench).await,
            Self::Databases => databases::run(bench).await,
            Self::Soak => soak::run(bench).await,
            Self::Mileage => mileage::run(bench).await,
            Self::Latency => stream::latency(bench).await,
            Self::Signup => signup::run(bench).await,
            Self::Snapshot => drain::under_snapshot(bench).await,
            Self::Backlog => drain::deep_backlog(bench).await,
            Self::Backfill => backfill::run(bench).await,
            Self::Console => console::run(bench).await,
            Self::Footprint => footprint::run(bench).await,
            Self::Reconcile => reconcile::run(bench).await,
            Self::Compare => compare::run(bench).await,
            Self::Sql => statement::run(bench).await,
            Self::CaptureCost => capture::cost(bench).await,
            Self::Capture => capture::drain(bench).await,
            Self::Upgrade => upgrade::run(bench).await,
            Self::Keys => drain::key_patterns(bench).await,
            Self::Sustained => stream::sustained(bench).await,
        }
    }
}
