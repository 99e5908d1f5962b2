use serde::de::IgnoredAny;

use super::stalls::UNREADABLE;
use crate::model::EventId;
use crate::outbox::Event;

/// Headers that describe the event, and are not its own.
const ENVELOPE: [&str; 2] = ["id", "content-type"];

/// A message as a broker gave it. Nothing in it is trusted to be well formed.
///
/// The event's id is the UUID in the header `id` or `ce_id`. Its type is the header `ce_type`, `type` or
/// `eventType`, and `unknown` if there is none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Record {
    /// Where it was read, for a person to find it again. It must differ from one message to the next: it
    /// tells a discarded record that is read again from an event that is sent again.
    pub origin: String,
    pub key: Option<Vec<u8>>,
    pub headers: Vec<(String, Vec<u8>)>,
    /// The JSON payload.
    pub value: Vec<u8>,
}

impl Record {
    pub fn new(origin: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        Self { origin: origin.into(), key: None, headers: Vec::new(), value: value.into() }
    }

    pub fn key(mut self, key: impl Into<Vec<u8>>) -> Self {
        self.key = Some(key.into());
        self
    }

    pub fn header(mut self, name: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Reads the event, or says why the record holds none.
    pub(super) fn event(&self) -> Result<Event, String> {
        if self.event_type() == Some(UNREADABLE) && self.event_id().is_none() {
            return Err(format!(
                "Records could not be read, and were passed over: {}",
                String::from_utf8_lossy(&self.value)
            ));
        }
        let id = self.event_id().ok_or("The record has no `id` or `ce_id` header that holds a UUID.")?;
        let payload = str::from_utf8(&self.value).map_err(|_| "The record's value is not UTF-8.")?;
        serde_json::from_str::<IgnoredAny>(payload)
            .map_err(|error| format!("The record's value is not JSON: {error}."))?;
        let key = self.key.as_deref().map(str::from_utf8).transpose();
        let key = key.map_err(|_| "The record's key is not UTF-8.")?;

        let mut event = Event::new(self.event_type().unwrap_or("unknown"), key, payload);
        event.id = id;
        if let Some(time) = self.text("ce_time").and_then(|time| time.parse().ok()) {
            event.created_at = time;
        }
        event.headers = (self.headers.iter())
            .filter(|(name, _)| is_own_header(name))
            .filter_map(|(name, value)| Some((name.clone(), as_text(value)?.to_owned())))
            .collect();
        Ok(event)
    }

    pub(super) fn event_id(&self) -> Option<EventId> {
        ["id", "ce_id"].into_iter().find_map(|name| self.text(name)?.parse().ok())
    }

    pub(super) fn event_type(&self) -> Option<&str> {
        let named = ["ce_type", "type", "eventType"].into_iter().find_map(|name| self.text(name));
        named.filter(|name| name.chars().count() <= 255)
    }

    /// The last header of this name, if it is text.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.headers.iter().rfind(|(other, _)| other == name).and_then(|(_, value)| as_text(value))
    }
}

fn as_text(value: &[u8]) -> Option<&str> {
    str::from_utf8(value).ok().filter(|text| !text.contains(char::is_control))
}

fn is_own_header(name: &str) -> bool {
    let is_token = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_token && !name.starts_with("ce_") && !ENVELOPE.contains(&name)
}
