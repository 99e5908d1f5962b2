//! What the server costs while it drains to a webhook, and while it has nothing to do.

use anyhow::Result;

use super::MEMORY_GOAL;
use super::drain::spread;
use crate::backlog::Backlog;
use crate::bench::{Bench, System};
use crate::driver::DESTINATION;
use crate::hook::Hook;
use crate::report::{Goal, Report, grouped};
use crate::server::{self, Sendoff, Server, await_drain};

const MEBIBYTE: usize = 1 << 20;
pub(super) const IDLE: &str = "Server idle, % of a core";
const WASM: &str = "Wasm as served, KB";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let large = |count| Backlog { payload_bytes: MEBIBYTE, ..spread(bench, count) };
    let backlogs = [spread(bench, 20_000), large(200), large(800)];
    let names = backlogs.map(|backlog| {
        let (count, bytes) = (grouped(backlog.count), grouped(backlog.payload_bytes as i64));
        format!("Peak MB, {count} events of {bytes} bytes to a webhook")
    });
    let mut report = Report::new("Footprint", &["Measure", "Result"]);
    for _ in bench.turns(&[System::Sendoff]) {
        for (name, backlog) in names.iter().zip(backlogs) {
            report.add(name, &[peak_megabytes(bench, backlog).await?]);
        }

        let database = bench.postgres.fresh().await?;
        let sendoff = Sendoff::new(bench, "apps = ['mileage', 'hr']")?;
        sendoff.migrate(&database).await?;
        let server = sendoff.serve(&database).await?;
        measure_idling(bench, &server, &mut report).await?;

        let wasm = server.get("/assets/sendoff_bg.wasm", "gzip, deflate, br, zstd").await?;
        report.add(WASM, &[wasm.len() as f64 / 1000.0]);
    }
    report.goal("Peak MB while draining", report.median(&names[0], 0), MEMORY_GOAL);
    let growth = report.ratio(&names[2], &names[1], 0);
    report.goal("Memory with four times as many 1 MiB events", growth, Goal::AtMost(1.25));
    report.goal(IDLE, report.median(IDLE, 0), Goal::Under(2.0));
    report.goal(WASM, report.median(WASM, 0), Goal::Under(600.0));
    Ok(report)
}

/// Adds the processor time that a server with nothing to do takes, and makes PostgreSQL take.
pub(super) async fn measure_idling(bench: &Bench, server: &Server, report: &mut Report) -> Result<()> {
    tokio::time::sleep(bench.window() / 5).await;
    let (ours, theirs) = (server.process.cpu_secs()?, bench.postgres.cpu_secs()?);
    tokio::time::sleep(bench.window()).await;
    let percent = |secs: f64| secs * 100.0 / bench.window().as_secs_f64();
    report.add(IDLE, &[percent(server.process.cpu_secs()? - ours)]);
    report.add("PostgreSQL meanwhile, % of a core", &[percent(bench.postgres.cpu_secs()? - theirs)]);
    Ok(())
}

async fn peak_megabytes(bench: &mut Bench, backlog: Backlog) -> Result<f64> {
    let hook = Hook::start().await?;
    let webhook = server::webhook(DESTINATION, backlog.event_type, &hook.url);
    let sendoff = Sendoff::new(bench, &format!("payload_limit = {MEBIBYTE}\n{webhook}"))?;
    let database = sendoff.loaded(bench, "webhook", &backlog).await?;
    let mut server = sendoff.serve(&database).await?;
    await_drain(&mut server.process, &database, backlog.count).await?;
    hook.check(backlog)?;
    server.process.peak_megabytes()
}
