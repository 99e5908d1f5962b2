//! The addresses of the console's pages.

use leptos::prelude::*;
use leptos_router::hooks::{use_params_map, use_url};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

#[cfg(feature = "ssr")]
use super::problem::Problem;
use super::zone::Zone;
use crate::model::{DeliveryFilter, DeliveryId, EventId, ReplayAction, Status, TimeZone};

/// The `receipt` of a [`Listing`] of what is published but not applied.
pub const OVERDUE: &str = "overdue";

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub fn delivery(id: DeliveryId) -> String {
    format!("/deliveries/{id}")
}

/// A destination's name holds nothing that would have to be escaped.
pub fn destination(name: &str) -> String {
    format!("/destinations/{name}")
}

pub fn event(id: EventId) -> String {
    format!("/events/{id}")
}

pub fn erasure(key: &str) -> String {
    with_query("/erase", &[("key", key)])
}

pub fn escaped(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// The login, which then leads to `next`.
pub fn login(next: &str) -> String {
    with_query("/login", &[("next", if next == "/" { "" } else { next })])
}

/// Adds the parameters that have a value to an address.
pub fn with_query(path: &str, parameters: &[(&str, &str)]) -> String {
    let mut address = path.to_owned();
    for (name, value) in parameters.iter().filter(|(_, value)| !value.is_empty()) {
        address += &format!("{}{name}={}", if address.contains('?') { '&' } else { '?' }, escaped(value));
    }
    address
}

/// The `:id` of the current route, as it was typed.
pub fn use_id() -> Memo<String> {
    use_segment("id")
}

pub fn use_segment(name: &'static str) -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |_| params.read().get(name).unwrap_or_default())
}

/// The values of a parameter of the current address. The router's own map decodes each twice.
pub fn use_parameters(name: &'static str) -> Memo<Vec<String>> {
    let url = use_url();
    Memo::new(move |_| values(url.read().search(), name))
}

/// A parameter of the current address, empty when it is absent.
pub fn use_parameter(name: &'static str) -> Memo<String> {
    let all = use_parameters(name);
    Memo::new(move |_| all.get().pop().unwrap_or_default())
}

pub fn values(query: &str, name: &str) -> Vec<String> {
    let pairs = form_urlencoded::parse(query.as_bytes());
    pairs.filter(|(own, _)| own == name).map(|(_, value)| value.into_owned()).collect()
}

/// The address of a list of deliveries. An empty field filters nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub status: String,
    pub destination: String,
    pub event_type: String,
    pub key: String,
    pub event_id: String,
    pub from: String,
    pub to: String,
    pub error: String,
    pub payload: String,
    pub cause: String,
    pub receipt: String,
    /// That in which `from` and `to` were typed. Empty for UTC.
    pub zone: String,
    pub cursor: String,
}

impl Listing {
    pub fn current() -> Memo<Self> {
        let url = use_url();
        Memo::new(move |_| {
            Self::from_parameters(|name| values(url.read().search(), name).pop().unwrap_or_default())
        })
    }

    pub fn from_parameters(get: impl Fn(&str) -> String) -> Self {
        let [status, destination, event_type, key, event_id, from, to, error, payload, cause, receipt] =
            DeliveryFilter::PARAMETERS.map(&get);
        let (status, cursor) = (status.to_ascii_uppercase(), get("cursor"));
        let zone = Some(get("zone")).filter(|zone| zone != "UTC" && !(from.is_empty() && to.is_empty()));
        Self {
            status,
            destination,
            event_type,
            key,
            event_id,
            from,
            to,
            error,
            payload,
            cause,
            receipt,
            zone: zone.unwrap_or_default(),
            cursor,
        }
    }

    pub fn parameters(&self) -> Vec<(&'static str, &str)> {
        let Self {
            status,
            destination,
            event_type,
            key,
            event_id,
            from,
            to,
            error,
            payload,
            cause,
            receipt,
            ..
        } = self;
        let values =
            [status, destination, event_type, key, event_id, from, to, error, payload, cause, receipt];
        DeliveryFilter::PARAMETERS.into_iter().zip(values.map(String::as_str)).collect()
    }

    pub fn parameter(&self, name: &str) -> &str {
        self.parameters().into_iter().find(|(known, _)| *known == name).map_or("", |(_, value)| value)
    }

    /// The same list, with the offsets of `zone` in its times.
    pub fn qualified_in(&self, zone: &Zone) -> Result<Self, String> {
        let [from, to] = zone.qualify_range([("From", &self.from), ("To", &self.to)])?;
        Ok(Self { from, to, zone: String::new(), ..self.clone() })
    }

    /// The same list, as the REST API would be asked for it.
    #[cfg(feature = "ssr")]
    pub fn qualified(&self) -> Result<Self, Problem> {
        Zone::named(&self.zone).and_then(|zone| self.qualified_in(&zone)).map_err(Problem::Invalid)
    }

    /// As a form shows it to a reader in `zone`, with the name of the zone that its times are then in.
    pub fn for_form(self, zone: &Zone) -> Self {
        if !self.zone.is_empty() {
            return self;
        }
        // An address without a zone is in UTC, whose days end at another hour than the reader's.
        let utc = Zone::default();
        let ends = [utc.qualify("", &self.from), utc.qualify_end("", &self.to)];
        let [from, to] = match ends {
            [Ok(from), Ok(to)] if !zone.is_utc() => [from, to],
            _ => [self.from.clone(), self.to.clone()],
        };
        Self { from: zone.for_field(&from), to: zone.for_field(&to), zone: zone.name().into(), ..self }
    }

    #[cfg(feature = "ssr")]
    pub fn filter(&self) -> Result<DeliveryFilter, Problem> {
        let mut filter = DeliveryFilter::default();
        self.qualified()?
            .parameters()
            .into_iter()
            .try_for_each(|(name, text)| filter.set(name, text))
            .map_err(Problem::Invalid)?;
        filter.error = filter.error.map(|text| text.trim().trim_matches(['"', '“', '”']).to_owned());
        Ok(filter)
    }

    pub fn of_status(status: Status) -> Self {
        Self { status: status.to_string(), ..Self::default() }
    }

    /// What is published but not applied, at one destination or, for an empty name, at all.
    pub fn unapplied(destination: String) -> Self {
        Self { destination, receipt: OVERDUE.into(), ..Self::default() }
    }

    pub fn of_key(key: String) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn first_page(self) -> Self {
        Self { cursor: String::new(), ..self }
    }

    pub fn href(&self) -> String {
        with_query(
            "/deliveries",
            &[self.parameters(), vec![("zone", &self.zone), ("cursor", &self.cursor)]].concat(),
        )
    }

    /// The address of the preview of a replay of all that this lists.
    pub fn replay_href(&self, action: ReplayAction) -> String {
        let parameters = [vec![("action", action.as_str())], self.parameters(), vec![("zone", &self.zone)]];
        with_query("/replays/new", &parameters.concat())
    }
}
