use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::time::implied_span;
use super::{EventId, ReceiptStatus, Status, read_time};

/// Which deliveries to list. All the fields that are set must match.
///
/// Later versions may add fields, so build it with `..Default::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default, deny_unknown_fields)]
pub struct DeliveryFilter {
    pub status: Option<Status>,
    pub destination: Option<String>,
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    pub key: Option<String>,
    pub event_id: Option<EventId>,
    /// Created at or after this time.
    pub from: Option<DateTime<Utc>>,
    /// Created before this time. If it equals `from`, it stands for the end of that day, minute or second.
    pub to: Option<DateTime<Utc>>,
    /// Text in the error of any of its attempts, in any letter case.
    pub error: Option<String>,
    /// A payload field and its exact value, such as `order_id:42` or `address.city:Seoul`, or fields as JSON
    /// writes them, such as `"city": "Seoul"`, which match at any depth.
    pub payload: Option<String>,
    /// The `cause` of a group of failures.
    pub cause: Option<String>,
    /// `overdue` lists what is published but not applied.
    pub receipt: Option<ReceiptStatus>,
}

impl DeliveryFilter {
    /// The fields' names in a query string.
    pub const PARAMETERS: [&'static str; 11] = [
        "status",
        "destination",
        "type",
        "key",
        "event_id",
        "from",
        "to",
        "error",
        "payload",
        "cause",
        "receipt",
    ];

    /// The time before which its deliveries were created.
    #[cfg_attr(not(feature = "engine"), allow(dead_code))]
    pub(crate) fn end(&self) -> Option<DateTime<Utc>> {
        let to = self.to?;
        let span = if self.from == self.to { implied_span(to.naive_utc()) } else { TimeDelta::zero() };
        to.checked_add_signed(span).or(self.to)
    }

    /// Sets one of [`Self::PARAMETERS`] from what a person typed. Empty text leaves it as it is.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        let owned = Some(text.to_owned());
        match name {
            _ if text.is_empty() => {}
            "status" => self.status = Some(text.parse()?),
            "destination" => self.destination = owned,
            "type" => self.event_type = owned,
            "key" => self.key = owned,
            "event_id" => self.event_id = Some(text.trim().parse().map_err(|_| "event_id must be a UUID")?),
            "from" => self.from = Some(read_time(name, text)?),
            "to" => self.to = Some(read_time(name, text)?),
            "error" => self.error = owned,
            "payload" => self.payload = owned,
            "cause" => self.cause = owned,
            "receipt" => self.receipt = Some(text.parse()?),
            _ => return Err(format!("there is no filter named {name}")),
        }
        Ok(())
    }
}
