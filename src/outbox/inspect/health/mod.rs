//! The state of the relays and of the database under them.

use chrono::TimeDelta;
use sqlx::PgPool;

use crate::model::{DatabaseHealth, OldTransaction, RelayState, Timestamp};
use crate::outbox::Error;

/// From this age or this many transactions on, an open transaction is worth a person's attention.
const OLD_AGE: TimeDelta = TimeDelta::minutes(5);
/// The same, once dead rows have piled up.
const SHORT_AGE: TimeDelta = TimeDelta::seconds(5);
const OLD_TRANSACTIONS: i64 = 100_000;
const MANY_DEAD_ROWS: i64 = 100_000;
/// In a burst, this many hold about as many deliveries.
const MANY_DEAD_BATCHES: i64 = 5000;

/// Lists each relay's share of each destination.
pub async fn relays(pool: &PgPool) -> Result<Vec<RelayState>, Error> {
    let relays = sqlx::query_as(
        "SELECT relay, name AS destination, count(lane.lane) AS lanes, bool_or(leased_until > now()) AS live,
                max(seen_at) AS last_seen
         FROM outbox.worker
         JOIN outbox.destination ON destination.id = worker.destination_id
         LEFT JOIN outbox.lane ON lane.worker_id = worker.id
         GROUP BY relay, name
         ORDER BY live DESC, relay, name",
    );
    Ok(relays.fetch_all(pool).await?)
}

/// Reads what holds vacuum back, and how far behind it is.
pub async fn database_health(pool: &PgPool) -> Result<DatabaseHealth, Error> {
    let oldest_transaction =
        sqlx::query_as(include_str!("oldest_transaction.sql")).fetch_optional(pool).await?;
    let (now, dead_rows, dead_batches, last_vacuum): (_, i64, i64, _) = sqlx::query_as(
        "SELECT now(), sum(n_dead_tup)::bigint, max(n_dead_tup) FILTER (WHERE relname = 'ready_batch'),
                max(greatest(last_vacuum, last_autovacuum))
         FROM pg_stat_user_tables WHERE relid IN ('outbox.open_row'::regclass, 'outbox.ready_batch'::regclass)",
    )
    .fetch_one(pool)
    .await?;
    // Under traffic that many dead batches are usual between two vacuums, so they only count against a transaction.
    let is_crowded = dead_rows >= MANY_DEAD_ROWS;
    let patience = if is_crowded || dead_batches >= MANY_DEAD_BATCHES { SHORT_AGE } else { OLD_AGE };
    let advice = advise(oldest_transaction.as_ref(), patience, is_crowded, now);
    Ok(DatabaseHealth { oldest_transaction, dead_rows, last_vacuum, advice })
}

fn advise(
    oldest: Option<&OldTransaction>,
    patience: TimeDelta,
    is_crowded: bool,
    now: Timestamp,
) -> Option<String> {
    let is_older = |old: &OldTransaction, age| old.since.is_some_and(|since| now - since >= age);
    let culprit = oldest.filter(|old| is_older(old, patience) || old.age_in_transactions >= OLD_TRANSACTIONS);
    let Some(old) = culprit else {
        return is_crowded.then(|| {
            "Autovacuum usually clears these within minutes. If the count keeps rising, run \
             VACUUM outbox.open_row, outbox.ready_batch; and check that autovacuum is on."
                .to_owned()
        });
    };
    let cure = match (old.pid, old.state.as_deref()) {
        (Some(pid), _) => format!("Let it finish, or end it with SELECT pg_terminate_backend({pid});"),
        (None, Some("replication slot")) => {
            "Let its replica catch up, or drop the slot if it is abandoned.".into()
        }
        (None, _) => "End it with COMMIT PREPARED or ROLLBACK PREPARED.".into(),
    };
    Some(format!(
        "Nothing is lost, but the tables grow while this keeps vacuum from clearing dead rows. {cure}"
    ))
}
