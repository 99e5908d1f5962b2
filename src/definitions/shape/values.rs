//! An event as a filter or a template sees it.

use std::fmt;

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, State, Value};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::decimal::Decimal;
use super::limits::{MAX_PAYLOAD_DEPTH, max_output_bytes};
use super::time::Time;
use crate::outbox::Event;

pub(super) const VARIABLES: [&str; 6] = ["id", "type", "key", "headers", "created_at", "payload"];
/// The variable that holds the limit on the output. No template can spell its name.
pub(super) const MAX_OUTPUT_BYTES: &str = "max output";

/// The type of a value, as JSON has them, or that of `created_at`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Missing,
    Null,
    Boolean,
    Number,
    Text,
    Time,
    List,
    Object,
}

impl Kind {
    pub fn of(value: &Value) -> Self {
        match value.kind() {
            ValueKind::None => Self::Null,
            ValueKind::Bool => Self::Boolean,
            ValueKind::Number => Self::Number,
            ValueKind::Plain if Decimal::of(value).is_some() => Self::Number,
            ValueKind::Plain if Time::of(value).is_some() => Self::Time,
            ValueKind::String => Self::Text,
            ValueKind::Seq | ValueKind::Iterable => Self::List,
            ValueKind::Map => Self::Object,
            _ => Self::Missing,
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::List | Self::Object)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "an undefined value",
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Text => "text",
            Self::Time => "a time",
            Self::List => "a list",
            Self::Object => "an object",
        })
    }
}

pub(super) fn invalid(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.into())
}

/// Refuses a missing field. What an `if` with no `else` gives is not refused.
pub(super) fn require_defined(state: &mut State<'_, '_>, value: &Value) -> Result<(), Error> {
    // Only MiniJinja's own error can name the field.
    if value.is_undefined() { state.format(value.clone()).map(drop) } else { Ok(()) }
}

/// The fields of an object, and none for any other value.
pub(super) fn fields(value: &Value) -> impl Iterator<Item = (Value, Value)> + use<> {
    let object = value.as_object().filter(|_| value.kind() == ValueKind::Map);
    object.and_then(|object| object.try_iter_pairs()).into_iter().flatten()
}

/// Follows a path such as `items.0.sku`. It gives an undefined value if there is no such field.
pub(super) fn follow(value: &Value, path: &str) -> Value {
    let step = |value: Value, part: &str| match part.parse() {
        Ok(index) => value.get_item_by_index(index),
        Err(_) => value.get_attr(part),
    };
    path.split('.').try_fold(value.clone(), step).unwrap_or_default()
}

/// It has only the variables that are wanted, since making them is most of what a filter costs.
pub(super) fn context(event: &Event, is_wanted: impl Fn(&str) -> bool) -> Result<Value, String> {
    let mut variables = vec![(MAX_OUTPUT_BYTES, Value::from(max_output_bytes(event)))];
    for name in VARIABLES.into_iter().filter(|name| is_wanted(name)) {
        let value = match name {
            "id" => event.id.to_string().into(),
            "type" => event.event_type.as_str().into(),
            "key" => event.key.as_deref().into(),
            "headers" => {
                Value::from_pairs(event.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())))
            }
            "created_at" => Time::value(event.created_at),
            _ => read(event.payload.trim(), 0)?,
        };
        variables.push((name, value));
    }
    Ok(Value::from_pairs(variables))
}

fn read(text: &str, depth: usize) -> Result<Value, String> {
    if depth > MAX_PAYLOAD_DEPTH {
        return Err(format!("the payload is nested over {MAX_PAYLOAD_DEPTH} deep"));
    }
    let unreadable = |error| format!("the payload cannot be read: {error}");
    Ok(match text.as_bytes().first() {
        Some(b'{') => {
            let fields =
                serde_json::Deserializer::from_str(text).deserialize_map(Fields { depth: depth + 1 });
            fields.map_err(unreadable)??
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(text).map_err(unreadable)?;
            Value::from(items.iter().map(|raw| read(raw.get(), depth + 1)).collect::<Result<Vec<_>, _>>()?)
        }
        Some(b'"') if text.len() > 1 && text.ends_with('"') && !text.contains('\\') => {
            text[1..text.len() - 1].into()
        }
        Some(b'"') => serde_json::from_str::<String>(text).map_err(unreadable)?.into(),
        Some(b't' | b'f') => (text == "true").into(),
        Some(b'n') | None => ().into(),
        Some(_) => {
            let integer =
                text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<i128>().map(Value::from));
            integer.ok().or_else(|| Decimal::parse(text)).ok_or("the payload is not JSON")?
        }
    })
}

/// Reads an object whose values lie at this depth.
struct Fields {
    depth: usize,
}

impl<'de> Visitor<'de> for Fields {
    type Value = Result<Value, String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Vec::new();
        while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            fields.push((name.get(), value.get()));
        }
        let field = |(name, value)| Ok((read(name, 0)?, read(value, self.depth)?));
        Ok(fields.into_iter().map(field).collect::<Result<Vec<_>, _>>().map(Value::from_pairs))
    }
}
