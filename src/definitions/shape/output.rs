//! Writing values into a body, so that an event's text stays text.

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, State, Value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;

use super::values::{MAX_DEPTH, Notes};
use crate::outbox::Event;

/// Stands on both sides of each value in JSON, until it is known whether that lies inside a string. No JSON holds it.
pub(super) const MARK: char = '\u{1}';
const ESCAPED_IN_FORMS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub(super) fn max_bytes(event: &Event) -> usize {
    1_000_000 + 2 * event.payload.len()
}

/// The kind of text that a body is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Json,
    UrlEncoded,
    Markup,
    Plain,
}

impl Form {
    pub fn of(content_type: Option<&str>) -> Self {
        let Some(media) = content_type.and_then(|text| text.parse::<mime::Mime>().ok()) else {
            return Self::Json;
        };
        match media.suffix().unwrap_or(media.subtype()).as_str() {
            "json" => Self::Json,
            "x-www-form-urlencoded" => Self::UrlEncoded,
            "xml" | "html" => Self::Markup,
            _ => Self::Plain,
        }
    }

    pub fn write(self, state: &State<'_, '_>, value: &Value) -> Result<String, Error> {
        let text = match value.as_str() {
            Some(captured) if value.is_safe() => return Ok(captured.to_owned()),
            // This is an `if` with no `else`. MiniJinja has refused any other that is undefined.
            _ if value.is_undefined() => return Ok(String::new()),
            _ if self == Self::Json => return Ok(format!("{MARK}{}{MARK}", json(state, value)?)),
            _ if value.is_none() => String::new(),
            Some(text) => text.to_owned(),
            None => json(state, value)?,
        };
        Ok(match self {
            Self::UrlEncoded => utf8_percent_encode(&text, ESCAPED_IN_FORMS).to_string(),
            Self::Markup => quick_xml::escape::escape(&text).into_owned(),
            Self::Json | Self::Plain => text,
        })
    }

    /// Makes the body out of a template's output.
    pub fn finish(self, output: String) -> Result<String, String> {
        if self != Self::Json {
            return Ok(output);
        }
        let (mut body, mut is_in_string, mut is_escaped) =
            (String::with_capacity(output.len()), false, false);
        for (index, part) in output.split(MARK).enumerate() {
            if index % 2 == 0 {
                for byte in part.bytes() {
                    is_in_string ^= byte == b'"' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                }
                body.push_str(part);
            } else if is_in_string {
                let quoted =
                    if part.starts_with('"') { part.to_owned() } else { serde_json::json!(part).to_string() };
                body.push_str(quoted.get(1..quoted.len() - 1).unwrap_or_default());
            } else {
                body.push_str(part);
            }
        }
        serde_json::from_str::<IgnoredAny>(&body)
            .map_err(|error| format!("the result is not JSON: {error}"))?;
        Ok(body)
    }
}

/// The `tojson` filter. In a JSON body it changes nothing, since values are written as JSON anyway.
pub(super) fn to_json(state: &mut State<'_, '_>, value: Value) -> Result<Value, Error> {
    let is_in_json = state.format(Value::from(0))?.starts_with(MARK);
    if is_in_json { Ok(value) } else { json(state, &value).map(Value::from) }
}

fn json(state: &State<'_, '_>, value: &Value) -> Result<String, Error> {
    let mut text = String::new();
    push_json(&mut text, value, &Notes::of(state), 0)?;
    Ok(text)
}

fn push_json(text: &mut String, value: &Value, notes: &Notes, depth: usize) -> Result<(), Error> {
    let invalid = |why: &'static str| Error::new(ErrorKind::InvalidOperation, why);
    if text.len() > notes.max_bytes || depth > 2 * MAX_DEPTH {
        return Err(Error::from(ErrorKind::OutOfFuel));
    }
    match value.kind() {
        ValueKind::None => text.push_str("null"),
        ValueKind::Bool => text.push_str(if value.is_true() { "true" } else { "false" }),
        ValueKind::Number if value.is_integer() => text.push_str(&value.to_string()),
        ValueKind::Number => {
            let number = f64::try_from(value.clone())?;
            let computed = || serde_json::Number::from_f64(number).map(|number| number.to_string());
            let spelling = notes.spellings.get(&number.to_bits()).cloned().or_else(computed);
            text.push_str(&spelling.ok_or_else(|| invalid("JSON has no such number"))?);
        }
        ValueKind::String => text.push_str(&serde_json::json!(value.as_str()).to_string()),
        kind @ (ValueKind::Seq | ValueKind::Iterable | ValueKind::Map) => {
            let is_map = kind == ValueKind::Map;
            text.push(if is_map { '{' } else { '[' });
            for (index, item) in value.try_iter()?.enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                if is_map {
                    text.push_str(&format!("{}:", serde_json::json!(item.to_string())));
                }
                push_json(text, &if is_map { value.get_item(&item)? } else { item }, notes, depth + 1)?;
            }
            text.push(if is_map { '}' } else { ']' });
        }
        ValueKind::Undefined => return Err(Error::from(ErrorKind::UndefinedError)),
        _ => return Err(invalid("this value cannot be written as JSON")),
    }
    Ok(())
}
