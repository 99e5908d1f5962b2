use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// Past events on their way to a destination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, sqlx::FromRow))]
pub(crate) struct Backfill {
    pub id: i64,
    pub destination: String,
    /// `None` for the earliest.
    pub from: Option<DateTime<Utc>>,
    pub actor: String,
    pub created_at: DateTime<Utc>,
    /// How many events it found, before the filter. `None` until a relay has looked.
    pub total: Option<i64>,
    /// How many of those wait no longer: they are delivered, turned down, discarded, FAILED or delayed.
    pub done: i64,
    pub is_done: bool,
}

/// What a backfill would find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct PastEvents {
    /// Before the filter. `None` if there are too many events to count in a few seconds.
    pub count: Option<i64>,
    /// Events that finished before this time have been purged.
    pub retained_since: DateTime<Utc>,
}
