//! The changes that people make to deliveries, for one row or for a batch.

use sqlx::PgTransaction;

use super::lane;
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
    lock_lanes_of(tx, ids).await?;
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
    // While these rows are locked, neither the purge nor an erasure can take their events.
    let lock = "SELECT FROM outbox.finished_delivery WHERE id = ANY ($1) ORDER BY id FOR SHARE";
    sqlx::query(lock).bind(ids).execute(&mut **tx).await?;
    sqlx::query_scalar(include_str!("resend.sql")).bind(ids).fetch_all(&mut **tx).await
}

/// Handlers' lanes come first. The wait for one may be long, and no sink should stand still meanwhile.
async fn lock_lanes_of(tx: &mut PgTransaction<'_>, ids: &[DeliveryId]) -> sqlx::Result<()> {
    sqlx::query(
        "WITH wanted AS MATERIALIZED (SELECT DISTINCT destination_id, lane FROM outbox.open_delivery WHERE id = ANY ($1))
         SELECT FROM outbox.lane WHERE (destination_id, lane) IN (SELECT * FROM wanted)
         ORDER BY (SELECT kind <> 'handler' FROM outbox.destination WHERE id = destination_id), destination_id, lane
         FOR NO KEY UPDATE",
    )
    .bind(ids)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
