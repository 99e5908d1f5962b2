use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;
use tempfile::TempDir;

use crate::Options;
use crate::postgres::Postgres;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum System {
    Sendoff,
    /// The baseline of the mileage, signup and WAL workloads
    BareSql,
    River,
    Graphile,
    GraphileOrdered,
    PgBoss,
    Debezium,
}

impl System {
    pub fn label(self) -> &'static str {
        match self {
            Self::Sendoff => "Sendoff",
            Self::BareSql => "Bare SQL",
            Self::River => "River",
            Self::Graphile => "graphile-worker",
            Self::GraphileOrdered => "graphile-worker, ordered",
            Self::PgBoss => "pg-boss",
            Self::Debezium => "Debezium",
        }
    }
}

/// What all workloads share.
pub struct Bench {
    pub options: Options,
    // Fields drop in this order, so PostgreSQL stops before its folder goes.
    pub postgres: Postgres,
    folder: TempDir,
}

impl Bench {
    pub async fn start(options: Options) -> Result<Self> {
        // PostgreSQL may run as another user, who has to reach its own folder in this one.
        let folder = tempfile::Builder::new()
            .prefix("sendoff-bench-")
            .permissions(PermissionsExt::from_mode(0o711))
            .tempdir_in(&options.dir)
            .context("Cannot use --dir")?;
        let postgres = Postgres::create(folder.path().join("postgres")).await?;
        Ok(Self { options, postgres, folder })
    }

    /// An empty folder that only this user can read.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o700)).tempdir_in(&self.folder)?)
    }

    pub fn scaled(&self, count: i64) -> i64 {
        ((count as f64 * self.options.scale) as i64).max(1)
    }

    /// How long to watch a processor for. Linux counts its time in hundredths of a second.
    pub fn window(&self) -> Duration {
        Duration::from_secs(self.scaled(10).max(2) as u64)
    }

    /// Those of `systems` that `--only` leaves.
    pub fn chosen(&self, systems: &[System]) -> Vec<System> {
        let only = &self.options.only;
        systems.iter().copied().filter(|system| only.is_empty() || only.contains(system)).collect()
    }

    /// Each chosen system once for each run. They take turns, so that a slow minute falls on all of them.
    pub fn turns(&self, systems: &[System]) -> Vec<System> {
        self.chosen(systems).repeat(self.options.runs as usize)
    }
}

/// Something that `scripts/peers install` put in place.
pub fn installed(name: &str) -> PathBuf {
    [ROOT, "benches/target", name].iter().collect()
}

/// How long `count` events may take before the run counts as stuck.
pub fn patience(count: i64) -> Duration {
    Duration::from_millis(60_000 + count as u64)
}
