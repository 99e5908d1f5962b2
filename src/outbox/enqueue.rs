use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use sqlx::types::Json;
use sqlx::{PgPool, PgTransaction};

use super::{Error, trace};
use crate::model::EventId;

/// The payload limit of a new database, in bytes: just under what a stock Kafka broker takes.
pub const DEFAULT_PAYLOAD_LIMIT: u32 = 1_000_000;
pub(crate) const MAX_PAYLOAD_LIMIT: u32 = 64 << 20;

/// An event to [`enqueue`].
#[derive(Clone, Debug)]
#[must_use]
pub struct NewEvent {
    event_type: String,
    payload: String,
    key: Option<String>,
    headers: BTreeMap<String, String>,
    delay: Option<Duration>,
    idempotency_key: Option<String>,
}

impl NewEvent {
    /// An event whose payload is `payload` as JSON. The type has 1 to 255 characters, and no space or `*`.
    pub fn new(event_type: impl Into<String>, payload: &impl Serialize) -> Result<Self, Error> {
        let payload = serde_json::to_string(payload)
            .map_err(|error| Error::Invalid(format!("The payload cannot be written as JSON: {error}.")))?;
        Ok(Self::raw(event_type, payload))
    }

    /// An event whose payload is this JSON text, byte for byte.
    pub fn raw(event_type: impl Into<String>, json: impl Into<String>) -> Self {
        Self {
            event_type: event_type.into(),
            payload: json.into(),
            key: None,
            headers: BTreeMap::new(),
            delay: None,
            idempotency_key: None,
        }
    }

    /// Events that share a key (1 to 255 characters) reach each destination in commit order.
    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Adds a header, which travels with the event. All of them may take 8,192 bytes as JSON.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    /// Holds the event back for this long. It joins the end of its key's line when the time comes.
    pub fn delay(mut self, delay: Duration) -> Self {
        self.delay = Some(delay);
        self
    }

    /// If an event of this type is already stored with this key, enqueuing gives its id and stores nothing.
    pub fn idempotency_key(mut self, key: impl Into<String>) -> Self {
        self.idempotency_key = Some(key.into());
        self
    }
}

/// Stores an event in `tx`. It exists, and is delivered, if and only if `tx` commits.
///
/// A refusal is an [`Error::Invalid`]. Like any failed statement it aborts `tx`, so the change cannot
/// commit without its event.
pub async fn enqueue(tx: &mut PgTransaction<'_>, event: &NewEvent) -> Result<EventId, Error> {
    sqlx::query_scalar("SELECT outbox.enqueue($1, $2, $3, $4, make_interval(secs => $5), $6)")
        .bind(&event.event_type)
        .bind(&event.key)
        .bind(&event.payload)
        .bind(headers(event))
        .bind(delay_secs(event))
        .bind(&event.idempotency_key)
        .fetch_one(&mut **tx)
        .await
        .map_err(refusal)
}

/// Stores several events in order with one statement, and gives their ids in that order.
pub async fn enqueue_all(tx: &mut PgTransaction<'_>, events: &[NewEvent]) -> Result<Vec<EventId>, Error> {
    sqlx::query_scalar(
        "SELECT outbox.enqueue(type, key, payload, headers, make_interval(secs => delay), idempotency_key)
         FROM unnest($1, $2, $3, $4, $5, $6) WITH ORDINALITY AS e (type, key, payload, headers, delay, idempotency_key, n)
         ORDER BY n",
    )
    .bind(events.iter().map(|event| event.event_type.as_str()).collect::<Vec<_>>())
    .bind(events.iter().map(|event| event.key.as_deref()).collect::<Vec<_>>())
    .bind(events.iter().map(|event| event.payload.as_str()).collect::<Vec<_>>())
    .bind(events.iter().map(headers).collect::<Vec<_>>())
    .bind(events.iter().map(delay_secs).collect::<Vec<_>>())
    .bind(events.iter().map(|event| event.idempotency_key.as_deref()).collect::<Vec<_>>())
    .fetch_all(&mut **tx)
    .await
    .map_err(refusal)
}

/// Sets the largest payload that any producer of this database may enqueue, from 1 byte to 64 MiB.
pub async fn set_payload_limit(pool: &PgPool, bytes: u32) -> Result<(), Error> {
    if !(1..=MAX_PAYLOAD_LIMIT).contains(&bytes) {
        return Err(Error::Invalid(format!("The payload limit must be 1 to 67108864 bytes, not {bytes}.")));
    }
    sqlx::query("UPDATE outbox.setting SET max_payload_bytes = $1 WHERE max_payload_bytes <> $1")
        .bind(i64::from(bytes))
        .execute(pool)
        .await?;
    Ok(())
}

fn headers(event: &NewEvent) -> Option<Json<Cow<'_, BTreeMap<String, String>>>> {
    let mut headers = Cow::Borrowed(&event.headers);
    if let Some(traceparent) = trace::current() {
        headers.to_mut().entry(trace::HEADER.to_owned()).or_insert(traceparent);
    }
    (!headers.is_empty()).then_some(Json(headers))
}

fn delay_secs(event: &NewEvent) -> Option<f64> {
    // PostgreSQL 15 lets a huge interval wrap round. This cap is still far past the last time accepted.
    event.delay.map(|delay| delay.as_secs_f64().min(1e12))
}

/// SQLSTATE class 22 is bad data: the event's checks, text that is not JSON, or a NUL character.
fn refusal(error: sqlx::Error) -> Error {
    match error.as_database_error().map(|error| (error.code().unwrap_or_default(), error.message())) {
        Some((code, message)) if code == "22023" => Error::Invalid(message.to_owned()),
        Some((code, message)) if code.starts_with("22") => {
            Error::Invalid(format!("The event was refused: {message}."))
        }
        _ => error.into(),
    }
}
