//! Previews of the large payloads that have no `payload_start`, because they are older than that column.

use std::collections::HashMap;

use sqlx::{PgExecutor, PgPool};

use crate::model::{Delivery, EventId};

/// Few enough that their rows are locked only for a moment.
const BATCH: usize = 20;

/// Fills in the missing previews, and stores them so that no later list unpacks those payloads again.
pub(super) async fn complete(pool: &PgPool, deliveries: &mut [Delivery]) -> sqlx::Result<()> {
    let mut missing: Vec<_> = deliveries.iter_mut().filter(|row| row.payload_preview.is_empty()).collect();
    for batch in missing.chunks_mut(BATCH) {
        let store = sqlx::query(
            "UPDATE outbox.event SET payload_start = outbox.start_of(payload)
             WHERE id = ANY (ARRAY(
                 SELECT id FROM outbox.event WHERE id = ANY ($1) AND payload_start IS NULL
                 FOR NO KEY UPDATE SKIP LOCKED
             ))",
        );
        // A list must also work where nothing can be written, as on a standby or a full disk.
        if let Err(error) = store.bind(events_of(batch)).execute(pool).await {
            tracing::debug!(%error, "cannot store payload previews");
        }
        fill(pool, batch).await?;
    }
    Ok(())
}

pub(super) async fn fill(
    database: impl PgExecutor<'_>,
    deliveries: &mut [&mut Delivery],
) -> sqlx::Result<()> {
    let read = sqlx::query_as(
        "SELECT id, coalesce(payload_start, outbox.start_of(payload)) FROM outbox.event WHERE id = ANY ($1)",
    );
    let previews: HashMap<EventId, String> =
        read.bind(events_of(deliveries)).fetch_all(database).await?.into_iter().collect();
    for delivery in deliveries {
        delivery.payload_preview = previews.get(&delivery.event_id).cloned().unwrap_or_default();
    }
    Ok(())
}

fn events_of(deliveries: &[&mut Delivery]) -> Vec<EventId> {
    deliveries.iter().map(|delivery| delivery.event_id).collect()
}
