use std::collections::BTreeMap;

use serde::Deserialize;

use super::Failure;
use crate::model::{EventId, Timestamp};

/// A stored event, as a handler or a sink receives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    pub id: EventId,
    pub event_type: String,
    pub key: Option<String>,
    /// The JSON text, as the producer wrote it.
    pub payload: String,
    /// Names are HTTP tokens, and values hold no control characters.
    pub headers: BTreeMap<String, String>,
    /// The `aggregatetype` of a Debezium-shaped insert.
    pub aggregate_type: Option<String>,
    pub created_at: Timestamp,
}

impl Event {
    /// Makes an event that was never stored, for testing a handler or a sink.
    pub fn new(event_type: impl Into<String>, key: Option<&str>, payload: impl Into<String>) -> Self {
        Self {
            id: EventId(uuid::Uuid::now_v7()),
            event_type: event_type.into(),
            key: key.map(str::to_owned),
            payload: payload.into(),
            headers: BTreeMap::new(),
            aggregate_type: None,
            created_at: chrono::Utc::now(),
        }
    }

    /// Reads the payload. A wrong shape is a [`Failure::Reject`], since no retry would change it.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Failure> {
        serde_json::from_str(&self.payload).map_err(|error| {
            Failure::Reject(format!("The payload is not a valid {}: {error}", self.event_type))
        })
    }
}
