use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::SkippedEvent;

/// Past events on their way to a destination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, sqlx::FromRow))]
pub(crate) struct Backfill {
    pub id: i64,
    pub destination: String,
    pub subject: BackfillSubject,
    /// `None` for the earliest.
    pub from: Option<DateTime<Utc>>,
    /// Whether it also sends events after a newer one of their key.
    pub out_of_order: bool,
    pub actor: String,
    pub created_at: DateTime<Utc>,
    /// How many events it found to send, before the filter. `None` until a relay has looked.
    pub total: Option<i64>,
    /// How many of those wait no longer: they are delivered, turned down, discarded, FAILED or delayed.
    pub done: i64,
    /// How many of those that are done the filter has turned down.
    pub filtered_out: i64,
    /// How many of its total were erased, purged or no longer taken when their turn came.
    pub gone: i64,
    /// How many others it has not sent, since a newer event of their key had already gone. `None` until a relay has
    /// looked, and final once it is done.
    pub left_out: Option<i64>,
    pub is_done: bool,
}

/// Which events a backfill is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "ssr",
    derive(utoipa::ToSchema, sqlx::Type),
    sqlx(type_name = "text", rename_all = "snake_case")
)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BackfillSubject {
    /// All that the destination takes and has not had.
    Past,
    /// Unrouted events that a person has routed.
    Unrouted,
    /// Those that earlier backfills left out.
    LeftOut,
    /// Those that the check `outcomes` found, and a person has had repaired.
    Lost,
}

#[cfg(feature = "ssr")]
#[derive(Clone, Copy, Default)]
pub(crate) struct BackfillRequest {
    pub since: DateTime<Utc>,
    pub out_of_order: bool,
    pub only_left_out: bool,
    /// How many left-out events the person was shown. More than that are refused.
    pub at_most: Option<i64>,
}

/// What a backfill would find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct PastEvents {
    /// How many it would send, before the filter. `None` if there are too many events to count in a few seconds.
    pub count: Option<i64>,
    /// How many more it would leave out, before the filter, since a newer event of their key has already gone.
    pub left_out: Option<i64>,
    /// Events that finished before this time have been purged.
    pub retained_since: DateTime<Utc>,
}

/// The events that backfills have left out for a destination, and that could still be sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct LeftOut {
    /// It stops counting at 10,001.
    pub count: i64,
    /// A page of them, newest first.
    pub items: Vec<SkippedEvent>,
    pub next_cursor: Option<String>,
}

impl LeftOut {
    pub(crate) const MAX_COUNT: i64 = 10_000;
}
