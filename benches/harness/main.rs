//! `./dev bench`: Sendoff and its peers on one PostgreSQL. docs/performance.md has the method.

mod arrivals;
mod backlog;
mod bench;
mod bulk;
mod debezium;
mod driver;
mod hook;
mod kafka;
mod machine;
mod postgres;
mod process;
mod queue;
mod report;
mod server;
mod support;
mod workloads;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::{Parser, ValueEnum};
use tokio::signal::unix::{SignalKind, signal};

use bench::{Bench, System};
use workloads::Workload;

/// Measures Sendoff and its peers, and prints the results as Markdown.
#[derive(Parser)]
#[command(bin_name = "./dev bench")]
struct Options {
    /// All of them, unless some are named
    #[arg(value_name = "WORKLOAD")]
    workloads: Vec<Workload>,
    /// How many runs each median is taken over
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Multiplies every count and duration. The goals are meant for 1
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Measures only these systems, separated by commas
    #[arg(long, value_name = "SYSTEM", value_delimiter = ',')]
    only: Vec<System>,
    /// The server, for the workloads that run one
    #[arg(long, env = "SENDOFF_BIN", default_value = "target/release/sendoff")]
    server: PathBuf,
    /// Where the databases go. It should be on a real disk
    #[arg(long, default_value = "/var/tmp")]
    dir: PathBuf,
    #[arg(long, hide = true)]
    driver: Option<String>,
    /// Cargo passes this to every benchmark.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let options = Options::parse();
    if let Some(command) = &options.driver {
        return driver::run(command).await;
    }
    ensure!((0.001..=100.0).contains(&options.scale), "--scale must lie between 0.001 and 100.");
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    // Dropping the run ends its processes and removes its folder.
    tokio::select! {
        result = run(options) => return result,
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
        _ = hangup.recv() => {}
    }
    bail!("Interrupted.")
}

async fn run(options: Options) -> Result<()> {
    let workloads = match &options.workloads[..] {
        [] => Workload::value_variants().to_vec(),
        named => named.to_vec(),
    };
    let mut bench = Bench::start(options).await?;
    println!("{}", machine::describe(&bench).await?);
    let mut failed = Vec::new();
    for workload in workloads {
        let started = Instant::now();
        match workload.run(&mut bench).await {
            Ok(report) => print!("{report}"),
            Err(error) => {
                eprintln!("{workload:?} failed: {error:#}");
                failed.push(workload);
            }
        }
        eprintln!("{workload:?} took {:.0?}", started.elapsed());
    }
    ensure!(failed.is_empty(), "These workloads failed: {failed:?}");
    Ok(())
}
