//! Events that were delivered and earned nothing.

use sqlx::{PgPool, PgTransaction};

use super::snapshot;
use super::statement::{Lookup, find};
use crate::apps::mileage::model::{Earning, Unearned};
use crate::model::{EventId, Page, PageRequest};
use crate::outbox::{Error, Event, Keyset};

const PURGE_BATCH: i64 = 5000;

/// Records each event with its reason. One that is resent moves to the top of the list.
pub(super) async fn note(tx: &mut PgTransaction<'_>, notes: Vec<(&Event, String)>) -> sqlx::Result<()> {
    if notes.is_empty() {
        return Ok(());
    }
    let (ids, types, reasons): (Vec<_>, Vec<_>, Vec<_>) =
        notes.into_iter().map(|(event, reason)| (event.id.0, event.event_type.as_str(), reason)).collect();
    let insert = sqlx::query(
        "INSERT INTO mileage.unearned (event_id, event_type, reason)
         SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[])
         ON CONFLICT (event_id) DO UPDATE SET id = DEFAULT, reason = excluded.reason, noted_at = DEFAULT",
    );
    insert.bind(ids).bind(types).bind(reasons).execute(&mut **tx).await.map(drop)
}

/// Lists them, latest first, without those that were resent and then earned.
pub(crate) async fn unearned(pool: &PgPool, page: &PageRequest) -> Result<Page<Unearned>, Error> {
    let keyset = Keyset::new(page)?;
    let mut tx = snapshot(pool).await?;
    let rows = sqlx::query_as(
        "SELECT * FROM mileage.unearned
         WHERE id < $1 AND (SELECT id FROM mileage.entry WHERE event_id = unearned.event_id) IS NULL
         ORDER BY id DESC LIMIT $2",
    );
    let rows = rows.bind(keyset.before).bind(keyset.limit + 1).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(keyset.page(rows, |row: &Unearned| row.id))
}

/// What an event earned, or why it earned nothing. There is neither until it has been delivered.
pub(crate) async fn effect_of(pool: &PgPool, event: EventId) -> sqlx::Result<Option<Earning>> {
    let mut tx = snapshot(pool).await?;
    let earning = match find(&mut tx, Lookup::Event(event)).await? {
        Some(entry) => Some(Earning::Entry(entry.into())),
        None => {
            let reason = sqlx::query_scalar("SELECT reason FROM mileage.unearned WHERE event_id = $1");
            reason.bind(event).fetch_optional(&mut *tx).await?.map(Earning::Nothing)
        }
    };
    tx.commit().await?;
    Ok(earning)
}

/// Forgets a batch of those that are past the outbox's retention period. Gives whether more may be.
pub(super) async fn purge(pool: &PgPool) -> sqlx::Result<bool> {
    let mut tx = super::begin(pool).await?;
    let purge = sqlx::query(
        "DELETE FROM mileage.unearned WHERE id = ANY (ARRAY(
             SELECT id FROM (SELECT id, noted_at FROM mileage.unearned ORDER BY id LIMIT $1) AS oldest
             WHERE extract(epoch FROM now() - noted_at) > (SELECT retention_secs FROM outbox.setting)
         ))",
    );
    let purged = purge.bind(PURGE_BATCH).execute(&mut *tx).await?.rows_affected();
    tx.commit().await?;
    Ok(purged == PURGE_BATCH as u64)
}
