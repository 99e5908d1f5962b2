//! A check in SQL whose two sides differ in database, collation and time zone, and in three rows.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::bench::{Bench, System, patience};
use crate::report::{Goal, Report, grouped};
use crate::server::Sendoff;

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let (count, ours) = (bench.scaled(5_000_000).max(3), System::Sendoff.label());
    let title = format!("Compare two databases of {} rows each", grouped(count));
    let mut report = Report::new(title, &["System", "Seconds", "Peak MB"]);
    if bench.chosen(&[System::Sendoff]).is_empty() {
        return Ok(report);
    }
    let database = bench.postgres.fresh().await?;
    let other_url = database.url.replace("/run", "/other");
    let table = |collation: &str| {
        format!(
            r#"CREATE TABLE product AS SELECT ('Sku-' || md5(n::text)) COLLATE "{collation}" AS sku, n,
                   timestamptz '2026-01-01 00:00Z' + n * interval '1 second' AS priced_at
               FROM generate_series(1, {count}) AS n"#
        )
    };
    database.execute(&table("C")).await?;
    database.execute("CREATE DATABASE other").await?;
    database.execute("ALTER DATABASE other SET TimeZone = 'Asia/Seoul'").await?;
    let mut other = PgConnection::connect(&other_url).await?;
    let damage = "UPDATE product SET priced_at = now() WHERE n <= 3".to_owned();
    for statement in [table("en-x-icu"), damage, "VACUUM ANALYZE".to_owned()] {
        sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut other).await?;
    }
    other.close().await?;

    let query = "query = 'SELECT sku, priced_at FROM product'";
    let config = format!(
        "[[checks]]\nname = 'prices'\nclaim = 'Both agree'\nexpected = {{ {query} }}\nactual = {{ {query}, url = '{other_url}' }}"
    );
    let sendoff = Sendoff::new(bench, &config)?;
    sendoff.migrate(&database).await?;
    database.settle().await?;
    for _ in 0..bench.options.runs {
        database.execute("DELETE FROM outbox.reconciliation_check").await?;
        let (started, mut peak_megabytes) = (Instant::now(), 0.0);
        let mut process = sendoff.spawn(&database, "reconcile --config sendoff.toml")?;
        // A process that has ended no longer shows its memory.
        while let Ok(peak) = process.peak_megabytes() {
            ensure!(started.elapsed() < patience(count), "The check is stuck.");
            peak_megabytes = peak;
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        let has_failed = process.finish().await.is_err();
        report.add(ours, &[started.elapsed().as_secs_f64(), peak_megabytes]);
        let found = database.count("SELECT count(*) FROM outbox.difference").await?;
        ensure!(has_failed && found == 3, "It found {found} differences of 3.");
    }
    database.execute("DROP DATABASE other").await?;
    report.goal("Seconds", report.median(ours, 0), Goal::Under(60.0));
    report.goal("Peak MB", report.median(ours, 1), Goal::Under(100.0));
    Ok(report)
}
