//! How much write-ahead log an event causes from its enqueue to its purge.

use std::time::Duration;

use anyhow::{Result, ensure};
use sendoff::outbox;
use sqlx::PgPool;

use super::signup::{PLAIN, PLAIN_TABLE};
use super::stream::{RATE, live};
use crate::bench::{Bench, System};
use crate::postgres::Database;
use crate::queue::Queue;
use crate::report::{Goal, Report, grouped};

const BACKLOG: &str = "Sendoff, as a backlog";
const PLAIN_ENQUEUE: &str = "CREATE SCHEMA outbox;
    CREATE FUNCTION outbox.enqueue(text, text, text) RETURNS void LANGUAGE sql
    AS 'INSERT INTO plain_outbox (type, key, payload) VALUES ($1, $2, $3::json)'";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let count = bench.scaled(20_000);
    let title = format!("Bytes of WAL for each of {} events, enqueued one to a transaction", grouped(count));
    let mut report = Report::new(title, &["Outbox", "In all", "Enqueue", "Delivery", "Purge"]);
    let (queue, as_they_come) = (live(System::Sendoff, count, 0), format!("Sendoff, live at {RATE}/s"));
    let mut add = |name: &str, marks: &[i64]| {
        let parts = marks.windows(2).map(|pair| (pair[1] - pair[0]) as f64 / count as f64);
        report.add(name, &Vec::from_iter([parts.clone().sum()].into_iter().chain(parts)));
    };
    for system in bench.turns(&[System::Sendoff, System::BareSql]) {
        if system == System::BareSql {
            let database = bench.postgres.fresh().await?;
            database.execute(&format!("{PLAIN_TABLE}; {PLAIN_ENQUEUE}")).await?;
            let began = written(&database).await?;
            queue.produce(&database).await?;
            add(PLAIN, &[began, written(&database).await?]);
            continue;
        }
        let database = queue.empty(bench).await?;
        let began = written(&database).await?;
        queue.produce(&database).await?;
        let enqueued = written(&database).await?;
        queue.drain(&database).await?;
        add(BACKLOG, &[began, enqueued, written(&database).await?, purge(&database).await?]);

        let database = queue.empty(bench).await?;
        let live_began = written(&database).await?;
        Queue { rate: RATE, ..queue }.stream(&database).await?;
        let live_enqueued = live_began + enqueued - began;
        add(&as_they_come, &[live_began, live_enqueued, written(&database).await?, purge(&database).await?]);
    }
    report.goal("A backlog against a plain table", report.ratio(BACKLOG, PLAIN, 0), Goal::AtMost(2.0));
    report.goal("Live against a plain table", report.ratio(&as_they_come, PLAIN, 0), Goal::AtMost(2.0));
    Ok(report)
}

async fn written(database: &Database) -> Result<i64> {
    database.count("SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint").await
}

/// Purges every delivery, and gives how much has been written by then.
async fn purge(database: &Database) -> Result<i64> {
    let pool = PgPool::connect(&database.url).await?;
    outbox::set_retention(&pool, Duration::from_secs(1)).await?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    while outbox::purge(&pool).await? > 0 {}
    pool.close().await;
    ensure!(database.count("SELECT count(*) FROM outbox.event").await? == 0, "The purge left events.");
    written(database).await
}
