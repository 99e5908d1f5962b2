//! The work that a relay does for no destination in particular: replays, and the purge.

use std::time::Duration;

use sqlx::PgPool;

use crate::outbox::retention::{PURGE_BATCH, purge};
use crate::outbox::{Error, replay};

const REPLAY_STEP: Duration = Duration::from_millis(250);
const PURGE_INTERVAL: Duration = Duration::from_secs(10);
/// The rest between two full batches, which leaves the lanes to the deliveries most of the time.
const PURGE_REST: Duration = Duration::from_millis(50);
const TIME_LIMIT: Duration = Duration::from_secs(120);

pub(super) async fn run(pool: PgPool) {
    let replays = repeat("replay", || async { replay::advance(&pool).await.map(|()| REPLAY_STEP) });
    let rest = |removed| if removed == PURGE_BATCH { PURGE_REST } else { PURGE_INTERVAL };
    let purges = repeat("purge", || async { purge(&pool).await.map(rest) });
    tokio::join!(replays, purges);
}

/// Runs a chore for ever. Each round says how long to wait before the next.
async fn repeat<F: Future<Output = Result<Duration, Error>>>(chore: &str, round: impl Fn() -> F) {
    loop {
        let wait = match tokio::time::timeout(TIME_LIMIT, round()).await {
            Ok(Ok(wait)) => wait,
            // The workers already report a database that is out of reach.
            Ok(Err(error)) if !error.is_unavailable() => {
                tracing::warn!(chore, %error, "a chore failed; trying again");
                PURGE_INTERVAL
            }
            _ => Duration::from_secs(1),
        };
        tokio::time::sleep(wait).await;
    }
}
