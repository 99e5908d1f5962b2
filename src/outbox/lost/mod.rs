//! Stored events that have no outcome, which nothing in a healthy database leads to.

use sqlx::{PgConnection, PgTransaction};

use super::backfill;
use crate::model::EventId;

/// The events that nothing refers to, and those with a row in the log that nothing will read, oldest first.
pub(crate) async fn lost_events(connection: &mut PgConnection) -> sqlx::Result<Vec<EventId>> {
    sqlx::query_scalar(include_str!("find.sql")).persistent(false).fetch_all(connection).await
}

/// Routes them again, in this order, to the destinations that take them and have not had them.
pub(crate) async fn recover(tx: &mut PgTransaction<'_>, events: &[EventId]) -> sqlx::Result<()> {
    sqlx::raw_sql(
        "SELECT pg_advisory_xact_lock(hashtext('sendoff destinations')); SELECT pg_advisory_xact_lock(hashtext('sendoff history'));
         SELECT outbox.catch_up_position()",
    )
    .execute(&mut **tx)
    .await?;
    sqlx::query(include_str!("forget.sql")).bind(events).persistent(false).execute(&mut **tx).await?;
    let request = sqlx::query_scalar(include_str!("recover.sql")).bind(events).persistent(false);
    let destinations: Vec<i32> = request.fetch_all(&mut **tx).await?;
    backfill::announce(tx, &destinations).await
}
