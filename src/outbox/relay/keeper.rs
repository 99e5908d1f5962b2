//! Renews the leases of all of a relay's napping workers in one statement, so that an idle destination costs no
//! transaction of its own. It wakes a worker for anything more than that.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use sqlx::PgPool;
use uuid::Uuid;

use super::crew::Crew;
use super::lease::{Standing, renewal_interval};
use super::store::{READ_LIMIT, idle_limit};
use crate::outbox::error::unless_silent;
use crate::outbox::lane;

/// Each worker's row is written anew, so with many of them the turns are further apart.
const TIME_FOR_EACH: Duration = Duration::from_micros(2500);

pub(super) async fn run(crew: &Crew) {
    let (pool, lease) = (&crew.home.pool, crew.lease);
    loop {
        let interval =
            (TIME_FOR_EACH * crew.shared.workers() as u32).clamp(renewal_interval(lease), lease / 4);
        tokio::time::sleep(interval).await;
        let napping = crew.napping();
        // One that is overdue has to learn of it, since others may have taken it for dead.
        let in_time = napping.iter().filter(|(.., renew_at)| renew_at.elapsed() < lease / 2);
        let workers = in_time.map(|(worker_id, ..)| *worker_id).collect();
        // After an error the workers try for themselves, and report it.
        let content = unless_silent(READ_LIMIT, renew(pool, lease, workers)).await.unwrap_or_default();
        for (worker_id, bell, _) in napping {
            let Some(renew_at) = &mut *bell.nap() else { continue };
            if content.contains(&worker_id) {
                *renew_at = Instant::now() + interval;
            } else {
                *renew_at = Instant::now().min(*renew_at);
                bell.ring();
            }
        }
    }
}

/// Gives the workers that need nothing else. It also tidies up, and moves the horizon on.
async fn renew(pool: &PgPool, lease: Duration, workers: Vec<Uuid>) -> sqlx::Result<HashSet<Uuid>> {
    let mut tx = lane::begin(pool, idle_limit(lease)).await?;
    let renew =
        sqlx::query_as(concat!(include_str!("sql/renew_napping.sql"), include_str!("sql/standing.sql")));
    let standings: Vec<Standing> = renew.bind(workers).bind(lease.as_secs_f64()).fetch_all(&mut *tx).await?;
    sqlx::query(include_str!("sql/tidy.sql")).execute(&mut *tx).await?;
    tx.commit().await?;
    Ok(standings
        .iter()
        .filter(|standing| standing.needs_nothing())
        .map(|standing| standing.worker_id)
        .collect())
}
