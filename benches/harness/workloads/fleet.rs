//! A thousand webhook destinations, of which a few are busy and some hang.

use std::time::{Duration, Instant};

use anyhow::Result;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use super::drain::spread;
use crate::arrivals::Keys;
use crate::backlog::Backlog;
use crate::bench::{Bench, System, patience};
use crate::hook::Hook;
use crate::postgres::Database;
use crate::report::{Goal, Report, grouped};
use crate::server::{self, Sendoff};

const BUSY: i64 = 10;
const HANGING: i64 = 50;
const ALONE: &str = "The 10 busy ones alone";
const AMONG: &str = "1,000, of which 50 hang";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    // The receiver holds a socket for every send that hangs.
    let (_, most) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most, most)?;
    // A key's events all have one type, and so one destination.
    let backlog = Backlog { keys: Keys::spread(BUSY * bench.scaled(1000)), ..spread(bench, 200_000) };
    let title = format!("{} events to 10 busy webhooks, alone and among others", grouped(backlog.count));
    let columns = ["Destinations", "Events/s", "Connections", "Idle, transactions/s", "Peak MB"];
    let mut report = Report::new(title, &columns);
    for _ in bench.turns(&[System::Sendoff]) {
        for (name, destinations) in [(ALONE, BUSY), (AMONG, 1000)] {
            report.add(name, &measure(bench, backlog, destinations).await?);
        }
    }
    report.goal(
        "The busy ones' rate against theirs alone",
        report.ratio(AMONG, ALONE, 0),
        Goal::AtLeast(0.8),
    );
    for (figure, most) in [(1, 30.0), (2, 60.0), (3, 150.0)] {
        report.goal(columns[figure + 1], report.median(AMONG, figure), Goal::AtMost(most));
    }
    Ok(report)
}

async fn measure(bench: &Bench, backlog: Backlog, destinations: i64) -> Result<[f64; 4]> {
    let hook = Hook::start().await?;
    let hanging = BUSY..destinations.min(BUSY + HANGING);
    let webhook = |n| {
        let path = if hanging.contains(&n) { "hang" } else { "" };
        server::webhook(&format!("hook-{n}"), &format!("type-{n}"), &format!("{}{path}", hook.url))
    };
    let sendoff = Sendoff::new(bench, &String::from_iter((0..destinations).map(webhook)))?;
    let database = bench.postgres.fresh().await?;
    sendoff.migrate(&database).await?;
    let mut server = sendoff.serve(&database).await?;
    let is_up =
        async || Ok(database.count("SELECT count(*) FROM outbox.lane WHERE worker_id IS NULL").await? == 0);
    server.process.until(Duration::from_millis(500), patience(0), is_up).await?;
    let idle = idle_transactions(&database, bench.window()).await?;

    let (first, last) = (hanging.start, hanging.end - 1);
    let hang = format!(
        "SELECT outbox.enqueue('type-' || n, 'key-' || key, '{{}}')
         FROM generate_series({first}, {last}) AS n, generate_series(1, 100) AS key"
    );
    database.execute(&hang).await?;
    backlog.load_as(&database, &format!("'type-' || n % {BUSY}")).await?;

    let (began_at, mut connection, mut connections) = (Instant::now(), database.connect().await?, 0);
    let has_all = async || {
        let others = "SELECT numbackends - 1 FROM pg_stat_database WHERE datname = current_database()";
        connections = sqlx::query_scalar::<_, i32>(others).fetch_one(&mut connection).await?.max(connections);
        Ok(hook.count() >= backlog.count)
    };
    server.process.until(Duration::from_millis(50), patience(backlog.count), has_all).await?;
    let rate = backlog.count as f64 / began_at.elapsed().as_secs_f64();
    hook.check(backlog)?;
    Ok([rate, connections.into(), idle, server.process.peak_megabytes()?])
}

/// A backend may report its count 10 s late, so those of the start-up are waited for first.
async fn idle_transactions(database: &Database, window: Duration) -> Result<f64> {
    let count = "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = current_database()";
    tokio::time::sleep(window * 3 / 2).await;
    let before = database.count(count).await?;
    tokio::time::sleep(window * 2).await;
    Ok((database.count(count).await? - before) as f64 / (window * 2).as_secs_f64())
}
