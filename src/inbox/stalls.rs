//! Where consumers cannot go on. It is kept in the database, since whoever alerts may be another process.

use sqlx::PgPool;

use crate::outbox::Error;

/// The type of a parked record that stands for those which the broker's client could not read, and passed over.
pub(super) const UNREADABLE: &str = "sendoff.unreadable";

/// Says what keeps this database's consumers from reading, in a sentence each, and 20 at most. The sentences
/// hold nothing of any record.
pub async fn stalls(pool: &PgPool) -> Result<Vec<String>, Error> {
    // A stall outlasts its consumer's restart, but not a consumer that is gone for good.
    let stalls = sqlx::query_scalar(
        "SELECT format('The consumer %s %s', consumer, cause)
         FROM outbox.consumer_stall WHERE seen_at > now() - interval '1 day'
         UNION
         SELECT format('The consumer %s passed over records that are damaged or deleted, and parked a note.', consumer)
         FROM outbox.parked_record WHERE event_type = $1 AND event_id IS NULL AND discarded_at IS NULL
         ORDER BY 1 LIMIT 20",
    );
    Ok(stalls.bind(UNREADABLE).fetch_all(pool).await?)
}

/// Stores the cause of each place that has one, and clears the places that have none.
#[cfg(feature = "kafka")]
pub(super) async fn store(
    pool: &PgPool,
    consumer: &str,
    findings: &std::collections::BTreeMap<String, Option<String>>,
) -> sqlx::Result<()> {
    let store = sqlx::query(
        "WITH finding AS (
             SELECT * FROM unnest($2::text[], $3::text[]) AS finding (place, cause)
         ), cleared AS (
             DELETE FROM outbox.consumer_stall
             WHERE consumer = $1 AND place IN (SELECT place FROM finding WHERE cause IS NULL)
         )
         INSERT INTO outbox.consumer_stall (consumer, place, cause)
         SELECT $1, place, cause FROM finding WHERE cause IS NOT NULL
         ON CONFLICT (consumer, place) DO UPDATE SET cause = excluded.cause, seen_at = now()",
    );
    let (places, causes): (Vec<_>, Vec<_>) = findings.clone().into_iter().unzip();
    store.bind(consumer).bind(places).bind(causes).execute(pool).await.map(drop)
}
