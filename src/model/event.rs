use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{DeliveryId, EventId};

/// An event, and where it went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct EventDetail {
    pub id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    pub key: Option<String>,
    /// The JSON text, as the producer wrote it.
    pub payload: String,
    pub headers: BTreeMap<String, String>,
    pub created_at: DateTime<Utc>,
    /// Every destination, with those that got it first.
    pub destinations: Vec<Fate>,
}

/// Why one destination got an event, or did not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, sqlx::FromRow))]
pub(crate) struct Fate {
    pub destination: String,
    pub reason: Reason,
    /// Its latest delivery, and the status of that. While the event waits for the router, it has only a status.
    pub delivery_id: Option<DeliveryId>,
    pub status: Option<String>,
    /// The version whose filter turned it down, and that filter.
    pub version: Option<i32>,
    pub filter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "ssr",
    derive(utoipa::ToSchema, sqlx::Type),
    sqlx(type_name = "text", rename_all = "snake_case")
)]
#[cfg_attr(feature = "ssr", schema(as = RoutingReason))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    Taken,
    TurnedDown,
    /// It could have arrived after a newer event of its key.
    LeftOut,
    /// It had a delivery, which the purge has taken.
    Purged,
    OtherType,
    OtherTenant,
    Retired,
    AddedLater,
    /// It would take the event now.
    NotWantedThen,
    /// It would take the event now, and a delivery of the event is missing.
    Lost,
    /// A delivery may have been purged, before the purge kept a record.
    Unknown,
    /// It has no delivery, and can get none.
    Erased,
}

impl Fate {
    pub(crate) fn explanation(&self) -> String {
        match self.reason {
            Reason::Taken => "It takes this event.".into(),
            Reason::TurnedDown => format!(
                "The filter of version {} turned it down: {}",
                self.version.unwrap_or_default(),
                self.filter.as_deref().unwrap_or_default()
            ),
            Reason::OtherType => "It does not take this type.".into(),
            Reason::OtherTenant => "It takes only its own tenant's events.".into(),
            Reason::Retired => "It is retired.".into(),
            Reason::AddedLater => "It was added after this event. A backfill can send it.".into(),
            Reason::NotWantedThen => {
                "It did not take such events at the time. A backfill can send it.".into()
            }
            Reason::LeftOut => {
                "It was left out, since it could have arrived after a newer event of its key. The destination's page can send it anyway.".into()
            }
            Reason::Erased => "The event is erased, so nothing sends it.".into(),
            Reason::Unknown => "A delivery of it may have been purged, so no backfill sends it.".into(),
            Reason::Lost => "Its delivery seems to be lost. Run the checks, and repair what `outcomes` finds.".into(),
            Reason::Purged => "It had this event. The delivery is older than the retention, and has been purged.".into(),
        }
    }
}

/// An event that a filter turned down, or that a backfill left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, sqlx::FromRow))]
pub(crate) struct SkippedEvent {
    pub event_id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    pub key: Option<String>,
    pub at: DateTime<Utc>,
}
