//! An event as a filter or a template sees it.

use std::collections::HashMap;

use chrono::SecondsFormat;
use indexmap::IndexMap;
use minijinja::value::Object;
use minijinja::{State, Value};
use serde_json::value::RawValue;

use super::output;
use crate::outbox::Event;

pub(super) const VARIABLES: [&str; 6] = ["id", "type", "key", "headers", "created_at", "payload"];
pub(super) const MAX_DEPTH: usize = 128;
/// No template can spell this name.
const NOTES: &str = "the notes";
/// A number that is written in this many characters or fewer has a double of its own.
const EXACT_CHARS: usize = 15;

/// What writing needs to know beside the values.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// How the payload wrote each number that is held as a double, by its bits.
    pub spellings: HashMap<u64, String>,
    pub max_bytes: usize,
}

impl Object for Notes {}

impl Notes {
    pub fn of(state: &State<'_, '_>) -> std::sync::Arc<Self> {
        state.lookup(NOTES).and_then(|notes| notes.downcast_object()).unwrap_or_default()
    }

    fn read(&mut self, text: &str, depth: usize) -> Result<Value, String> {
        if depth > MAX_DEPTH {
            return Err(format!("the payload is nested over {MAX_DEPTH} deep"));
        }
        let unreadable = |error| format!("the payload cannot be read: {error}");
        Ok(match text.as_bytes().first() {
            Some(b'{') => {
                let fields: IndexMap<String, &RawValue> = serde_json::from_str(text).map_err(unreadable)?;
                let fields =
                    fields.into_iter().map(|(name, raw)| Ok((name, self.read(raw.get(), depth + 1)?)));
                Value::from_pairs(fields.collect::<Result<Vec<_>, String>>()?)
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(unreadable)?;
                Value::from(
                    items.iter().map(|raw| self.read(raw.get(), depth + 1)).collect::<Result<Vec<_>, _>>()?,
                )
            }
            Some(b'"') => serde_json::from_str::<String>(text).map_err(unreadable)?.into(),
            Some(b't' | b'f') => (text == "true").into(),
            Some(b'n') | None => ().into(),
            Some(_) => text
                .parse::<i64>()
                .map(Value::from)
                .or_else(|_| text.parse::<i128>().map(Value::from))
                .unwrap_or_else(|_| self.double(text)),
        })
    }

    /// Two long numbers may round to one double. The second then takes a neighbour, so that each keeps its digits.
    fn double(&mut self, text: &str) -> Value {
        let mut number = text.parse::<f64>().unwrap_or_default().clamp(f64::MIN, f64::MAX);
        let is_exact = |text: &str| text.len() <= EXACT_CHARS && !text.contains(['e', 'E']);
        for _ in 0..1000 {
            let known = self.spellings.entry(number.to_bits()).or_insert_with(|| text.to_owned());
            if known == text || is_exact(known) && is_exact(text) {
                return number.into();
            }
            number = if number > 0.0 { number.next_down() } else { number.next_up() };
        }
        minijinja::Error::new(
            minijinja::ErrorKind::InvalidOperation,
            "too many numbers differ only past their 16th digit",
        )
        .into()
    }
}

pub(super) fn context(event: &Event, with_payload: bool) -> Result<Value, String> {
    let mut notes = Notes { max_bytes: output::max_bytes(event), ..Notes::default() };
    let values = [
        event.id.to_string().into(),
        event.event_type.as_str().into(),
        event.key.as_deref().into(),
        Value::from_pairs(event.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))),
        event.created_at.to_rfc3339_opts(SecondsFormat::Micros, true).into(),
        if with_payload { notes.read(event.payload.trim(), 0)? } else { Value::UNDEFINED },
    ];
    Ok(Value::from_pairs(VARIABLES.into_iter().zip(values).chain([(NOTES, Value::from_object(notes))])))
}
