//! Past events for a new destination, against the same events as a backlog.

use anyhow::Result;

use super::drain::spread;
use crate::bench::{Bench, System};
use crate::driver::{self, DESTINATION};
use crate::queue::Queue;
use crate::report::{Goal, Report, grouped};
use crate::server::Sendoff;

const BACKLOG: &str = "As a backlog";
const BACKFILL: &str = "As a backfill";

pub async fn run(bench: &mut Bench) -> Result<Report> {
    let queue = Queue::new(System::Sendoff, spread(bench, 1_000_000));
    let title = format!("Backfill {} events into an empty handler", grouped(queue.backlog.count));
    let mut report = Report::new(title, &["Events", "Events/s", "Peak MB"]);
    for _ in bench.turns(&[System::Sendoff]) {
        let database = queue.loaded(bench).await?;
        let drained = queue.drain(&database).await?;
        report.add(BACKLOG, &[drained.rate(), drained.peak_megabytes]);

        // The driver knows one name, which a new destination takes over.
        database.execute("UPDATE outbox.destination SET name = 'earlier'").await?;
        driver::prepare(&database).await?;
        database.settle().await?;
        let request = format!("destinations backfill {DESTINATION} --from earliest --yes");
        Sendoff::new(bench, "")?.spawn(&database, &request)?.finish().await?;
        let filled = queue.drain(&database).await?;
        report.add(BACKFILL, &[filled.rate(), filled.peak_megabytes]);
    }
    report.goal("Rate against the backlog's", report.ratio(BACKFILL, BACKLOG, 0), Goal::AtLeast(0.5));
    Ok(report)
}
