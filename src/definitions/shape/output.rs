//! Writing values into a body, so that an event's text stays text.

use minijinja::{Error, ErrorKind, State, Value};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::IgnoredAny;

use super::decimal::Decimal;
use super::filters;
use super::limits::{charge, check_length};
use super::mistakes::{not_json, place};
use super::values::{Kind, invalid};

/// Stands on both sides of each value in JSON, until it is known whether that lies inside a string. No JSON holds it.
/// Null has nothing between its marks.
pub(super) const MARK: char = '\u{1}';
const ESCAPED_IN_FORMS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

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

    pub fn write(self, state: &mut State<'_, '_>, value: &Value) -> Result<String, Error> {
        let text = match value.as_str() {
            // Only the result of `WRITE` is marked as safe.
            Some(written) if value.is_safe() => return Ok(written.to_owned()),
            // This is an `if` with no `else`. MiniJinja has refused any other that is undefined.
            _ if value.is_undefined() => return Ok(String::new()),
            _ if self == Self::Json && value.is_none() => return Ok(format!("{MARK}{MARK}")),
            _ if self == Self::Json => return Ok(format!("{MARK}{}{MARK}", json(state, value)?)),
            _ if Kind::of(value) == Kind::Number => json(state, value)?,
            _ => filters::text(state, value)?.to_string(),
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
            } else if part.is_empty() {
                body.push_str(if is_in_string { "" } else { "null" });
            } else if is_in_string {
                let quoted =
                    if part.starts_with('"') { part.to_owned() } else { serde_json::json!(part).to_string() };
                body.push_str(quoted.get(1..quoted.len() - 1).unwrap_or_default());
            } else {
                body.push_str(part);
            }
        }
        serde_json::from_str::<IgnoredAny>(&body).map_err(|error| {
            // The body holds the event's data, so none of it is quoted.
            let (why, offset) = not_json(&body, &error);
            format!("{why}{} of the result", place(&body, offset..offset))
        })?;
        Ok(body)
    }
}

/// The `tojson` filter. In a JSON body it changes nothing, since values are written as JSON anyway.
pub(super) fn to_json(state: &mut State<'_, '_>, value: Value) -> Result<Value, Error> {
    let is_in_json = state.format(Value::from(0))?.starts_with(MARK);
    if is_in_json { Ok(value) } else { json(state, &value).map(Value::from) }
}

pub(super) fn json(state: &State<'_, '_>, value: &Value) -> Result<String, Error> {
    charge(state, value)?;
    let mut text = String::new();
    push_json(state, &mut text, value)?;
    Ok(text)
}

fn push_json(state: &State<'_, '_>, text: &mut String, value: &Value) -> Result<(), Error> {
    check_length(state, text.len() + value.as_str().map_or(0, str::len))?;
    match Kind::of(value) {
        Kind::Null => text.push_str("null"),
        Kind::Boolean => text.push_str(if value.is_true() { "true" } else { "false" }),
        Kind::Number if value.is_integer() || Decimal::of(value).is_some() => {
            text.push_str(&value.to_string())
        }
        Kind::Number => {
            let number = serde_json::Number::from_f64(f64::try_from(value.clone())?);
            text.push_str(&number.ok_or_else(|| invalid("JSON has no such number"))?.to_string());
        }
        Kind::Text => text.push_str(&serde_json::json!(value.as_str()).to_string()),
        Kind::Time => text.push_str(&format!("\"{value}\"")),
        kind @ (Kind::List | Kind::Object) => {
            let is_object = kind == Kind::Object;
            text.push(if is_object { '{' } else { '[' });
            for (index, item) in value.try_iter()?.enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                if is_object {
                    push_json(state, text, &filters::spell(&item))?;
                    text.push(':');
                }
                push_json(state, text, &if is_object { value.get_item(&item)? } else { item })?;
            }
            text.push(if is_object { '}' } else { ']' });
        }
        Kind::Missing => return Err(Error::from(ErrorKind::UndefinedError)),
    }
    Ok(())
}
