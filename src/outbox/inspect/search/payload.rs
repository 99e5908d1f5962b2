//! A search for payload fields, typed as `address.city:Seoul` or pasted from a row as `"city": "Seoul"`.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use sqlx::{Postgres, QueryBuilder};

use crate::outbox::Error;

pub(super) struct Field {
    path: Vec<String>,
    /// The value as it was written, and without its quotes.
    values: [String; 2],
    /// For a pasted field, which may come from any depth: a regular expression for its place in the text.
    pattern: Option<String>,
}

/// The fields that must all match.
pub(super) fn read(text: &str) -> Result<Vec<Field>, Error> {
    let text = text.trim();
    let pasted = text.trim_end_matches(',');
    let object = |text: &str| serde_json::from_str::<BTreeMap<String, Box<RawValue>>>(text).ok();
    // A person may have caught either brace of the object, or both.
    let whole =
        [("", ""), ("{", "}"), ("", "}"), ("{", "")].map(|(open, close)| format!("{open}{pasted}{close}"));
    if let Some(fields) = whole.iter().filter_map(|text| object(text)).find(|fields| !fields.is_empty()) {
        let field = |(name, value): (String, Box<RawValue>)| {
            let [name_text, value_text] = [&serde_json::json!(name).to_string(), value.get()].map(literally);
            let pattern = Some(format!(r"{name_text}\s*:\s*{value_text}\s*[,}}]"));
            Field { pattern, ..Field::new(vec![name], value.get()) }
        };
        return Ok(fields.into_iter().map(field).collect());
    }
    match text.split_once(':').map(|(path, value)| (unquoted(path), value.trim())) {
        Some((path, value)) if !path.is_empty() => {
            Ok(vec![Field::new(path.split('.').map(str::to_owned).collect(), value)])
        }
        _ => Err(Error::Invalid("Write a payload search as field:value, such as order_id:42.".to_owned())),
    }
}

impl Field {
    fn new(path: Vec<String>, value: &str) -> Self {
        Self { path, values: [value.to_owned(), unquoted(value)], pattern: None }
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.path.iter().chain(&self.values)
    }

    /// Adds its condition to a WHERE clause on `outbox.event`.
    pub fn narrow(&self, query: &mut QueryBuilder<Postgres>) {
        query.push(" AND (payload #>> ").push_bind(&self.path);
        query.push(" = ANY (").push_bind(&self.values[..]).push(")");
        if let Some(pattern) = &self.pattern {
            query.push(" OR payload::text ~ ").push_bind(pattern);
        }
        query.push(")");
    }
}

/// Takes off the spaces and the quotes round a text.
pub(in crate::outbox) fn unquoted(text: &str) -> String {
    let text = text.trim();
    let between = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let bare = || [('"', '"'), ('\'', '\''), ('“', '”')].into_iter().find_map(between).unwrap_or(text);
    serde_json::from_str(text).unwrap_or_else(|_| bare().to_owned())
}

fn literally(text: &str) -> String {
    text.chars().flat_map(|c| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c])).collect()
}
