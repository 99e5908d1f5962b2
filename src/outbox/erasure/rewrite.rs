//! Rewriting the error texts that are stored.

use sqlx::PgPool;

use crate::outbox::Error;

/// Gives each stored error to `rewrite` with its destination's id, and stores what that returns in its place.
///
/// Each statement changes one delivery and commits, so no relay waits for it, and it can be repeated.
pub(crate) async fn rewrite_errors(
    pool: &PgPool,
    rewrite: impl Fn(i32, &str) -> Option<String>,
) -> Result<(), Error> {
    let changed = |destination_id, error: &str| rewrite(destination_id, error).filter(|new| new != error);
    let mut after = (0, 0);
    loop {
        let attempts = sqlx::query_as(
            "SELECT delivery_id, id, error,
                    (SELECT destination_id FROM outbox.delivery WHERE delivery.id = delivery_id LIMIT 1)
             FROM outbox.attempt WHERE (delivery_id, id) > ($1, $2) AND error IS NOT NULL
             ORDER BY delivery_id, id LIMIT 1000",
        );
        let mut attempts: Vec<(i64, i64, String, Option<i32>)> =
            attempts.bind(after.0).bind(after.1).fetch_all(pool).await?;
        let Some(&(delivery_id, id, ..)) = attempts.last() else { break };
        after = (delivery_id, id);
        attempts.dedup_by(|one, other| (one.0, &one.2) == (other.0, &other.2));
        for (delivery_id, _, error, destination_id) in attempts {
            let Some(new) = destination_id.and_then(|id| changed(id, &error)) else { continue };
            // In this order, a delivery that finishes meanwhile is not missed, and neither is one after a crash.
            for update in [
                "UPDATE outbox.open_row SET last_error = $3, cause = CASE WHEN cause IS NOT NULL THEN outbox.cause_of($3) END
                 WHERE id = $1 AND last_error = $2",
                "UPDATE outbox.finished_delivery
                 SET last_error = $3, cause = CASE WHEN cause IS NOT NULL THEN outbox.cause_of($3) END
                 WHERE id = $1 AND last_error = $2",
                "UPDATE outbox.attempt SET error = $3 WHERE delivery_id = $1 AND error = $2",
            ] {
                sqlx::query(update).bind(delivery_id).bind(&error).bind(&new).execute(pool).await?;
            }
        }
    }
    let outages =
        sqlx::query_as("SELECT id, outage_error FROM outbox.destination WHERE outage_error IS NOT NULL");
    let outages: Vec<(i32, String)> = outages.fetch_all(pool).await?;
    for (id, error) in outages {
        let Some(new) = changed(id, &error) else { continue };
        let update = sqlx::query(
            "UPDATE outbox.destination SET outage_error = $3 WHERE id = $1 AND outage_error = $2",
        );
        update.bind(id).bind(error).bind(new).execute(pool).await?;
    }
    Ok(())
}
