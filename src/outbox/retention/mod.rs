//! Removing what is no longer needed.

use std::time::Duration;

use sqlx::{PgPool, PgTransaction};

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
/// A delivery stays for as long as its receipt is awaited. Nothing goes while a backfill is being routed, for up to an
/// hour.
pub async fn purge(pool: &PgPool) -> Result<u64, Error> {
    Ok(purge_some(pool).await?.0)
}

#[derive(sqlx::FromRow)]
struct Expired {
    id: DeliveryId,
    event_id: EventId,
    destination_id: i32,
    version: Option<i32>,
    key: Option<String>,
    /// Its position, unless it was discarded.
    sent_pos: Option<i64>,
    /// It still waits for its receipt.
    is_kept: bool,
}

/// Also says whether there may be more.
pub(super) async fn purge_some(pool: &PgPool) -> sqlx::Result<(u64, bool)> {
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    // Two purges could each leave an event for the sake of the delivery that the other is removing.
    let may_begin = sqlx::query_scalar(
        "SELECT pg_try_advisory_xact_lock(hashtext('sendoff purge'))
            AND NOT EXISTS (SELECT FROM outbox.backfill WHERE reached IS NOT NULL AND created_at > now() - interval '1 hour')",
    );
    let may_begin: bool = may_begin.fetch_one(&mut *tx).await?;
    if !may_begin {
        return tx.commit().await.map(|()| (0, false));
    }
    // The lock keeps resends out, and those that came before it are seen by the statements after it.
    let begin =
        "SET LOCAL sendoff.is_purging = 'yes'; SELECT pg_advisory_xact_lock(hashtext('sendoff history'))";
    sqlx::raw_sql(begin).execute(&mut *tx).await?;

    let rows = sqlx::query_as(include_str!("expired.sql")).bind(PURGE_BATCH as i64);
    let mut expired: Vec<Expired> = rows.fetch_all(&mut *tx).await?;
    if !expired.is_empty() {
        sqlx::query(include_str!("purge.sql")).bind(column(&expired, |row| row.id)).execute(&mut *tx).await?;
    }
    let members =
        sqlx::query_as(include_str!("purge_batches.sql")).bind((PURGE_BATCH - expired.len()) as i64);
    expired.extend(members.fetch_all(&mut *tx).await?);
    let skipped = sqlx::query_scalar(include_str!("purge_skipped.sql")).bind(PURGE_BATCH as i64);
    let mut events: Vec<EventId> = skipped.fetch_all(&mut *tx).await?;
    let has_more = expired.len() == PURGE_BATCH || events.len() == PURGE_BATCH;

    expired.retain(|row| !row.is_kept);
    events.extend(column(&expired, |row| row.event_id));
    if !events.is_empty() {
        remove_events(&mut tx, &events, &column(&expired, |row| row.id)).await?;
        sqlx::query(include_str!("remember.sql"))
            .bind(column(&expired, |row| row.event_id))
            .bind(column(&expired, |row| row.destination_id))
            .bind(column(&expired, |row| row.key.clone()))
            .bind(column(&expired, |row| row.sent_pos))
            .bind(column(&expired, |row| row.version))
            .execute(&mut *tx)
            .await?;
    }
    tx.commit().await?;
    Ok((expired.len() as u64, has_more))
}

/// Removes those of these events that nothing refers to any more, with all that is recorded of them. The caller holds
/// the lock on history.
pub(super) async fn remove_events(
    tx: &mut PgTransaction<'_>,
    events: &[EventId],
    purged: &[DeliveryId],
) -> sqlx::Result<()> {
    sqlx::query("SET LOCAL enable_seqscan = off").execute(&mut **tx).await?;
    let remove = sqlx::query_scalar(include_str!("purge_events.sql")).bind(events).bind(purged);
    let keys: Vec<String> = remove.fetch_all(&mut **tx).await?;
    sqlx::query(include_str!("forget_keys.sql")).bind(keys).execute(&mut **tx).await.map(drop)
}

fn column<T>(rows: &[Expired], value: impl Fn(&Expired) -> T) -> Vec<T> {
    rows.iter().map(value).collect()
}
