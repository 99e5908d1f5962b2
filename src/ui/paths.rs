//! The addresses of the console's pages.

use leptos::prelude::*;
use leptos_router::hooks::{use_params_map, use_query_map};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::model::{DeliveryId, MemberId, Status};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub fn delivery(id: DeliveryId) -> String {
    format!("/deliveries/{id}")
}

pub fn member(id: MemberId) -> String {
    format!("/members/{id}")
}

/// Adds the parameters that have a value to a path.
pub fn with_query(path: &str, parameters: &[(&str, &str)]) -> String {
    let mut address = path.to_owned();
    for (index, (name, value)) in parameters.iter().filter(|(_, value)| !value.is_empty()).enumerate() {
        address +=
            &format!("{}{name}={}", if index == 0 { '?' } else { '&' }, utf8_percent_encode(value, ESCAPED));
    }
    address
}

/// The `:id` of the current route, as it was typed.
pub fn use_id() -> Memo<String> {
    let params = use_params_map();
    Memo::new(move |_| params.read().get("id").unwrap_or_default())
}

/// A parameter of the current address, empty when it is absent.
pub fn use_parameter(name: &'static str) -> Memo<String> {
    let query = use_query_map();
    Memo::new(move |_| query.read().get(name).unwrap_or_default())
}

/// The address of a list of deliveries. An empty field filters nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub status: String,
    pub destination: String,
    pub event_type: String,
    pub key: String,
    pub cursor: String,
}

impl Listing {
    pub fn current() -> Memo<Self> {
        let [status, destination, event_type, key, cursor] =
            ["status", "destination", "type", "key", "cursor"].map(use_parameter);
        Memo::new(move |_| Self {
            status: status.get().to_ascii_uppercase(),
            destination: destination.get(),
            event_type: event_type.get(),
            key: key.get(),
            cursor: cursor.get(),
        })
    }

    pub fn of_status(status: Status) -> Self {
        Self { status: status.to_string(), ..Self::default() }
    }

    pub fn of_key(key: String) -> Self {
        Self { key, ..Self::default() }
    }

    pub fn first_page(self) -> Self {
        Self { cursor: String::new(), ..self }
    }

    pub fn href(&self) -> String {
        let Self { status, destination, event_type, key, cursor } = self;
        with_query(
            "/deliveries",
            &[
                ("status", status),
                ("destination", destination),
                ("type", event_type),
                ("key", key),
                ("cursor", cursor),
            ],
        )
    }
}
