//! The work that a relay does for no destination in particular: replays, backfills, the purge, the sweep and
//! compaction.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use sqlx::PgPool;

use super::crew::Crew;
use super::sweep::sweep;
use crate::outbox::log::Topic;
use crate::outbox::retention::purge_some;
use crate::outbox::{Error, backfill, lane, log, replay};

const REPLAY_STEP: Duration = Duration::from_millis(250);
const PURGE_INTERVAL: Duration = Duration::from_secs(10);
/// The rest between two full batches, which leaves the lanes to the deliveries most of the time.
const BATCH_REST: Duration = Duration::from_millis(50);
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub(super) async fn run(pool: &PgPool) {
    let replays = repeat("replay", || async { replay::advance(pool).await.map(|()| REPLAY_STEP) });
    let rest = |(_, has_more)| if has_more { BATCH_REST } else { PURGE_INTERVAL };
    let purges = repeat("purge", || async { Ok(rest(purge_some(pool).await?)) });
    // Under an old snapshot a sweep steps over every dead row, so it rests in proportion.
    let sweep_once = || async {
        let began_at = Instant::now();
        sweep(pool).await?;
        forget_idle_outages(pool).await?;
        Ok((began_at.elapsed() * 50).clamp(SWEEP_INTERVAL, TIME_LIMIT))
    };
    let sweeps = async {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        repeat("sweep", sweep_once).await;
    };
    let next_block = AtomicI64::new(0);
    let compactions = repeat("compaction", || async {
        let reached = log::compact(pool, next_block.load(Ordering::Relaxed)).await?;
        next_block.fetch_max(reached.unwrap_or(0), Ordering::Relaxed);
        Ok(if reached.is_some() { BATCH_REST } else { SWEEP_INTERVAL })
    });
    tokio::join!(replays, purges, sweeps, compactions);
}

pub(super) async fn backfill(crew: &Crew) {
    // It only looks for them on the main pool, so that the second stays closed while there is none.
    let round = || async {
        let running = backfill::running(&crew.home.pool, None).await?;
        if running.is_empty() {
            return Ok(None);
        }
        Ok(Some(backfill::advance(&crew.annex.pool, &running).await?.rest))
    };
    loop {
        crew.hear_of(Topic::Backfills).await;
        while let Some(wait) = round().await.unwrap_or_else(|error| Some(wait_after("backfill", &error))) {
            if !wait.is_zero() {
                tokio::time::sleep(wait).await;
            }
        }
    }
}

fn wait_after(chore: &str, error: &Error) -> Duration {
    // The workers already report a database that is out of reach.
    if error.is_unavailable() {
        return Duration::from_secs(1);
    }
    tracing::warn!(chore, %error, "a chore failed; trying again");
    PURGE_INTERVAL
}

/// With nothing left to send there is no probe, so no worker would ever learn that an outage is over.
async fn forget_idle_outages(pool: &PgPool) -> sqlx::Result<()> {
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    sqlx::query(include_str!("sql/forget_outages.sql")).execute(&mut *tx).await?;
    tx.commit().await
}

/// Runs a chore for ever. Each round says how long to wait before the next.
async fn repeat<F: Future<Output = Result<Duration, Error>>>(chore: &str, round: impl Fn() -> F) {
    loop {
        let wait = match tokio::time::timeout(TIME_LIMIT, round()).await {
            Ok(Ok(wait)) => wait,
            Ok(Err(error)) => wait_after(chore, &error),
            Err(_) => Duration::from_secs(1),
        };
        tokio::time::sleep(wait).await;
    }
}
