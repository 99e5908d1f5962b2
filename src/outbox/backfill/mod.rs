//! Giving a destination past events. A relay first finds them, and then routes them a part at a time.

#[cfg(feature = "ssr")]
mod operate;

use std::time::{Duration, Instant};

use sqlx::{PgPool, PgTransaction, Row};

#[cfg(feature = "ssr")]
pub(crate) use self::operate::{backfills, count_past_events, start_backfill};
use super::log::{self, Topic};
use super::{Actor, Error, audit};
use crate::model::Timestamp;

/// The wait for another relay, a filter or an erasure to get out of the way.
const BUSY_WAIT: Duration = Duration::from_millis(20);
/// No step runs this long, so one that does is waiting on a dead connection.
const STEP_LIMIT: Duration = Duration::from_secs(60);
const FIND_LIMIT: Duration = Duration::from_secs(1860);

/// Opens a statement with `past`, the events that a backfill would route.
macro_rules! with_past {
    ($rest:expr) => {
        concat!(include_str!("past.sql"), $rest)
    };
}
#[cfg(feature = "ssr")]
use with_past;

/// Gives the new backfill's id. It takes over what is left of one that is under way, so a repeat does no harm. The
/// caller holds the lock on changes to destinations.
pub(super) async fn request(
    tx: &mut PgTransaction<'_>,
    destination_id: i32,
    name: &str,
    since: Timestamp,
    by: &Actor,
) -> Result<i64, Error> {
    let request =
        sqlx::query_scalar(include_str!("request.sql")).bind(destination_id).bind(since).bind(by.name());
    let id = request.fetch_one(&mut **tx).await?;
    log::nudge(tx, &[Topic::Backfills as i32, destination_id]).await?;
    let from = if since > Timestamp::UNIX_EPOCH {
        since.format("%F %T UTC").to_string()
    } else {
        "the earliest".into()
    };
    audit(tx, by, "destination.backfill", &format!("destination {name} from {from}")).await?;
    Ok(id)
}

/// Takes each backfill a step on. Gives the rest before the next steps, or `None` if there is none left. It only
/// looks for them on `home`, so that `pool` stays closed while there is none.
pub(super) async fn advance(home: &PgPool, pool: &PgPool) -> Result<Option<Duration>, Error> {
    let running = sqlx::query_as(
        "SELECT id, destination_id, total IS NULL FROM outbox.backfill WHERE reached IS NOT NULL ORDER BY id",
    );
    let running: Vec<(i64, i32, bool)> = within(STEP_LIMIT, running.fetch_all(home)).await?;
    let (mut rest, mut has_moved) = (Duration::ZERO, false);
    for &(id, destination_id, is_new) in &running {
        if is_new {
            within(FIND_LIMIT, find(pool, id)).await?;
        }
        let began_at = Instant::now();
        let step = format!(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL enable_seqscan = off; SET LOCAL jit = off;
             SELECT max(finished_at) IS NOT NULL FROM outbox.sent_batch
             WHERE finished_at > now() - interval '1 second' AND destination_id <> {destination_id};
             SELECT outbox.advance_backfill({id})"
        );
        let answers = within(STEP_LIMIT, sqlx::raw_sql(sqlx::AssertSqlSafe(step)).fetch_all(pool)).await?;
        let others_are_delivering = answers[0].try_get(0)?;
        has_moved |= answers[1].try_get::<bool, _>(0)?;
        if others_are_delivering {
            rest += began_at.elapsed() / 4;
        }
    }
    Ok((!running.is_empty()).then_some(if has_moved { rest } else { BUSY_WAIT }))
}

async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(limit, work).await.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))?
}

/// Lists a backfill's events, unless another relay is at it.
async fn find(pool: &PgPool, id: i64) -> sqlx::Result<()> {
    let mut tx = pool
        .begin_with(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; SET LOCAL work_mem = '64MB';
             SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL statement_timeout = '30min'",
        )
        .await?;
    let job = sqlx::query_as(
        "SELECT name, types, tenant, since FROM outbox.backfill JOIN outbox.destination ON destination.id = destination_id
         WHERE backfill.id = $1 AND total IS NULL AND pg_try_advisory_xact_lock(hashtext('sendoff backfill'))",
    );
    let job: Option<(String, Vec<String>, Option<String>, Timestamp)> =
        job.bind(id).fetch_optional(&mut *tx).await?;
    if let Some((name, types, tenant, since)) = job {
        let list =
            sqlx::query(with_past!(include_str!("list.sql"))).bind(name).bind(types).bind(tenant).bind(since);
        // Meanwhile another relay may have done it, or a new backfill taken its place.
        if list.bind(id).persistent(false).execute(&mut *tx).await?.rows_affected() == 0 {
            return tx.rollback().await;
        }
    }
    tx.commit().await
}
