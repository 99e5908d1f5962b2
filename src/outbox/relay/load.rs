//! Turning the rows that a poll has found into jobs.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::postgres::PgRow;
use sqlx::types::Json;
use sqlx::{PgTransaction, Row};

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
}

type Body = (EventId, String, Option<Json<BTreeMap<String, String>>>, Option<String>);

/// The position of the first waiting, shelved or FAILED delivery of each key that has one.
pub(super) type Holders = HashMap<String, i64>;

/// Keeps as many of the first rows as there is room for.
pub(super) fn fit(rows: &mut Vec<ReadyRow>, room: &Room) {
    let starts =
        rows.iter().scan(0, |bytes, row| Some(std::mem::replace(bytes, *bytes + row.payload_bytes as usize)));
    rows.truncate(starts.take(room.rows).take_while(|&start| start < room.bytes).count());
}

impl Store {
    /// Reads the rows' events.
    pub async fn load(
        &self,
        tx: &mut PgTransaction<'_>,
        rows: Vec<ReadyRow>,
        holders: &Holders,
    ) -> sqlx::Result<Vec<Job>> {
        let mut bodies: HashMap<EventId, (usize, Option<Body>)> = HashMap::with_capacity(rows.len());
        rows.iter().for_each(|row| bodies.entry(row.event_id).or_default().0 += 1);
        let found: Vec<Body> = sqlx::query_as(
            "SELECT id, payload::text, headers, aggregatetype FROM outbox.event WHERE id = ANY ($1)",
        )
        .bind(rows.iter().map(|row| row.event_id).collect::<Vec<_>>())
        .fetch_all(&mut **tx)
        .await?;
        for body in found {
            let (_, slot) = bodies.entry(body.0).or_default();
            *slot = Some(body);
        }
        // An event that was resent may have several deliveries here. The last takes the body, and copies nothing.
        let job = |row: ReadyRow| {
            let (uses, body) = bodies.entry(row.event_id).or_default();
            *uses -= 1;
            row.into_job(if *uses == 0 { body.take() } else { body.clone() }, holders)
        };
        Ok(rows.into_iter().map(job).collect())
    }

    pub async fn holders(&self, tx: &mut PgTransaction<'_>, rows: &[ReadyRow]) -> sqlx::Result<Holders> {
        // A key that comes twice is only looked up twice, which is cheaper than sorting them all.
        let mut keys: Vec<&str> = rows.iter().filter_map(|row| row.key.as_deref()).collect();
        keys.dedup();
        let query = sqlx::query_as(include_str!("sql/first_held.sql")).bind(self.destination_id).bind(keys);
        Ok(query.fetch_all(&mut **tx).await?.into_iter().collect())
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
            retry_count: row.try_get(8)?,
            outage_count: row.try_get(9)?,
            suspicion: row.try_get(10)?,
            secs_since_attempt: row.try_get(11)?,
        })
    }

    /// Whether it stands behind a held delivery with its key.
    pub fn is_blocked(&self, holders: &Holders) -> bool {
        self.key.as_ref().and_then(|key| holders.get(key)).is_some_and(|&pos| pos < self.pos)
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
            key_has_held: false,
            has_event: true,
            batch_cap: if self.suspicion == Suspicion::None { usize::MAX } else { 1 },
        }
    }

    fn into_job(self, body: Option<Body>, holders: &Holders) -> Job {
        let mut ticket = self.ticket();
        ticket.key_has_held = self.key.as_ref().is_some_and(|key| holders.contains_key(key));
        if body.is_none() {
            (ticket.has_event, ticket.batch_cap) = (false, 1);
        }
        let (id, payload, headers, aggregate_type) =
            body.unwrap_or((self.event_id, String::new(), None, None));
        let headers = headers.map(|Json(headers)| headers).unwrap_or_default();
        let Self { event_type, key, created_at, .. } = self;
        Job { ticket, event: Event { id, event_type, key, payload, headers, aggregate_type, created_at } }
    }
}
