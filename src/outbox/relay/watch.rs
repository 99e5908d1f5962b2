//! The one loop of a relay that watches the log's tail. It routes for every destination of the database, and wakes
//! those of its own workers that have new work, whichever relay routed it.

use std::time::Instant;

use super::crew::Crew;
use super::pace::{IDLE_POLL, watch_interval};
use super::store::{PAUSE_AFTER_ERROR, READ_LIMIT, SILENCE_LIMIT};
use super::warm::Warm;
use crate::outbox::error::{describe, is_connection_error, unless_silent};
use crate::outbox::log::{self, Round};

pub(super) async fn run(crew: &Crew) {
    let (mut seen, mut is_failing) = (None, false);
    let (mut busy_at, mut closed_at) = (Instant::now(), Instant::now());
    loop {
        let close_gaps = closed_at.elapsed() > IDLE_POLL * 10;
        let limit = if is_failing { SILENCE_LIMIT } else { READ_LIMIT };
        let round = match unless_silent(limit, route(&crew.home, seen, close_gaps)).await {
            Ok(round) => round,
            Err(error) => {
                // The workers already report a database that is out of reach.
                if !std::mem::replace(&mut is_failing, true) && !is_connection_error(&error) {
                    tracing::warn!(error = describe(&error), "cannot route events; trying again");
                }
                // A crash may have undone the rounds that it has seen.
                seen = None;
                tokio::time::sleep(PAUSE_AFTER_ERROR).await;
                continue;
            }
        };
        (seen, is_failing) = (Some(round.latest), false);
        if close_gaps {
            closed_at = Instant::now();
        }
        if crew.ring(round.news.as_deref()) {
            busy_at = Instant::now();
        }
        if !round.has_more {
            tokio::time::sleep(watch_interval(busy_at.elapsed())).await;
        }
    }
}

async fn route(warm: &Warm, seen: Option<i64>, close_gaps: bool) -> sqlx::Result<Round> {
    let mut connection = warm.take().await?;
    let round = log::route(&mut connection, seen, close_gaps).await?;
    warm.keep(connection);
    Ok(round)
}
