//! Reading events, apart from their deliveries.

use std::collections::BTreeMap;

use sqlx::PgPool;
use sqlx::types::Json;

use super::search;
use crate::model::{EventDetail, EventId, SkippedEvent, Timestamp};
use crate::outbox::{Error, Event};

type Row = (EventId, String, Option<String>, String, Json<BTreeMap<String, String>>, Timestamp);

/// An event, and why each destination got it or did not.
pub(crate) async fn event(pool: &PgPool, id: EventId) -> Result<EventDetail, Error> {
    let mut tx = search::begin_routed(pool).await?;
    let row = sqlx::query_as(
        "SELECT id, type, key, payload::text, coalesce(headers, '{}'), created_at FROM outbox.event WHERE id = $1",
    );
    let missing = || Error::NotFound(format!("There is no event {id}. It may be older than the retention."));
    let row: Option<Row> = row.bind(id).fetch_optional(&mut *tx).await?;
    let (id, event_type, key, payload, Json(headers), created_at) = row.ok_or_else(missing)?;
    search::look_up(&mut tx).await?;
    let destinations =
        sqlx::query_as(include_str!("fates.sql")).bind(id).persistent(false).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(EventDetail { id, event_type, key, payload, headers, created_at, destinations })
}

/// Up to `limit` of the newest events of these types and this tenant, from among the newest 100,000 of all.
pub(crate) async fn recent_events(
    pool: &PgPool,
    types: &[String],
    tenant: Option<&str>,
    limit: i64,
) -> Result<Vec<Event>, Error> {
    let mut tx = search::begin(pool).await?;
    let rows =
        sqlx::query_as(include_str!("recent.sql")).bind(types).bind(tenant).bind(limit).persistent(false);
    let rows: Vec<Row> = rows.fetch_all(&mut *tx).await.map_err(search::explain)?;
    tx.commit().await?;
    Ok(rows.into_iter().map(event_of).collect())
}

/// An event as a delivery with this amendment gave it to its sink, unless it is erased or gone.
pub(crate) async fn event_as_sent(
    pool: &PgPool,
    id: EventId,
    amended: Option<String>,
) -> Result<Option<Event>, Error> {
    let row = sqlx::query_as(
        "SELECT id, type, key, coalesce($2, payload::text),
                coalesce(headers, '{}') || CASE WHEN $2 IS NULL THEN '{}'::jsonb ELSE '{\"sendoff-amended\": \"true\"}' END,
                created_at
         FROM outbox.event WHERE id = $1 AND erased_at IS NULL",
    );
    Ok(row.bind(id).bind(amended).fetch_optional(pool).await?.map(event_of))
}

fn event_of((id, event_type, key, payload, Json(headers), created_at): Row) -> Event {
    Event { id, event_type, key, payload, headers, aggregate_type: None, created_at }
}

/// The latest few events that a destination's filter turned down.
pub(crate) async fn turned_down(pool: &PgPool, destination: &str) -> Result<Vec<SkippedEvent>, Error> {
    let latest = sqlx::query_as(
        "SELECT event_id, type AS event_type, key, at FROM outbox.skipped
         WHERE destination_id = (SELECT id FROM outbox.destination WHERE name = $1) AND left_out_by IS NULL ORDER BY at DESC LIMIT 5",
    );
    Ok(latest.bind(destination).fetch_all(pool).await?)
}
