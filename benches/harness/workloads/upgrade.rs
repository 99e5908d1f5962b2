//! `sendoff migrate` on a large database of the first format, while a producer commits. It is killed ever later, until
//! one run gets to its end.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sendoff::outbox;
use sqlx::PgPool;
use tokio_util::sync::CancellationToken;

use crate::bench::{Bench, ROOT, System};
use crate::bulk;
use crate::postgres::Database;
use crate::report::{Goal, Report, grouped};
use crate::server::Sendoff;

const PRODUCER_PAUSE: Duration = Duration::from_millis(5);

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let (finished, open, ours) = (bench.scaled(10_000_000), bench.scaled(1_000_000), System::Sendoff.label());
    let title =
        format!("Migrate {} finished and {} open deliveries, in one run", grouped(finished), grouped(open));
    let mut report = Report::new(title, &["System", "Seconds", "Times killed", "Slowest enqueue, ms"]);
    if bench.chosen(&[System::Sendoff]).is_empty() {
        return Ok(report);
    }
    bench.postgres.set_wal_level("minimal").await?;
    let database = bench.postgres.fresh().await?;
    fill(&database, finished, open).await?;
    bench.postgres.set_wal_level("replica").await?;

    let (sendoff, done, began_at) =
        (Sendoff::new(bench, "apps = ['mileage', 'hr']")?, CancellationToken::new(), Instant::now());
    let migrate = async {
        let (_ends_producer, mut kills) = (done.drop_guard_ref(), 0);
        loop {
            let life = Duration::from_millis(50).mul_f64(1.3_f64.powi(kills));
            match tokio::time::timeout(life, sendoff.migrate(&database)).await {
                Ok(outcome) => return outcome.map(|()| kills),
                Err(_) => kills += 1,
            }
        }
    };
    let (kills, (produced, slowest)) = tokio::try_join!(migrate, produce(&database, &done))?;
    report.add(ours, &[began_at.elapsed().as_secs_f64(), kills.into(), slowest.as_secs_f64() * 1000.0]);

    let stats = outbox::overview(&PgPool::connect(&database.url).await?).await?.stats;
    ensure!(
        (stats.success, stats.pending) == (finished, open + produced),
        "After {produced} more events: {stats:?}"
    );
    report.goal("Slowest enqueue, ms", report.median(ours, 2), Goal::AtMost(3000.0));
    Ok(report)
}

/// Gives how many events it committed, and how long the slowest took.
async fn produce(database: &Database, done: &CancellationToken) -> Result<(i64, Duration)> {
    let (mut connection, mut count, mut slowest) = (database.connect().await?, 0, Duration::ZERO);
    while !done.is_cancelled() {
        let began_at = Instant::now();
        sqlx::query("SELECT outbox.enqueue('order.placed', 'key-1', '{}')").execute(&mut connection).await?;
        (count, slowest) = (count + 1, slowest.max(began_at.elapsed()));
        tokio::time::sleep(PRODUCER_PAUSE).await;
    }
    Ok((count, slowest))
}

/// The recorded database of format 1, with its deliveries replaced by many to its destination 3, `orders`.
async fn fill(database: &Database, finished: i64, open: i64) -> Result<()> {
    database.execute(&std::fs::read_to_string(format!("{ROOT}/tests/releases/1/database.sql"))?).await?;
    let total = finished + open;
    let rows = |first, last| {
        format!(
            "lpad(to_hex(n), 32, '0')::uuid, now(), 'order.placed', 'key-' || n % 100000
             FROM (SELECT generate_series({first}, {last}) AS n) AS numbers"
        )
    };
    let (columns, lane) = ("event_id, created_at, type, key", "hashtext('key-' || n % 100000) & 15");
    let events = format!("(payload, id, created_at, type, key) SELECT '{{}}', {}", rows(1, total));
    let done = format!(
        "(id, destination_id, lane, retry_count, finished_at, {columns}) SELECT n, 3, {lane}, 0, now(), {}",
        rows(1, finished)
    );
    let ready = format!(
        "(id, pos, destination_id, lane, payload_bytes, state, waiting_since, {columns})
         SELECT n, n, 3, {lane}, 2, 'ready', now(), {}",
        rows(finished + 1, total)
    );
    tokio::try_join!(
        bulk::insert(database, "outbox.event", &events),
        bulk::insert(database, "outbox.finished_delivery", &done),
        bulk::insert(database, "outbox.open_delivery", &ready),
    )?;
    let counts = format!(
        "UPDATE outbox.lane SET succeeded = CASE WHEN destination_id = 3 AND lane = 0 THEN {finished} ELSE 0 END;
         SELECT setval('outbox.position', {total})"
    );
    database.execute(&counts).await?;
    database.settle().await
}
