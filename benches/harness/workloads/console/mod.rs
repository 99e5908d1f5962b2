//! How quickly the console answers on a small and on a large database, and what its viewers cost.

mod history;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use serde_json::Value;

use crate::bench::{Bench, System};
use crate::report::{Goal, Report, grouped, percentile};
use crate::server::{self, Sendoff, Server};
use history::History;

/// How often an open page asks again.
const POLL_INTERVAL: Duration = Duration::from_millis(400);
const OVERVIEW: &str = "/console/overview";
const VIEWERS: [(u32, &str); 2] =
    [(1, "PostgreSQL with 1 viewer, % of a core"), (50, "PostgreSQL with 50 viewers, % of a core")];

/// Names and paths. Each request has another `{id}`, `{key}` and `{event}`.
const REQUESTS: [(&str, &str); 12] = [
    ("Overview", OVERVIEW),
    ("List of all", "/api/v1/deliveries"),
    ("List of PENDING", "/api/v1/deliveries?status=PENDING"),
    ("List of SUCCESS", "/api/v1/deliveries?status=SUCCESS"),
    ("List of FAILED", "/api/v1/deliveries?status=FAILED"),
    ("List by destination and type", "/api/v1/deliveries?destination=bench&type=bench.event"),
    ("List by a type of one in a hundred", "/api/v1/deliveries?type=bench.rare"),
    ("List from a deep cursor", "/api/v1/deliveries?cursor={id}"),
    ("Failures by cause", "/api/v1/failures"),
    ("Lookup by id", "/api/v1/deliveries/{id}"),
    ("Lookup by key", "/api/v1/deliveries?key={key}"),
    ("Lookup by event", "/api/v1/deliveries?event_id={event}"),
];

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let histories = [100_000, 10_000_000].map(|finished| History::new(bench.scaled(finished)));
    let [small, large] =
        histories.map(|history| format!("{} and {}", grouped(history.finished), grouped(history.pending)));
    let title =
        format!("The console with {small} (small) or {large} (large) finished and pending deliveries");
    let mut report = Report::new(title, &["Measure", "Small", "Large"]);
    if bench.chosen(&[System::Sendoff]).is_empty() {
        return Ok(report);
    }
    // The destination is paused, so nothing has to answer here.
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    let sendoff = Sendoff::new(
        bench,
        &server::webhook("bench", "bench.*", &format!("http://{}/", listener.local_addr()?)),
    )?;
    let mut sizes = Vec::new();
    for history in histories {
        sizes.push(measure(bench, &sendoff, history).await?);
    }
    let timed = REQUESTS.map(|(name, _)| format!("{name}, p95 ms"));
    let names = timed.iter().map(String::as_str).chain(VIEWERS.map(|(_, name)| name));
    for ((small, large), name) in sizes[0].iter().zip(&sizes[1]).zip(names.cycle()) {
        report.add(name, &[*small, *large]);
    }

    let slowest = timed.iter().filter_map(|name| report.median(name, 1)).reduce(f64::max);
    report.goal("The highest p95 when large, ms", slowest, Goal::AtMost(18.0));
    report.goal("One viewer when large, % of a core", report.median(VIEWERS[0].1, 1), Goal::Under(5.0));
    let crowd = report.ratio(VIEWERS[1].1, VIEWERS[0].1, 1);
    report.goal("Cost of 50 viewers against one, when large", crowd, Goal::AtMost(1.5));
    Ok(report)
}

/// Gives each run's figures in the order of the report's rows. The runs only read, so they share a database.
async fn measure(bench: &mut Bench, sendoff: &Sendoff, history: History) -> Result<Vec<f64>> {
    bench.postgres.set_wal_level("minimal").await?;
    let database = bench.postgres.fresh().await?;
    sendoff.migrate(&database).await?;
    history.fill(&database).await?;
    bench.postgres.set_wal_level("replica").await?;

    let server = sendoff.serve(&database).await?;
    let stats: Value = serde_json::from_slice(&server.get("/api/v1/stats", "identity").await?)?;
    ensure!(
        stats["success"] == history.finished && stats["pending"] == history.pending,
        "Wrong counts: {stats}"
    );
    let mut figures = Vec::new();
    for _ in 0..bench.options.runs {
        for (_, path) in REQUESTS {
            figures.push(p95_ms(&server, path, history, bench.scaled(25).max(3)).await?);
        }
        for (viewers, _) in VIEWERS {
            let (started, before) = (Instant::now(), bench.postgres.cpu_secs()?);
            let view = |viewer| watch(&server, POLL_INTERVAL * viewer / viewers, bench.window());
            try_join_all((0..viewers).map(view)).await?;
            figures.push((bench.postgres.cpu_secs()? - before) * 100.0 / started.elapsed().as_secs_f64());
        }
    }
    Ok(figures)
}

async fn p95_ms(server: &Server, path: &str, history: History, samples: i64) -> Result<f64> {
    let mut times = Vec::new();
    // The first request is not counted, since it may have to open a connection.
    for _ in 0..=samples {
        if path == OVERVIEW {
            // A tight loop would time little but the server's shared counts.
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        let path = history.aim(path);
        let started = Instant::now();
        let answer = server.get(&path, "identity").await?;
        times.push(started.elapsed().as_secs_f64() * 1000.0);
        let answer: Value = serde_json::from_slice(&answer)?;
        let is_empty = answer["items"].as_array().is_some_and(Vec::is_empty);
        ensure!(!is_empty && answer["page"]["Err"].is_null(), "{path} gave {answer}");
    }
    Ok(percentile(&times[1..], 0.95))
}

/// Polls as an open overview page does.
async fn watch(server: &Server, delay: Duration, duration: Duration) -> Result<()> {
    let started = tokio::time::Instant::now();
    let mut ticks = tokio::time::interval_at(started + delay, POLL_INTERVAL);
    ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
    while ticks.tick().await < started + duration {
        server.get(OVERVIEW, "gzip").await?;
    }
    Ok(())
}
