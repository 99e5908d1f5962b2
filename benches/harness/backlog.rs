//! Events that wait in Sendoff's outbox before a run begins.

use anyhow::Result;

use crate::arrivals::Keys;
use crate::postgres::Database;

pub const EVENT_TYPE: &str = "bench.event";
pub const PAYLOAD_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub struct Backlog {
    pub count: i64,
    pub keys: Keys,
    pub event_type: &'static str,
    /// The field of the payload that holds the event's number.
    pub field: &'static str,
    pub payload_bytes: usize,
}

impl Backlog {
    pub fn new(count: i64, keys: Keys) -> Self {
        Self { count, keys, event_type: EVENT_TYPE, field: "n", payload_bytes: PAYLOAD_BYTES }
    }

    /// The name of the template in which this waits for `receiver`.
    pub fn template(&self, receiver: &str) -> String {
        let receiver = receiver.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("{receiver}_{}_{}_{}_{}", self.count, self.keys.count, self.keys.run, self.payload_bytes)
    }

    /// Each event's share of `secs`, in microseconds.
    pub fn micros_each(&self, secs: f64) -> f64 {
        secs * 1e6 / self.count as f64
    }

    /// The SQL for the key of event `n`.
    pub fn key_sql(&self) -> String {
        format!("'key-' || n / {} % {}", self.keys.run, self.keys.count)
    }

    /// The SQL for the payload of event `n`.
    pub fn payload_sql(&self) -> String {
        let (field, padded) = (self.field, self.payload_bytes - 2);
        format!(r#"rpad('{{"{field}":' || n || ',"pad":"', {padded}, 'x') || '"}}'"#)
    }

    pub async fn load(&self, database: &Database) -> Result<()> {
        self.load_as(database, &format!("'{}'", self.event_type)).await
    }

    /// Writes the rows that the triggers would, several times as fast as they do. None is routed yet. `type_sql` gives
    /// the type of event `n`.
    pub async fn load_as(&self, database: &Database, type_sql: &str) -> Result<()> {
        let (key, payload, last) = (self.key_sql(), self.payload_sql(), self.count - 1);
        let payload_bytes = self.payload_bytes;
        let load = format!(
            "ALTER TABLE outbox.event DISABLE TRIGGER check_event, DISABLE TRIGGER route_event;
             WITH stored AS (
                 INSERT INTO outbox.event (type, key, payload)
                 SELECT {type_sql}, {key}, ({payload})::json FROM generate_series(0, {last}) AS n
                 RETURNING ctid AS address, id, type, key, created_at
             )
             INSERT INTO outbox.log (id, event_address, event_id, type, key, created_at, payload_bytes)
             SELECT nextval('outbox.position'), *, {payload_bytes} FROM stored;
             ALTER TABLE outbox.event ENABLE TRIGGER check_event, ENABLE TRIGGER route_event"
        );
        database.execute(&load).await
    }
}

/// The payload of event `n`, as [`Backlog::payload_sql`] makes it.
pub fn payload(field: &str, n: i64) -> String {
    format!("{:x<1$}\"}}", format!(r#"{{"{field}":{n},"pad":""#), PAYLOAD_BYTES - 2)
}

/// The number in a payload's first field.
pub fn number(payload: &[u8]) -> Option<i64> {
    str::from_utf8(payload.split(|byte| b":,".contains(byte)).nth(1)?).ok()?.trim().parse().ok()
}
