use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::DestinationState;

/// How many deliveries have each status, and how many events matched no destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Stats {
    pub pending: i64,
    pub success: i64,
    pub failed: i64,
    pub discarded: i64,
    pub unrouted: i64,
}

/// The state of the whole outbox, read in one snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Overview {
    /// The database's time at the snapshot.
    pub now: DateTime<Utc>,
    pub stats: Stats,
    /// How long finished deliveries are kept, and so how far back the SUCCESS and DISCARDED counts go.
    pub retention_secs: i64,
    pub oldest_pending_at: Option<DateTime<Utc>>,
    /// What reconciliation found, and nobody has repaired since.
    #[serde(default)]
    pub differences: i64,
    /// What keeps an instance from doing as it was told, such as a mistake in its file.
    #[serde(default)]
    pub complaints: Vec<String>,
    /// The captured tables that miss changes, each with the cause and how to mend it.
    #[serde(default)]
    pub broken_captures: Vec<String>,
    /// Whether over a hundred events wait for the router, the oldest for over a second. They are counted here, and lists lack them.
    #[serde(default)]
    pub has_routing_backlog: bool,
    pub destinations: Vec<DestinationState>,
    /// The last five minutes in 60 steps of five seconds, oldest first. The last step is still filling.
    pub throughput: Vec<Throughput>,
}

#[cfg(any(feature = "ssr", feature = "hydrate"))]
impl Overview {
    pub(crate) const ROUTING_BACKLOG: &str =
        "A backlog of events is still being routed. They are counted, but not listed yet.";
}

/// The attempts that ended in one step of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Throughput {
    /// When the step began.
    pub at: DateTime<Utc>,
    pub delivered: i64,
    /// Attempts that failed and spent a retry.
    pub retried: i64,
    /// Attempts that left their delivery FAILED.
    pub failed: i64,
    /// How long those delivered had waited, on average, from their commit.
    pub latency_ms: Option<i64>,
    /// Attempts that found the destination unavailable, which spend no retry.
    #[serde(default)]
    pub probed: i64,
}
