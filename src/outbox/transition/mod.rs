//! The changes that people make to deliveries, for one row or for a batch.

use sqlx::PgTransaction;

use super::{lane, log};
use crate::model::DeliveryId;

/// Makes FAILED deliveries ready again, and gives those that were FAILED.
pub(super) async fn revive(tx: &mut PgTransaction<'_>, ids: &[DeliveryId]) -> sqlx::Result<Vec<DeliveryId>> {
    lock_lanes_of(tx, ids).await?;
    sqlx::query_scalar(include_str!("retry.sql")).bind(ids).fetch_all(&mut **tx).await
}

/// Makes open deliveries DISCARDED, lets their keys move on, and gives how many there were.
pub(super) async fn give_up(
    tx: &mut PgTransaction<'_>,
    ids: &[DeliveryId],
    reason: &str,
    only_failed: bool,
) -> sqlx::Result<i64> {
    // One that was still in the log's tail has no lane yet, and is left alone.
    let ids = &lock_lanes_of(tx, ids).await?;
    if !only_failed {
        log::unpack(tx, ids.clone(), "ready").await?;
    }
    let discard = sqlx::query_as(include_str!("discard.sql")).bind(ids).bind(reason).bind(only_failed);
    let gone: Vec<(i32, i64, Option<Vec<String>>)> = discard.fetch_all(&mut **tx).await?;
    for (destination_id, _, keys) in &gone {
        let keys: Vec<_> = keys.iter().flatten().map(|key| (key.as_str(), 1)).collect();
        lane::unshelve(tx, *destination_id, keys).await?;
    }
    Ok(gone.iter().map(|(_, count, _)| count).sum())
}

/// Puts a new delivery of the same event at the end of the line for each of these finished ones, in this
/// order. Gives the new ids.
pub(super) async fn resend(tx: &mut PgTransaction<'_>, ids: &[DeliveryId]) -> sqlx::Result<Vec<DeliveryId>> {
    // Under this lock, neither the purge nor an erasure can take their events.
    sqlx::query("SELECT pg_advisory_xact_lock_shared(hashtext('sendoff history'))")
        .execute(&mut **tx)
        .await?;
    sqlx::query_scalar(include_str!("resend.sql")).bind(ids).fetch_all(&mut **tx).await
}

/// Locks the lanes of those deliveries that are open, and gives their ids.
pub(super) async fn lock_lanes_of(
    tx: &mut PgTransaction<'_>,
    ids: &[DeliveryId],
) -> sqlx::Result<Vec<DeliveryId>> {
    let open = sqlx::query_as(
        "SELECT id, destination_id, lane FROM outbox.delivery WHERE id = ANY ($1) AND finished_at IS NULL AND state <> 'new'",
    );
    let open: Vec<(DeliveryId, i32, i16)> = open.bind(ids).fetch_all(&mut **tx).await?;
    let (ids, lanes) =
        open.into_iter().map(|(id, destination_id, lane)| (id, (destination_id, lane))).unzip();
    lane::lock(tx, lanes).await?;
    Ok(ids)
}
