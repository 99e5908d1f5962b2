use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, ValueEnum, value_parser};

use super::event::Destination;

/// Runs producers, three relays and every destination through a seeded schedule of faults, and compares what
/// arrived with what was committed.
#[derive(Parser)]
#[command(name = "./dev chaos", bin_name = "./dev chaos")]
pub struct Settings {
    /// Chooses the faults and the transactions [default: a random one]
    #[arg(long, default_value_t = rand::random::<u32>().into(), hide_default_value = true)]
    pub seed: u64,
    /// Commit at least this many events
    #[arg(long, default_value_t = 1_000_000, value_parser = value_parser!(u64).range(1..=20_000_000))]
    pub events: u64,
    /// How many faults to cause
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u32).range(..=10_000))]
    pub faults: u32,
    /// The relays' lease in seconds. Timeouts, faults and the gaps between faults all scale with it
    #[arg(long = "lease", value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=30))]
    lease_secs: u64,
    /// Where events go
    #[arg(long, value_delimiter = ',', default_value = "kafka,rabbitmq,webhook,mileage,changing,captured")]
    pub destinations: Vec<Destination>,
    /// Keep finished deliveries, and check that each event counts as one SUCCESS. Leave `changing` out with this
    #[arg(long)]
    pub no_purge: bool,
    /// Break a guarantee on purpose, to see the run fail
    #[arg(long)]
    pub sabotage: Option<Sabotage>,
    /// The sendoff binary
    #[arg(long, env = "SENDOFF_BIN", default_value = "target/release/sendoff")]
    pub binary: PathBuf,
    /// The folder for the logs of the relays and PostgreSQL
    #[arg(long, default_value = "target/chaos")]
    pub logs: PathBuf,
}

impl Settings {
    pub fn lease(&self) -> Duration {
        Duration::from_secs(self.lease_secs)
    }

    pub fn has(&self, destination: Destination) -> bool {
        self.destinations.contains(&destination)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Sabotage {
    Fencing,
    KeyOrder,
    Routing,
    Atomicity,
    Capture,
}

impl Sabotage {
    /// What it does to the run's database. The binary is left as it is.
    pub fn sql(self) -> &'static str {
        match self {
            Self::Fencing => include_str!("sabotage/fencing.sql"),
            Self::KeyOrder => include_str!("sabotage/key_order.sql"),
            Self::Routing => include_str!("sabotage/routing.sql"),
            Self::Atomicity => include_str!("sabotage/atomicity.sql"),
            Self::Capture => "SELECT outbox.stop_capture('chaos.captured')",
        }
    }
}
