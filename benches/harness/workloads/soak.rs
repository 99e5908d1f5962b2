//! Producers, a relay and a short retention, together for ten minutes.

use std::time::Duration;

use anyhow::Result;

use super::stream::{live, waits_ms};
use crate::bench::{Bench, System};
use crate::postgres::Database;
use crate::report::{Goal, Report, grouped, percentile};

const RATE: i64 = 1500;
const PARTS: usize = 5;

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let (part_secs, retention) = (bench.scaled(120), bench.scaled(30));
    let title = format!("{} events/s with a retention of {retention} s, in one run", grouped(RATE));
    let mut report = Report::new(title, &["Seconds", "Events/s", "p50 ms", "p99 ms", "Database, MB"]);
    if bench.chosen(&[System::Sendoff]).is_empty() {
        return Ok(report);
    }
    let size = (part_secs * RATE) as usize;
    let queue = live(System::Sendoff, (size * PARTS) as i64, RATE);
    let database = queue.empty(bench).await?;
    database.execute(&format!("UPDATE outbox.setting SET retention_secs = {retention}")).await?;
    let ((sent_at, delivered), megabytes) =
        tokio::try_join!(queue.stream(&database), weigh(&database, Duration::from_secs(part_secs as u64)))?;

    let names = Vec::from_iter(
        (0..PARTS as i64).map(|part| format!("{}–{}", part * part_secs, (part + 1) * part_secs)),
    );
    for (part, (sent_at, arrived_at)) in
        sent_at.chunks(size).zip(delivered.arrived_at.chunks(size)).enumerate()
    {
        let (waits, micros) = (waits_ms(sent_at, arrived_at), arrived_at[size - 1] - arrived_at[0]);
        let [p50, p99] = [0.5, 0.99].map(|share| percentile(&waits, share));
        report.add(&names[part], &[size as f64 * 1e6 / micros as f64, p50, p99, megabytes[part]]);
    }
    // The first part fills the retention, and ends before autovacuum has found its pace.
    let [rate, p50, _, disk] = [0, 1, 2, 3].map(|figure| report.ratio(&names[PARTS - 1], &names[1], figure));
    report.goal("The last part's rate against the second's", rate, Goal::AtLeast(0.95));
    report.goal("The same for p50", p50, Goal::AtMost(1.25));
    report.goal("The same for the database's size", disk, Goal::AtMost(1.25));
    Ok(report)
}

/// The database's size at the end of each part.
async fn weigh(database: &Database, part: Duration) -> Result<Vec<f64>> {
    let mut megabytes = Vec::new();
    for _ in 0..PARTS {
        tokio::time::sleep(part).await;
        megabytes.push(database.count("SELECT pg_database_size(current_database())").await? as f64 / 1e6);
    }
    Ok(megabytes)
}
