//! A delivery may be older than a change of its destination's tenant. Every attempt is checked for that, whatever made
//! the delivery.

use sqlx::PgTransaction;

use super::store::Store;
use crate::model::DeliveryId;
use crate::outbox::{Destination, Event, log};

pub(super) const OTHER_TENANT: &str = "The destination has changed its tenant, and this event is not the new one's. \
    Discard it, or go back to the earlier tenant and retry.";

pub(super) fn is_foreign(event: &Event, destination: &Destination) -> bool {
    destination.tenant().is_some_and(|tenant| event.headers.get("tenant").is_none_or(|own| own != tenant))
}

impl Store {
    /// Fails the other tenants' deliveries that wait under these keys, so that a person need not discard them one after
    /// another. Their lanes must be locked.
    pub async fn fail_foreign(&self, tx: &mut PgTransaction<'_>, keys: &[&str]) -> sqlx::Result<()> {
        let find = sqlx::query_scalar(include_str!("sql/foreign.sql")).bind(self.destination_id).bind(keys);
        let ids: Vec<DeliveryId> = find.fetch_all(&mut **tx).await?;
        log::unpack(tx, ids.clone(), "ready").await?;
        sqlx::query(
            "WITH failed AS (
                 UPDATE outbox.open_row
                 SET state = 'failed', last_attempt_at = statement_timestamp(), last_error = $2, cause = (SELECT outbox.cause_of($2))
                 WHERE id = ANY ($1)
                 RETURNING id
             )
             INSERT INTO outbox.attempt (delivery_id, outcome, relay, error) SELECT id, 'rejected', $3, $2 FROM failed",
        )
        .bind(ids)
        .bind(OTHER_TENANT)
        .bind(&self.relay)
        .execute(&mut **tx)
        .await
        .map(drop)
    }
}
