//! One server for twenty databases.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::footprint::{IDLE, measure_idling};
use crate::bench::{Bench, System};
use crate::hook::Hook;
use crate::report::{Goal, Report, percentile};
use crate::server::{self, Sendoff, await_drain};

const COUNT: usize = 20;
const OVERVIEW: &str = "The overview of all, p95 ms";
const MEMORY: &str = "Peak MB";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let events = bench.scaled(5000);
    let mut report = Report::new(
        format!("{COUNT} databases, each with a webhook and {events} events"),
        &["Measure", "Result"],
    );
    for _ in bench.turns(&[System::Sendoff]) {
        let (first, hook) = (bench.postgres.fresh().await?, Hook::start().await?);
        let webhook = server::webhook("orders", "order.*", &hook.url);
        let (mut config, mut others) = (webhook.clone(), Vec::new());
        for name in (1..COUNT).map(|number| format!("service_{number}")) {
            first.execute(&format!("CREATE DATABASE {name}")).await?;
            let database = bench.postgres.database(&name);
            config += &format!(
                "{webhook}database = '{name}'\n[[databases]]\nname = '{name}'\nurl = '{}'\n",
                database.url
            );
            others.push((name, database));
        }
        let sendoff = Sendoff::new(bench, &config)?;
        sendoff.migrate(&first).await?;
        let mut server = sendoff.serve(&first).await?;
        for database in others.iter().map(|(_, database)| database).chain([&first]) {
            let enqueue = "SELECT outbox.enqueue('order.placed', n::text, json_build_object('n', n))";
            database.execute(&format!("{enqueue} FROM generate_series(1, {events}) AS n")).await?;
            await_drain(&mut server.process, database, events).await?;
        }

        measure_idling(bench, &server, &mut report).await?;

        let began_at = Instant::now();
        server.get("/", "identity").await?;
        report
            .add("Its first view, which opens connections, ms", &[began_at.elapsed().as_secs_f64() * 1000.0]);
        for _ in 0..3 {
            tokio::time::sleep(Duration::from_secs(1)).await;
            server.get("/", "identity").await?;
        }
        let mut millis = Vec::new();
        for _ in 0..20 {
            // Longer than viewers share a reading, so each of these reads every database.
            tokio::time::sleep(Duration::from_millis(600)).await;
            let began_at = Instant::now();
            let page = String::from_utf8(server.get("/", "identity").await?)?;
            millis.push(began_at.elapsed().as_secs_f64() * 1000.0);
            ensure!(page.contains("No delivery is waiting in any database"), "A database is not well.");
        }
        report.add(OVERVIEW, &[percentile(&millis, 0.95)]);
        report.add(MEMORY, &[server.process.peak_megabytes()?]);
        let connections = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'";
        report.add("Connections in all", &[first.count(connections).await? as f64]);
        drop(server);
        for (name, _) in others {
            first.execute(&format!("DROP DATABASE {name} WITH (FORCE)")).await?;
        }
    }
    for (measure, limit) in [(OVERVIEW, 200.0), (MEMORY, 150.0), (IDLE, 10.0)] {
        report.goal(measure, report.median(measure, 0), Goal::Under(limit));
    }
    Ok(report)
}
