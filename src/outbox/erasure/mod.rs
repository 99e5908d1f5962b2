//! Erasing what must not be kept.

#[cfg(feature = "ssr")]
pub(super) mod preview;
#[cfg(feature = "ssr")]
pub(super) mod rewrite;

use sqlx::{PgPool, PgTransaction};

use super::error::refuse_nul;
use super::{Actor, Error, audit, log, retention};
use crate::model::{DeliveryId, EventId};

/// Erases the payloads, headers, idempotency keys and errors stored under a key, and gives the number of events.
/// The deliveries stay listed. The actor must give a reason.
///
/// It is refused while the key has unfinished deliveries, which would otherwise send the erased payload.
pub async fn erase(pool: &PgPool, key: &str, by: &Actor) -> Result<u64, Error> {
    finish_erasure(begin_erasure(pool, key, by).await?, key, by).await
}

/// Begins the transaction, in which an application may erase what it has too.
pub(crate) async fn begin_erasure(
    pool: &PgPool,
    key: &str,
    by: &Actor,
) -> Result<PgTransaction<'static>, Error> {
    check_key(key)?;
    by.required_reason()?;
    log::catch_up(pool).await?;
    Ok(pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '5min'").await?)
}

fn check_key(key: &str) -> Result<(), Error> {
    if key.is_empty() {
        return Err(Error::Invalid("Give the key whose data is to be erased.".to_owned()));
    }
    refuse_nul([Some(key)])
}

pub(crate) async fn finish_erasure(mut tx: PgTransaction<'_>, key: &str, by: &Actor) -> Result<u64, Error> {
    // A change to a destination holds its row while it waits for the history, and an outage's error is in that row.
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('sendoff destinations'))").execute(&mut *tx).await?;
    // This keeps resends, backfills and the purge out.
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('sendoff history'))").execute(&mut *tx).await?;
    let (open, finished, events): (i64, Vec<DeliveryId>, Vec<EventId>) = sqlx::query_as(
        "SELECT count(*) - count(finished_at), coalesce(array_agg(id), '{}'), coalesce(array_agg(event_id), '{}')
         FROM outbox.delivery WHERE key <> '' AND key = $1",
    )
    .bind(key)
    .persistent(false)
    .fetch_one(&mut *tx)
    .await?;
    if open > 0 {
        let advice = "Let them finish or discard them, then erase.";
        return Err(Error::Conflict(format!("The key has {open} PENDING or FAILED deliveries. {advice}")));
    }
    let erase =
        sqlx::query_as(include_str!("erase.sql")).bind(key).bind(finished).bind(events).persistent(false);
    let (count, digest, unrouted): (i64, String, Vec<EventId>) = erase.fetch_one(&mut *tx).await?;
    retention::remove_events(&mut tx, &unrouted, &[]).await?;
    audit(&mut tx, by, "key.erase", &format!("{count} events of the key with SHA-256 {digest}")).await?;
    tx.commit().await?;
    Ok(count as u64)
}
