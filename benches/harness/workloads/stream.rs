//! Events that are handled while producers, in another process, enqueue them.

use anyhow::Result;

use crate::arrivals::Keys;
use crate::backlog::Backlog;
use crate::bench::Bench;
use crate::bench::System::{self, Sendoff};
use crate::queue::{PEERS, Queue};
use crate::report::{Goal, Report, grouped, percentile};

pub const RATE: i64 = 600;
/// A multiple of the producers' number, so that each key has one producer and its events a known order.
const KEYS: i64 = 10_000;

pub fn live(system: System, count: i64, rate: i64) -> Queue {
    Queue { system, backlog: Backlog::new(count, Keys::spread(KEYS)), rate }
}

pub fn waits_ms(sent_at: &[i64], arrived_at: &[i64]) -> Vec<f64> {
    sent_at.iter().zip(arrived_at).map(|(sent, arrived)| (arrived - sent) as f64 / 1000.0).collect()
}

/// Reports each system's rate, and its latency after the first sixth of the events, which warms it up.
async fn measure(bench: &mut Bench, title: String, count: i64, rate: i64) -> Result<Report> {
    let mut report = Report::new(title, &["System", "Events/s", "p50 ms", "p99 ms", "CPU, % of a core"]);
    for system in bench.turns(&[&[Sendoff], &PEERS[..]].concat()) {
        let queue = live(system, count, rate);
        let database = queue.empty(bench).await?;
        let before = bench.postgres.cpu_secs()?;
        let (sent_at, delivered) = queue.stream(&database).await?;
        let cpu_secs = delivered.cpu_secs + bench.postgres.cpu_secs()? - before;
        let rate = delivered.rate_since(&sent_at);
        let waits = &waits_ms(&sent_at, &delivered.arrived_at)[count as usize / 6..];
        let [p50, p99] = [0.5, 0.99].map(|share| percentile(waits, share));
        report.add(system.label(), &[rate, p50, p99, cpu_secs / count as f64 * rate * 100.0]);
    }
    Ok(report)
}

pub async fn latency(bench: &mut Bench) -> Result<Report> {
    let title = format!("From the call to enqueue to the handler, at {RATE} events/s");
    let mut report = measure(bench, title, bench.scaled(12 * RATE), RATE).await?;
    let over_best_peer = |figure| {
        let median = |system: System| report.median(system.label(), figure);
        Some(median(Sendoff)? / PEERS.into_iter().filter_map(median).reduce(f64::min)?)
    };
    let (p50, p99) = (over_best_peer(1), over_best_peer(2));
    report.goal("p50 against the best peer's", p50, Goal::Under(1.0));
    report.goal("p99 against the best peer's", p99, Goal::Under(1.0));
    Ok(report)
}

pub async fn sustained(bench: &mut Bench) -> Result<Report> {
    let count = bench.scaled(10_000);
    let title = format!("Deliver {} events while eight producers enqueue at full speed", grouped(count));
    measure(bench, title, count, 0).await
}
