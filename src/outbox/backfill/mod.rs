//! Giving a destination past events: all that it takes and has not had, or some that a person has chosen.
//!
//! From the request on, the destination's workers start nothing new. Once they have nothing in flight, a relay lists the
//! events and routes them a part at a time. A destination's backfills take turns.

#[cfg(feature = "ssr")]
mod operate;

use std::time::{Duration, Instant};

use sqlx::{AssertSqlSafe, PgPool, PgTransaction, Row};

#[cfg(feature = "ssr")]
pub(crate) use self::operate::{backfills, count_past_events, left_out, start_backfill};
use super::error::unless_silent;
use super::log::{self, Topic};
use super::{Actor, Error, audit};
use crate::model::Timestamp;

/// The wait for a worker, a filter or another relay to get out of the way. It grows with the wait so far.
const SHORTEST_WAIT: Duration = Duration::from_millis(10);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// No step runs this long, so one that does is waiting on a dead connection.
const STEP_LIMIT: Duration = Duration::from_secs(60);
const LIST_LIMIT: Duration = Duration::from_secs(1860);

/// Asks for the stored events from `since` on, and gives the backfill's id. The caller holds the lock on destinations.
pub(super) async fn request(
    tx: &mut PgTransaction<'_>,
    (destination_id, name): (i32, &str),
    since: Timestamp,
    out_of_order: bool,
    by: &Actor,
) -> Result<i64, Error> {
    let request = sqlx::query_scalar(
        "INSERT INTO outbox.backfill (destination_id, since, actor, out_of_order) VALUES ($1, $2, $3, $4) RETURNING id",
    );
    let id = request
        .bind(destination_id)
        .bind(since)
        .bind(by.name())
        .bind(out_of_order)
        .fetch_one(&mut **tx)
        .await?;
    announce(tx, &[destination_id]).await?;
    let from = if since > Timestamp::UNIX_EPOCH {
        since.format("%F %T UTC").to_string()
    } else {
        "the earliest".into()
    };
    let order = if out_of_order { ", out of order too" } else { "" };
    audit(tx, by, "destination.backfill", &format!("destination {name} from {from}{order}")).await?;
    Ok(id)
}

/// Tells the relays that these destinations have new backfills.
pub(super) async fn announce(tx: &mut PgTransaction<'_>, destinations: &[i32]) -> sqlx::Result<()> {
    log::nudge(tx, &[destinations, &[Topic::Backfills as i32]].concat()).await
}

/// A backfill whose turn it is.
#[derive(sqlx::FromRow)]
pub(super) struct Running {
    id: i64,
    destination_id: i32,
    is_listed: bool,
    reached: i64,
    age_secs: f64,
}

impl Running {
    /// Differs after each step, whoever took it.
    pub fn progress(&self) -> (i64, i64) {
        (self.id, self.reached)
    }
}

/// The backfills whose turn it is: of all destinations, or those that must end for the backfills `ids` to end.
pub(super) async fn running(pool: &PgPool, ids: Option<&[i64]>) -> sqlx::Result<Vec<Running>> {
    unless_silent(STEP_LIMIT, sqlx::query_as(include_str!("running.sql")).bind(ids).fetch_all(pool)).await
}

/// What came of a step of some backfills.
pub(super) struct Step {
    pub has_moved: bool,
    /// How long to wait before the next.
    pub rest: Duration,
}

/// Takes each of these backfills a step on, if it can go on. One that fails does not hold up the others.
pub(super) async fn advance(pool: &PgPool, backfills: &[Running]) -> sqlx::Result<Step> {
    let (mut rest, mut has_moved, mut failure) = (Duration::ZERO, false, None);
    for backfill in backfills {
        match if backfill.is_listed {
            route_part(pool, backfill).await
        } else {
            list(pool, backfill.id).await
        } {
            Ok(step) => (rest, has_moved) = (rest + step.rest, has_moved | step.has_moved),
            Err(error) => failure = Some(error),
        }
    }
    if !has_moved {
        failure.map_or(Ok(()), Err)?;
        let youngest = backfills.iter().map(|backfill| backfill.age_secs).fold(f64::MAX, f64::min);
        rest = Duration::from_secs_f64(
            (youngest / 10.0).clamp(SHORTEST_WAIT.as_secs_f64(), LONGEST_WAIT.as_secs_f64()),
        );
    }
    Ok(Step { has_moved, rest })
}

async fn list(pool: &PgPool, id: i64) -> sqlx::Result<Step> {
    let list = format!(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '30min';
         SELECT outbox.list_backfill({id})"
    );
    let answers = unless_silent(LIST_LIMIT, sqlx::raw_sql(AssertSqlSafe(list)).fetch_all(pool)).await?;
    Ok(Step { has_moved: answers[0].try_get(0)?, rest: Duration::ZERO })
}

async fn route_part(pool: &PgPool, &Running { id, destination_id, .. }: &Running) -> sqlx::Result<Step> {
    let began_at = Instant::now();
    let step = format!(
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
         SELECT max(finished_at) IS NOT NULL FROM outbox.sent_batch
         WHERE finished_at > now() - interval '1 second' AND destination_id <> {destination_id};
         SELECT outbox.advance_backfill({id})"
    );
    let answers = unless_silent(STEP_LIMIT, sqlx::raw_sql(AssertSqlSafe(step)).fetch_all(pool)).await?;
    let others_are_delivering = answers[0].try_get(0)?;
    let rest = if others_are_delivering { began_at.elapsed() / 4 } else { Duration::ZERO };
    Ok(Step { has_moved: answers[1].try_get(0)?, rest })
}
