//! Turning the rows that a poll has found into jobs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::postgres::PgRow;
use sqlx::types::Json;
use sqlx::{Connection, PgTransaction, Row};

use super::memory::{is_large, read_ahead_cost};
use super::poll::LaneState;
use super::store::{Fence, Store};
use super::ticket::{Job, Suspicion, Ticket};
use super::window::Room;
use crate::model::{DeliveryId, EventId, Timestamp};
use crate::outbox::Event;

pub(super) struct ReadyRow {
    id: DeliveryId,
    pub pos: i64,
    pub fence: Fence,
    /// Its place among the rows read from its lane, counted from 1.
    pub rank: usize,
    event_id: EventId,
    event_type: String,
    key: Option<String>,
    created_at: Timestamp,
    payload_bytes: i32,
    retry_count: i32,
    pub outage_count: i32,
    suspicion: Suspicion,
    pub secs_since_attempt: Option<f64>,
    /// The position of the first waiting, shelved or FAILED delivery with its key.
    first_held: Option<i64>,
    body: Option<Body>,
}

/// An event's payload, headers and aggregate type.
type Body = (String, Option<Json<BTreeMap<String, String>>>, Option<String>);

fn read_body(row: &PgRow, first: usize) -> sqlx::Result<Option<Body>> {
    let Some(payload) = row.try_get(first)? else { return Ok(None) };
    Ok(Some((payload, row.try_get(first + 1)?, row.try_get(first + 2)?)))
}

/// How many of the first rows there is room for.
pub(super) fn fitting<'a>(rows: impl IntoIterator<Item = &'a ReadyRow>, room: &Room) -> usize {
    let (mut bytes, mut memory) = (0, 0);
    let fits = |row: &&ReadyRow| {
        let has_room = bytes < room.bytes && memory < room.memory;
        bytes += row.payload_bytes as usize;
        memory += read_ahead_cost(row.payload_bytes as usize);
        has_room
    };
    rows.into_iter().take(room.rows).take_while(fits).count()
}

/// Reads the events that did not come with their rows, apart from the large ones.
pub(super) async fn load(tx: &mut PgTransaction<'_>, mut rows: Vec<ReadyRow>) -> sqlx::Result<Vec<Job>> {
    let mut missing = Vec::from_iter(rows.iter_mut().filter(|row| row.body.is_none() && !row.is_large()));
    if !missing.is_empty() {
        let bodies = bodies(tx, missing.iter().map(|row| (row.id, row.event_id)).unzip()).await?;
        missing.iter_mut().zip(bodies).for_each(|(row, body)| row.body = body);
    }
    Ok(rows.into_iter().map(ReadyRow::into_job).collect())
}

async fn bodies(
    tx: &mut PgTransaction<'_>,
    (ids, events): (Vec<DeliveryId>, Vec<EventId>),
) -> sqlx::Result<Vec<Option<Body>>> {
    let query = sqlx::query(
        "SELECT body.* FROM unnest($1::bigint[], $2::uuid[]) AS wanted (id, event_id)
         LEFT JOIN LATERAL outbox.body_of(id, event_id) AS body ON true",
    );
    query.bind(ids).bind(events).try_map(|row| read_body(&row, 0)).fetch_all(&mut **tx).await
}

/// Gives an event its body, and says whether there was one.
fn fill(event: &mut Event, body: Option<Body>) -> bool {
    let has_body = body.is_some();
    let (payload, headers, aggregate_type) = body.unwrap_or_default();
    (event.payload, event.aggregate_type) = (payload, aggregate_type);
    event.headers = headers.map(|Json(headers)| headers).unwrap_or_default();
    has_body
}

impl Store {
    /// Reads the large ones among an attempt's events.
    pub async fn load_large(&self, tickets: &mut [Ticket], events: &mut [Event]) -> sqlx::Result<()> {
        let mut large =
            Vec::from_iter(tickets.iter_mut().zip(events).filter(|(ticket, _)| ticket.is_large()));
        let mut connection = self.warm.take().await?;
        let mut tx = connection.begin_with(self.opening()).await?;
        let bodies =
            bodies(&mut tx, large.iter().map(|(ticket, event)| (ticket.id, event.id)).unzip()).await?;
        tx.commit().await?;
        connection.shrink_buffers();
        self.warm.keep(connection);
        large.iter_mut().zip(bodies).for_each(|((ticket, event), body)| ticket.has_event = fill(event, body));
        Ok(())
    }
}

impl ReadyRow {
    /// Columns are taken by number, since looking each up by name costs more than decoding it.
    pub fn read(row: &PgRow, lanes: &[LaneState]) -> sqlx::Result<Self> {
        Ok(Self {
            fence: lanes[row.try_get::<i64, _>(0)? as usize - 1].fence,
            rank: 0,
            id: row.try_get(1)?,
            pos: row.try_get(2)?,
            event_id: row.try_get(3)?,
            event_type: row.try_get(4)?,
            key: row.try_get(5)?,
            created_at: row.try_get(6)?,
            payload_bytes: row.try_get(7)?,
            retry_count: row.try_get::<Option<_>, _>(8)?.unwrap_or(0),
            outage_count: row.try_get::<Option<_>, _>(9)?.unwrap_or(0),
            suspicion: row.try_get::<Option<_>, _>(10)?.unwrap_or(Suspicion::None),
            secs_since_attempt: row.try_get(11)?,
            first_held: row.try_get(12)?,
            body: read_body(row, 13)?,
        })
    }

    /// Whether it stands behind a held delivery with its key.
    pub fn is_blocked(&self) -> bool {
        self.first_held.is_some_and(|pos| pos < self.pos)
    }

    pub fn ticket(&self) -> Ticket {
        let since_attempt = self.secs_since_attempt.map(|secs| Duration::from_secs_f64(secs.max(0.0)));
        Ticket {
            id: self.id,
            pos: self.pos,
            fence: self.fence,
            key: self.key.as_deref().map(Arc::from),
            bytes: self.payload_bytes as usize,
            retry_count: self.retry_count as u32,
            outage_count: self.outage_count as u32,
            last_attempt: since_attempt.and_then(|age| Instant::now().checked_sub(age)),
            suspicion: self.suspicion,
            detour: None,
            key_has_held: self.first_held.is_some(),
            has_event: true,
            version: None,
            batch_cap: if self.suspicion == Suspicion::None { usize::MAX } else { 1 },
        }
    }

    fn is_large(&self) -> bool {
        is_large(self.payload_bytes as usize)
    }

    fn into_job(self) -> Job {
        let (mut ticket, is_large) = (self.ticket(), self.is_large());
        let Self { event_id: id, event_type, key, created_at, body, .. } = self;
        let (payload, headers) = Default::default();
        let mut event = Event { id, event_type, key, payload, headers, aggregate_type: None, created_at };
        ticket.has_event = fill(&mut event, body) || is_large;
        Job { ticket, event }
    }
}
