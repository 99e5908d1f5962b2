//! Events with their deliveries in brief, for a search across databases.

use chrono::TimeDelta;
use sqlx::PgPool;
use uuid::Uuid;

use super::search;
use crate::model::{EventId, Sighting, Timestamp};
use crate::outbox::Error;

/// An index of traces would cost every producer. An event's id begins with its time, so those near a moment are read instead.
const NEAR: TimeDelta = TimeDelta::minutes(2);
const MAX_EVENTS: i64 = 100;

#[derive(sqlx::FromRow)]
pub(crate) struct Traced {
    /// The trace id in its `traceparent` header.
    pub trace: Option<String>,
    #[sqlx(flatten)]
    pub sighting: Sighting,
}

/// The events with these ids, and the unrouted ones with this key.
pub(crate) async fn events_with(
    pool: &PgPool,
    ids: &[EventId],
    key: Option<&str>,
) -> Result<Vec<Traced>, Error> {
    let mut tx = search::begin_routed(pool).await?;
    search::look_up(&mut tx).await?;
    let query = sqlx::query_as(concat!(
        "WITH chosen AS (
             SELECT unnest($1::uuid[]) AS id
             UNION (SELECT event_id FROM outbox.unrouted WHERE key <> '' AND key = $2 LIMIT $3))",
        include_str!("sightings.sql")
    ));
    let ids = Vec::from_iter(ids.iter().map(|id| id.0));
    query
        .bind(ids)
        .bind(key)
        .bind(MAX_EVENTS)
        .persistent(false)
        .fetch_all(&mut *tx)
        .await
        .map_err(search::explain)
}

/// The events of these traces that were enqueued near one of the `moments`.
pub(crate) async fn events_of_traces(
    pool: &PgPool,
    traces: &[String],
    moments: &[Timestamp],
) -> Result<Vec<Traced>, Error> {
    let first_id = |at: Timestamp| Uuid::from_u128((at.timestamp_millis().max(0) as u128) << 80);
    let mut moments = moments.to_vec();
    moments.sort();
    let spans = moments.chunk_by(|one, next| *next - *one <= NEAR * 2);
    let (from, to): (Vec<_>, Vec<_>) =
        spans.map(|span| (first_id(span[0] - NEAR), first_id(span[span.len() - 1] + NEAR))).unzip();
    let mut tx = search::begin_routed(pool).await?;
    search::look_up(&mut tx).await?;
    let query = sqlx::query_as(concat!(
        "WITH chosen AS (
             SELECT near.id FROM unnest($1::uuid[], $2::uuid[]) AS span (first_id, last_id), LATERAL (
                 SELECT id FROM outbox.event
                 WHERE id BETWEEN first_id AND last_id AND substr(headers ->> 'traceparent', 4, 32) = ANY ($3) OFFSET 0
             ) AS near LIMIT $4)",
        include_str!("sightings.sql")
    ));
    let query = query.bind(from).bind(to).bind(traces).bind(MAX_EVENTS).persistent(false);
    query.fetch_all(&mut *tx).await.map_err(search::explain)
}
