//! `created_at`, which is compared as a time, and is written, sliced and joined as text.

use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use minijinja::value::{Object, ObjectRepr};
use minijinja::{Error, Value};

use super::values::invalid;

pub(super) const HOW_TO_WRITE: &str =
    "write a time with its offset, as in '2027-01-01T09:00:00+09:00', or a day in UTC, as in '2027-01-01'";

#[derive(Debug)]
pub(super) struct Time(DateTime<Utc>);

impl Time {
    pub fn value(time: DateTime<Utc>) -> Value {
        Value::from_object(Self(time.trunc_subsecs(6)))
    }

    pub fn of(value: &Value) -> Option<&Self> {
        value.downcast_object_ref()
    }
}

impl Object for Time {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.to_rfc3339_opts(SecondsFormat::Micros, true))
    }
}

/// Gives a [`Time`] as text, and any other value as it is.
pub(super) fn as_text(value: &Value) -> Value {
    if Time::of(value).is_some() { value.to_string().into() } else { value.clone() }
}

/// That of a [`Time`], or of the text that it is compared with.
pub(super) fn instant(value: &Value) -> Result<DateTime<Utc>, Error> {
    match Time::of(value) {
        Some(time) => Ok(time.0),
        None => parse(value.as_str().unwrap_or_default()).map_err(invalid),
    }
}

/// A time of day with no offset is refused, since its writer may mean a local one.
pub(super) fn parse(text: &str) -> Result<DateTime<Utc>, String> {
    let parts = text.split_at_checked("2027-01-01".len()).filter(|(day, _)| day.find('-') == Some(4));
    let time = parts.and_then(|(day, rest)| {
        let clock = if rest.is_empty() { "00:00Z" } else { rest.strip_prefix(['T', 't', ' '])? };
        let read = |format| DateTime::parse_from_str(&format!("{day} {clock}"), format).ok();
        read("%F %T%.f%#z").or_else(|| read("%F %R%#z"))
    });
    let why = || format!("a time cannot be compared with this text; {HOW_TO_WRITE}");
    time.map(|time| time.to_utc()).ok_or_else(why)
}
