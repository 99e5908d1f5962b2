//! A definition as people write it, in TOML.

use serde_json::Value;

use crate::outbox::Error;

pub(crate) fn json_of(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Boolean(is_so) => is_so.into(),
        toml::Value::Array(items) => items.into_iter().map(json_of).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, json_of(value))).collect(),
        other => other.to_string().into(),
    }
}

/// The error does not quote the line, which may hold a secret.
pub(crate) fn from_toml(text: &str) -> Result<Value, Error> {
    toml::from_str(text).map(json_of).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::Invalid(format!("Line {line} is not TOML: {}.", error.message()))
    })
}

/// One line for each key, or more where a text has them.
pub(crate) fn to_toml(definition: &Value) -> String {
    let line =
        |(key, value): (&String, &Value)| Some(format!("{key} = {}\n", toml::Value::try_from(value).ok()?));
    definition.as_object().into_iter().flatten().filter_map(line).collect()
}
