//! Events into Kafka, against Debezium.

use std::time::Duration;

use anyhow::Result;

use super::drain::spread;
use super::stream::{RATE, live, waits_ms};
use super::{MEMORY_GOAL, OWN_CPU, POSTGRES_CPU};
use crate::arrivals;
use crate::backlog::{self, Backlog};
use crate::bench::{Bench, System, patience};
use crate::debezium::{self, Debezium};
use crate::kafka::{Kafka, Topic};
use crate::postgres::Database;
use crate::process::Process;
use crate::queue::Queue;
use crate::report::{Goal, Report, grouped, percentile};
use crate::server::{self, Sendoff, await_drain};

const SYSTEMS: [System; 2] = [System::Sendoff, System::Debezium];

pub async fn drain(bench: &mut Bench) -> Result<Report> {
    let backlog = spread(bench, 1_000_000);
    let title = format!("Drain {} events into Kafka with `acks=all`", grouped(backlog.count));
    let mut report = Report::new(title, &["System", "Events/s", "Peak MB", OWN_CPU, POSTGRES_CPU]);
    let mut kafka = Kafka::start(bench).await?;
    for system in bench.turns(&SYSTEMS) {
        let (topic, database) = (kafka.fresh_topic().await?, database(bench, system, backlog).await?);
        let before = bench.postgres.cpu_secs()?;
        let usage = |process: &Process| {
            let (own, postgres) = (process.cpu_secs()?, bench.postgres.cpu_secs()? - before);
            anyhow::Ok([process.peak_megabytes()?, backlog.micros_each(own), backlog.micros_each(postgres)])
        };
        let (rate, [megabytes, own, postgres]) = if system == System::Debezium {
            let mut connect = Debezium::start(bench, &kafka, false)?;
            await_stored(&mut connect.process, &topic, backlog.count).await?;
            (None, usage(&connect.process)?)
        } else {
            let sendoff = sendoff(bench, &kafka)?;
            let mut server = sendoff.serve(&database).await?;
            (Some(await_drain(&mut server.process, &database, backlog.count).await?), usage(&server.process)?)
        };
        let stored_at = arrivals::check(&topic.read(backlog::number)?, backlog.count, Some(backlog.keys))?;
        let rate = rate.unwrap_or_else(|| rate_after_warm_up(stored_at));
        report.add(system.label(), &[rate, megabytes, own, postgres]);
    }
    let [ours, theirs] = SYSTEMS.map(System::label);
    report.goal("Rate against Debezium", report.ratio(ours, theirs, 0), Goal::AtLeast(1.2));
    report.goal("The server's peak MB", report.median(ours, 1), MEMORY_GOAL);
    Ok(report)
}

pub async fn latency(bench: &mut Bench) -> Result<Report> {
    let producers = live(System::Sendoff, bench.scaled(30 * RATE), RATE);
    let Backlog { count, keys, .. } = producers.backlog;
    let title = format!("From the call to enqueue to Kafka's log, at {RATE} events/s");
    let mut report = Report::new(title, &["System", "p50 ms", "p99 ms"]);
    let mut kafka = Kafka::start(bench).await?;
    for system in bench.turns(&SYSTEMS) {
        let topic = kafka.fresh_topic().await?;
        let database = database(bench, system, Backlog { count: 0, ..producers.backlog }).await?;
        let (sendoff, mut connect, mut server) = (sendoff(bench, &kafka)?, None, None);
        let process = if system == System::Debezium {
            let process = &mut connect.insert(Debezium::start(bench, &kafka, true)?).process;
            let streams =
                async || Ok(database.count("SELECT count(active_pid) FROM pg_replication_slots").await? > 0);
            process.until(Duration::from_millis(500), patience(60_000), streams).await?;
            process
        } else {
            &mut server.insert(sendoff.serve(&database).await?).process
        };
        let sent_at = producers.produce(&database).await?;
        await_stored(process, &topic, count).await?;
        let stored_at = arrivals::check(&topic.read(backlog::number)?, count, Some(keys))?;
        // The first half warms Java up. The broker rounds its times down to a millisecond.
        let waits = &waits_ms(&sent_at, &stored_at)[count as usize / 2..];
        report.add(system.label(), &[0.5, 0.99].map(|share| percentile(waits, share) + 0.5));
    }
    let [ours, theirs] = SYSTEMS.map(System::label);
    report.goal("p50 against Debezium's", report.ratio(ours, theirs, 0), Goal::Under(1.0));
    report.goal("p99 against Debezium's", report.ratio(ours, theirs, 1), Goal::Under(1.0));
    Ok(report)
}

async fn database(bench: &mut Bench, system: System, backlog: Backlog) -> Result<Database> {
    if system == System::Debezium {
        let database = debezium::database(bench).await?;
        return debezium::load(&database, backlog).await.map(|()| database);
    }
    bench.postgres.set_wal_level("replica").await?;
    Queue::new(system, backlog).loaded(bench).await
}

fn sendoff(bench: &Bench, kafka: &Kafka) -> Result<Sendoff> {
    Sendoff::new(bench, &server::destination(&format!("kind = 'kafka'\nbrokers = '{}'", kafka.brokers)))
}

/// Debezium's first tenth counts as start-up, which gives Java the time to compile.
pub fn rate_after_warm_up(mut stored_at: Vec<i64>) -> f64 {
    stored_at.sort_unstable();
    let timed = &stored_at[stored_at.len() / 10..];
    timed.len() as f64 * 1e6 / (timed[timed.len() - 1] - timed[0]) as f64
}

pub async fn await_stored(process: &mut Process, topic: &Topic, count: i64) -> Result<()> {
    let has_all = async || Ok(topic.count()? >= count);
    process.until(Duration::from_millis(500), patience(count + 60_000), has_all).await
}
