//! Erasing what must not be kept.

use sqlx::{PgPool, PgTransaction};

use super::error::refuse_nul;
use super::{Actor, Error, audit};
use crate::model::DeliveryId;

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
    if key.is_empty() {
        return Err(Error::Invalid("Give the key whose data is to be erased.".to_owned()));
    }
    by.required_reason()?;
    refuse_nul([Some(key)])?;
    Ok(pool.begin_with(super::unrouted::BEGIN).await?)
}

pub(crate) async fn finish_erasure(mut tx: PgTransaction<'_>, key: &str, by: &Actor) -> Result<u64, Error> {
    let lock = "SELECT id FROM outbox.finished_delivery WHERE key <> '' AND key = $1 ORDER BY id FOR UPDATE";
    let finished: Vec<DeliveryId> = sqlx::query_scalar(lock).bind(key).fetch_all(&mut *tx).await?;
    // One that finished since the lock was taken counts too, or it would be missed.
    let open: i64 = sqlx::query_scalar(
        "SELECT (SELECT count(*) FROM outbox.open_delivery WHERE key <> '' AND key = $1)
              + (SELECT count(*) FROM outbox.finished_delivery WHERE key <> '' AND key = $1) - $2",
    )
    .bind(key)
    .bind(finished.len() as i64)
    .fetch_one(&mut *tx)
    .await?;
    if open > 0 {
        let advice = "Let them finish or discard them, then erase.";
        return Err(Error::Conflict(format!("The key has {open} PENDING or FAILED deliveries. {advice}")));
    }
    let erase = sqlx::query_as(include_str!("erase.sql")).bind(key).bind(finished).persistent(false);
    let (count, digest): (i64, String) = erase.fetch_one(&mut *tx).await?;
    audit(&mut tx, by, "key.erase", &format!("{count} events of the key with SHA-256 {digest}")).await?;
    tx.commit().await?;
    Ok(count as u64)
}
