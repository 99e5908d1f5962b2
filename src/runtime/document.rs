//! A TOML file whose mistakes are told with their line.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::environment::{file, variable};

/// What is wrong in the file, and where. It never quotes the line, which may hold a secret.
pub(crate) struct Mistake {
    offset: usize,
    pub message: String,
}

impl Mistake {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { offset: span.start, message: message.into() }
    }

    pub(crate) fn line(&self, text: &str) -> usize {
        1 + text.bytes().take(self.offset).filter(|&byte| byte == b'\n').count()
    }

    /// Adds to the keys that an unknown one is told of those that were taken out of its table.
    pub(crate) fn also_expecting(mut self, keys: &[&str]) -> Self {
        if self.message.starts_with("unknown key") && !keys.is_empty() {
            self.message += &format!(", or `{}`", keys.join("`, `"));
        }
        self
    }

    fn from_toml(mut error: toml::de::Error, table: Range<usize>) -> Self {
        let mut message =
            error.message().replace("unknown field", "unknown key").replace("missing field", "missing key");
        if let Some((_value, expected)) =
            message.strip_prefix("invalid type: ").and_then(|rest| rest.rsplit_once(", expected "))
        {
            message = format!("expected {expected}");
        }
        // Without its input, the error shows the path of keys on a line after the message.
        error.set_input(None);
        let shown = error.to_string();
        if let Some(keys) =
            shown.strip_prefix(error.message()).and_then(|rest| rest.trim().strip_prefix("in "))
        {
            message = format!("{keys}: {message}");
        }
        Self::new(error.span().unwrap_or(table), message)
    }
}

/// A TOML table whose keys remember their lines while it is taken apart.
#[derive(Clone)]
pub(crate) struct Table<'a>(Spanned<DeTable<'a>>);

impl<'a> Table<'a> {
    /// Parses a file, and puts the text that each `{ env = "NAME" }` or `{ file = "PATH" }` names in its place.
    pub(crate) fn from_text(text: &'a str) -> Result<Self, Mistake> {
        let mut table = DeTable::parse(text).map_err(|error| Mistake::from_toml(error, 0..0))?;
        table.get_mut().iter_mut().try_for_each(|(key, value)| fill(key.get_ref(), value))?;
        Ok(Self(table))
    }

    pub(crate) fn span(&self) -> Range<usize> {
        self.0.span()
    }

    pub(crate) fn parse<T: DeserializeOwned>(self) -> Result<T, Mistake> {
        let span = self.span();
        T::deserialize(Deserializer::from(self.0)).map_err(|error| Mistake::from_toml(error, span))
    }

    pub(crate) fn to_json(&self) -> Result<Value, Mistake> {
        Self(self.0.clone()).parse().map(crate::definitions::json_of)
    }

    /// The place of the last of these nested keys that it has.
    pub(crate) fn span_of(&self, path: &[String]) -> Range<usize> {
        let (mut span, mut table) = (self.span(), Some(self.0.get_ref()));
        for key in path {
            let Some((key, value)) = table.and_then(|table| table.get_key_value(key.as_str())) else { break };
            (span, table) = (key.span(), value.get_ref().as_table());
        }
        span
    }

    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.0.get_ref().get(key)?.get_ref().as_str().map(str::to_owned)
    }

    pub(crate) fn first_key(&self) -> Option<Spanned<&str>> {
        self.0.get_ref().keys().next().map(|key| Spanned::new(key.span(), &**key.get_ref()))
    }

    /// Moves these keys into a table of their own.
    pub(crate) fn take_keys(&mut self, keys: &[&str]) -> Self {
        let taken = keys.iter().filter_map(|&key| self.0.get_mut().remove_entry(key)).collect();
        Self(Spanned::new(self.span(), taken))
    }

    /// Adds the keys of `other`, in place of those that it has.
    pub(crate) fn overlay(&mut self, other: Self) {
        for (key, value) in other.0.into_inner() {
            self.0.get_mut().insert(key, value);
        }
    }

    /// Adds what [`Self::take_tables`] would give.
    pub(crate) fn put_tables(&mut self, key: &'static str, tables: Vec<Self>) {
        let items =
            tables.into_iter().map(|table| Spanned::new(table.span(), DeValue::Table(table.0.into_inner())));
        let span = self.span();
        let list = Spanned::new(span.clone(), DeValue::Array(items.collect()));
        self.0.get_mut().insert(Spanned::new(span, key.into()), list);
    }

    /// Removes the tables written as `[[key]]`.
    pub(crate) fn take_tables(&mut self, key: &str) -> Result<Vec<Self>, Mistake> {
        let Some(value) = self.0.get_mut().remove(key) else { return Ok(Vec::new()) };
        let table = |item: &Spanned<DeValue<'a>>| {
            item.get_ref().as_table().map(|table| Self(Spanned::new(item.span(), table.clone())))
        };
        let tables = value.get_ref().as_array().and_then(|items| items.iter().map(table).collect());
        tables.ok_or_else(|| {
            Mistake::new(value.span(), format!("`{key}` is a list: begin each with [[{key}]]"))
        })
    }
}

fn fill(key: &str, value: &mut Spanned<DeValue<'_>>) -> Result<(), Mistake> {
    let lone = value.get_ref().as_table().filter(|table| table.len() == 1);
    let named = |source| lone?.get(source)?.get_ref().as_str();
    let text = match (named("env"), named("file")) {
        (Some(name), _) => {
            Some(variable(name).ok_or_else(|| format!("the environment variable {name} is not set")))
        }
        // These tables' keys are the user's own, and one may be `file`.
        (_, Some(path)) if !["headers", "properties"].contains(&key) => Some(file(path)),
        _ => None,
    };
    if let Some(text) = text {
        *value.get_mut() = DeValue::String(text.map_err(|why| Mistake::new(value.span(), why))?.into());
    }
    match value.get_mut() {
        DeValue::Table(table) => table.iter_mut().try_for_each(|(key, value)| fill(key.get_ref(), value)),
        DeValue::Array(items) => items.iter_mut().try_for_each(|item| fill("", item)),
        _ => Ok(()),
    }
}
