use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{DeliveryFilter, DeliveryId, ReplayId};

/// What a replay does to each of its deliveries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum ReplayAction {
    /// Gives FAILED deliveries a new run.
    Retry,
    /// Gives up FAILED deliveries, or PENDING ones where the filter or the ids name them.
    Discard,
    /// Sends SUCCESS deliveries of external destinations again, as new deliveries. The filter needs `from`,
    /// or `overdue` as its `receipt`.
    Resend,
}

impl ReplayAction {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Retry => "retry",
            Self::Discard => "discard",
            Self::Resend => "resend",
        }
    }
}

/// A replay to preview or to start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ReplayRequest {
    pub action: ReplayAction,
    #[serde(default)]
    pub filter: DeliveryFilter,
    /// Narrows the filter to these deliveries, 1,000 at most.
    pub ids: Option<Vec<DeliveryId>>,
    /// The `as_of` of a preview. It leaves out whatever failed or arrived after that preview.
    pub as_of: Option<DateTime<Utc>>,
    /// The `count` of that preview. If more than that match after all, the replay is refused.
    pub at_most: Option<i64>,
    /// How many must succeed before the rest are released: 5 unless set, and 100 at most.
    pub trial: Option<u32>,
    /// Deliveries to release in a second: 200 unless set, and 4,000 at most.
    pub rate: Option<u32>,
    /// For the audit log. A discard needs one.
    pub reason: Option<String>,
}

impl ReplayRequest {
    pub const DEFAULT_TRIAL: u32 = 5;
    pub const DEFAULT_RATE: u32 = 200;

    pub fn new(action: ReplayAction, filter: DeliveryFilter) -> Self {
        Self { action, filter, ids: None, as_of: None, at_most: None, trial: None, rate: None, reason: None }
    }
}

/// What a replay would cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ReplayPreview {
    pub count: i64,
    pub destinations: Vec<String>,
    pub as_of: DateTime<Utc>,
    /// What a person should know before starting it.
    pub warning: Option<String>,
    /// What was chosen and is not counted, and why, in a sentence each.
    #[serde(default)]
    pub left_out: Vec<String>,
}

/// Where a replay stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum ReplayState {
    /// The first few are being tried.
    Trial,
    Running,
    /// Failures returned, so it releases no more until a person resumes it.
    Stopped,
    Cancelled,
    Done,
}

/// A replay and its progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Replay {
    pub id: ReplayId,
    pub action: ReplayAction,
    pub state: ReplayState,
    /// What was chosen, in words.
    pub subject: String,
    pub actor: String,
    pub reason: Option<String>,
    pub rate: i32,
    pub total: i64,
    /// How many have had their turn. Those not counted below are still under way.
    pub released: i64,
    pub succeeded: i64,
    /// How many ended FAILED again.
    pub failed: i64,
    /// How many somebody else dealt with first, or are blocked by another FAILED delivery.
    pub skipped: i64,
    /// The latest delivery that failed again.
    pub failed_id: Option<DeliveryId>,
    pub created_at: DateTime<Utc>,
    pub finished_at: Option<DateTime<Utc>>,
    /// How many of the skipped were left queued behind a FAILED delivery. They go once it is retried or discarded.
    #[serde(default)]
    pub blocked: i64,
    /// The destinations of the deliveries that are under way.
    #[serde(default)]
    #[cfg_attr(feature = "engine", sqlx(default))]
    pub waiting_on: Vec<String>,
}

impl Replay {
    pub fn under_way(&self) -> i64 {
        self.released - self.succeeded - self.failed - self.skipped
    }
}
