//! Backlogs that drain into an empty handler.

use anyhow::Result;
use sqlx::{AssertSqlSafe, Connection};

use super::{OWN_CPU, POSTGRES_CPU};
use crate::arrivals::Keys;
use crate::backlog::Backlog;
use crate::bench::Bench;
use crate::bench::System::{self, Sendoff};
use crate::queue::{Delivered, PEERS, Queue};
use crate::report::{Goal, Report, grouped};

/// `count` events at full scale, over 10,000 keys in turn.
pub fn spread(bench: &Bench, count: i64) -> Backlog {
    Backlog::new(bench.scaled(count), Keys::spread(bench.scaled(10_000)))
}

async fn drain(bench: &mut Bench, system: System, backlog: Backlog) -> Result<Delivered> {
    let queue = Queue::new(system, backlog);
    queue.drain(&queue.loaded(bench).await?).await
}

pub async fn against_peers(bench: &mut Bench) -> Result<Report> {
    let backlog = spread(bench, 200_000);
    let (count, keys) = (grouped(backlog.count), grouped(backlog.keys.count));
    let title = format!("Drain {count} events over {keys} keys into an empty handler");
    let mut report = Report::new(title, &["System", "Events/s", OWN_CPU, POSTGRES_CPU]);
    for system in bench.turns(&[&[Sendoff], &PEERS[..]].concat()) {
        let queue = Queue::new(system, backlog);
        let database = queue.loaded(bench).await?;
        let before = bench.postgres.cpu_secs()?;
        let delivered = queue.drain(&database).await?;
        let [own, postgres] =
            [delivered.cpu_secs, bench.postgres.cpu_secs()? - before].map(|secs| backlog.micros_each(secs));
        report.add(system.label(), &[delivered.rate(), own, postgres]);
    }
    let against = |system: System| Some((system.label(), report.ratio(Sendoff.label(), system.label(), 0)?));
    if let Some((peer, ratio)) = PEERS.into_iter().filter_map(against).min_by(|a, b| a.1.total_cmp(&b.1)) {
        report.goal(&format!("Rate against the fastest peer ({peer})"), Some(ratio), Goal::AtLeast(4.0));
    }
    Ok(report)
}

pub async fn under_snapshot(bench: &mut Bench) -> Result<Report> {
    let (backlog, earlier) = (spread(bench, 200_000), Queue::new(Sendoff, spread(bench, 1_000_000)));
    let title = format!("Drain {} events under an old snapshot", grouped(backlog.count));
    let passed = grouped(earlier.backlog.count);
    let [fresh, free, held] = [
        "An empty history".to_owned(),
        format!("{passed} events passed"),
        format!("{passed} events passed under it"),
    ];
    let mut report = Report::new(title, &["Before the drain", "Events/s"]);
    for system in bench.turns(&[Sendoff]) {
        report.add(&fresh, &[drain(bench, system, backlog).await?.rate()]);
        for name in [&free, &held] {
            let database = earlier.loaded(bench).await?;
            let mut holder = database.connect().await?;
            // At READ COMMITTED, an idle transaction holds no snapshot.
            let isolation = if name == &held { "REPEATABLE READ" } else { "READ COMMITTED" };
            let begin = format!("BEGIN ISOLATION LEVEL {isolation}; SELECT 1");
            let transaction = holder.begin_with(AssertSqlSafe(begin)).await?;
            earlier.drain(&database).await?;
            backlog.load(&database).await?;
            database.settle().await?;
            report.add(name, &[Queue::new(system, backlog).drain(&database).await?.rate()]);
            // This fails if the snapshot was lost on the way.
            transaction.commit().await?;
        }
    }
    report.goal(
        "Rate against the same history and no snapshot",
        report.ratio(&held, &free, 0),
        Goal::AtLeast(0.9),
    );
    report.goal("Rate against an empty history", report.ratio(&held, &fresh, 0), Goal::AtLeast(0.9));
    Ok(report)
}

pub async fn deep_backlog(bench: &mut Bench) -> Result<Report> {
    let backlogs = [200_000, 2_000_000].map(|count| spread(bench, count));
    let mut report = Report::new("Drain a deep backlog", &["Backlog", "Events/s", "Peak MB"]);
    for system in bench.turns(&[Sendoff]) {
        for backlog in backlogs {
            let delivered = drain(bench, system, backlog).await?;
            report.add(&grouped(backlog.count), &[delivered.rate(), delivered.peak_megabytes]);
        }
    }
    let [small, deep] = backlogs.map(|backlog| grouped(backlog.count));
    report.goal("Rate against the small backlog", report.ratio(&deep, &small, 0), Goal::AtLeast(0.9));
    report.goal("Memory against the small backlog", report.ratio(&deep, &small, 1), Goal::AtMost(1.1));
    Ok(report)
}

pub async fn key_patterns(bench: &mut Bench) -> Result<Report> {
    let backlog = spread(bench, 200_000);
    let patterns = [
        ("Spread: each key in turn", backlog.keys),
        ("Clustered: 20 in a row for each key", Keys { run: 20, ..backlog.keys }),
        ("One hot key", Keys::spread(1)),
    ];
    let title = format!("Drain {} events, by pattern of keys", grouped(backlog.count));
    let mut report = Report::new(title, &["Keys", "Events/s"]);
    for system in bench.turns(&[Sendoff]) {
        for (name, keys) in patterns {
            report.add(name, &[drain(bench, system, Backlog { keys, ..backlog }).await?.rate()]);
        }
    }
    Ok(report)
}
