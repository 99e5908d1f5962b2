//! Removing what is no longer needed.

use std::time::Duration;

use sqlx::PgPool;

use super::{Error, lane};
use crate::model::{DeliveryId, EventId};

/// Deliveries removed in one transaction, which bounds how long they are locked.
const PURGE_BATCH: usize = 1000;

/// Sets how long finished deliveries are kept, for every relay of this database: 7 days unless set, and
/// from 1 second to 100 years.
pub async fn set_retention(pool: &PgPool, retention: Duration) -> Result<(), Error> {
    if !(1..=100 * 366 * 86_400).contains(&retention.as_secs()) {
        return Err(Error::Invalid("The retention must be between 1 second and 100 years.".to_owned()));
    }
    let update = sqlx::query("UPDATE outbox.setting SET retention_secs = $1 WHERE retention_secs <> $1");
    update.bind(retention.as_secs() as i64).execute(pool).await?;
    Ok(())
}

/// Removes up to 1,000 deliveries that finished before the retention period, with their history and with
/// the events that nothing else needs. Gives how many. Running relays do this by themselves.
///
/// A delivery stays for as long as its receipt is awaited.
pub async fn purge(pool: &PgPool) -> Result<u64, Error> {
    Ok(purge_some(pool).await?.0)
}

/// Also says whether there may be more.
pub(super) async fn purge_some(pool: &PgPool) -> sqlx::Result<(u64, bool)> {
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    // Two purges could each leave an event for the sake of the delivery that the other is removing.
    let alone = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock(hashtext('sendoff purge'))");
    let is_alone: bool = alone.fetch_one(&mut *tx).await?;
    if !is_alone {
        return Ok((0, false));
    }
    // The lock keeps resends out, and those that came before it are seen by the statements after it.
    let begin =
        "SET LOCAL sendoff.is_purging = 'yes'; SELECT pg_advisory_xact_lock(hashtext('sendoff history'))";
    sqlx::raw_sql(begin).execute(&mut *tx).await?;

    let rows =
        sqlx::query_as::<_, (DeliveryId, EventId)>(include_str!("expired.sql")).bind(PURGE_BATCH as i64);
    let (mut ids, mut events): (Vec<_>, Vec<_>) = rows.fetch_all(&mut *tx).await?.into_iter().unzip();
    if !ids.is_empty() {
        sqlx::query(include_str!("purge.sql")).bind(&ids).execute(&mut *tx).await?;
    }
    let room = PURGE_BATCH - ids.len();
    let members: Vec<(DeliveryId, EventId, bool)> =
        sqlx::query_as(include_str!("purge_batches.sql")).bind(room as i64).fetch_all(&mut *tx).await?;
    for &(id, event, _) in members.iter().filter(|(_, _, is_awaited)| !is_awaited) {
        ids.push(id);
        events.push(event);
    }
    let turned_down = sqlx::query_scalar(include_str!("purge_turned_down.sql")).bind(PURGE_BATCH as i64);
    let turned_down: Vec<EventId> = turned_down.fetch_all(&mut *tx).await?;
    let has_more = members.len() == room || turned_down.len() == PURGE_BATCH;
    events.extend(turned_down);
    if !events.is_empty() {
        sqlx::query(include_str!("purge_events.sql")).bind(events).bind(&ids).execute(&mut *tx).await?;
    }
    tx.commit().await?;
    Ok((ids.len() as u64, has_more))
}
