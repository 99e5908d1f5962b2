use std::collections::HashSet;
use std::time::Duration;

use sqlx::{PgPool, PgTransaction};

use crate::model::EventId;
use crate::outbox::{Error, Event, Failure, Handler};

const PURGE_BATCH: u64 = 5000;

/// A handler that passes each event on to another at most once, by recording its id in the same transaction.
pub struct Once<H> {
    pub(super) consumer: String,
    pub(super) inner: H,
}

impl<H: Handler> Once<H> {
    pub fn new(consumer: impl Into<String>, handler: H) -> Self {
        Self { consumer: consumer.into(), inner: handler }
    }

    /// Records the events' ids, and gives the events that are new, in order.
    pub(super) async fn admit(
        &self,
        tx: &mut PgTransaction<'_>,
        events: &[Event],
    ) -> sqlx::Result<Vec<Event>> {
        // An instance that is applying the same event makes this wait for its outcome. The ids are sorted
        // so that two of them cannot deadlock.
        let new: Vec<EventId> = sqlx::query_scalar(
            "INSERT INTO outbox.inbox (consumer, event_id)
             SELECT $1, id FROM unnest($2::uuid[]) AS id ORDER BY id
             ON CONFLICT DO NOTHING
             RETURNING event_id",
        )
        .bind(&self.consumer)
        .bind(events.iter().map(|event| event.id.0).collect::<Vec<_>>())
        .fetch_all(&mut **tx)
        .await?;
        let mut new: HashSet<_> = new.into_iter().collect();
        Ok(events.iter().filter(|event| new.remove(&event.id)).cloned().collect())
    }
}

impl<H: Handler> Handler for Once<H> {
    async fn handle(&self, tx: &mut PgTransaction<'_>, events: &[Event]) -> Result<(), Failure> {
        let new = self.admit(tx, events).await?;
        if new.is_empty() { Ok(()) } else { self.inner.handle(tx, &new).await }
    }
}

/// Forgets the events that `consumer` received over `age` ago, in small batches, and gives their number.
///
/// A repeat of a forgotten event reaches the handler again, so keep `age` above the broker's retention.
pub async fn purge(pool: &PgPool, consumer: &str, age: Duration) -> Result<u64, Error> {
    let mut purged = 0;
    loop {
        let batch = sqlx::query(
            "DELETE FROM outbox.inbox WHERE ctid = ANY (ARRAY(
                 SELECT ctid FROM outbox.inbox
                 WHERE consumer = $1 AND received_at < now() - make_interval(secs => $2)
                 LIMIT $3 FOR UPDATE SKIP LOCKED))",
        );
        let batch = batch.bind(consumer).bind(age.as_secs_f64().min(1e10)).bind(PURGE_BATCH.cast_signed());
        let deleted = batch.execute(pool).await?.rows_affected();
        purged += deleted;
        if deleted < PURGE_BATCH {
            return Ok(purged);
        }
    }
}

/// Does the same for every consumer in this database.
#[cfg(feature = "ssr")]
pub(crate) async fn purge_all(pool: &PgPool, age: Duration) -> Result<(), Error> {
    let mut after: Option<String> = None;
    loop {
        let next = sqlx::query_scalar(match after {
            None => "SELECT min(consumer) FROM outbox.inbox WHERE $1::text IS NULL",
            Some(_) => "SELECT min(consumer) FROM outbox.inbox WHERE consumer > $1",
        });
        after = next.bind(after).fetch_one(pool).await?;
        let Some(consumer) = &after else { return Ok(()) };
        purge(pool, consumer, age).await?;
    }
}
