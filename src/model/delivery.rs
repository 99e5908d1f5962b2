use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{DeliveryId, EventId, Moment, ReceiptStatus};

/// Where a delivery stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "UPPERCASE", try_from = "String")]
pub enum Status {
    /// Sendoff will act by itself.
    Pending,
    /// The destination confirmed it.
    Success,
    /// Its retries are spent, or the destination refused it for good. A person is needed.
    Failed,
    /// A person gave it up.
    Discarded,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Pending, Self::Success, Self::Failed, Self::Discarded];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "PENDING",
            Self::Success => "SUCCESS",
            Self::Failed => "FAILED",
            Self::Discarded => "DISCARDED",
        }
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.as_str())
    }
}

impl std::str::FromStr for Status {
    type Err = String;

    /// Reads a status in any letter case.
    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|status| status.as_str().eq_ignore_ascii_case(text))
            .ok_or_else(|| format!("status must be PENDING, SUCCESS, FAILED or DISCARDED, not {text:?}"))
    }
}

impl TryFrom<String> for Status {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// Why a PENDING delivery has not gone yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(tag = "reason", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Wait {
    /// It is in flight, or will be when its turn comes.
    Queued,
    /// An attempt failed, and the next is due at this time.
    Backoff { until: DateTime<Utc> },
    /// It was enqueued with a delay.
    Scheduled { until: DateTime<Utc> },
    /// An earlier delivery with the same key has to finish first.
    Blocked { by: DeliveryId },
    /// A person paused its destination.
    Paused,
    /// Its destination is unavailable.
    Outage,
    /// No running relay serves its destination.
    NoRelay,
}

/// One event on its way to one destination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Delivery {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub destination: String,
    #[serde(rename = "type")]
    pub event_type: String,
    pub key: Option<String>,
    pub status: Status,
    /// Set while the status is PENDING.
    pub wait: Option<Wait>,
    /// Automatic retries granted since it was enqueued, or last retried by a person.
    pub retry_count: i32,
    /// The error of the last attempt, if that attempt failed.
    pub last_error: Option<String>,
    /// The first 160 characters of the payload.
    pub payload_preview: String,
    pub created_at: DateTime<Utc>,
    pub last_attempt_at: Option<DateTime<Utc>>,
    /// Set where its consumer has reported a receipt, or is expected to.
    pub receipt: Option<ReceiptStatus>,
    /// Whether the payload is longer than its preview.
    #[serde(default)]
    pub is_payload_cut: bool,
}

/// A delivery with its whole event and history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct DeliveryDetail {
    #[serde(flatten)]
    pub delivery: Delivery,
    /// The JSON text, as the producer wrote it.
    pub payload: String,
    pub headers: BTreeMap<String, String>,
    /// The latest 200 entries of its history, oldest first.
    pub attempts: Vec<Attempt>,
    pub discard_reason: Option<String>,
    /// When it became SUCCESS or DISCARDED.
    pub finished_at: Option<DateTime<Utc>>,
    /// From the commit to the effect, each step after its cause.
    #[serde(default)]
    pub timeline: Vec<Moment>,
    /// The payloads that people have had it send in place of the event's, oldest first.
    #[serde(default)]
    pub amendments: Vec<Amendment>,
}

impl DeliveryDetail {
    /// The payload that its next attempt would start from.
    pub fn current_payload(&self) -> &str {
        self.amendments.last().map_or(&self.payload, |amendment| &amendment.payload)
    }
}

/// A corrected payload for one delivery.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Amendment {
    pub at: DateTime<Utc>,
    pub actor: String,
    pub reason: String,
    pub payload: String,
}

/// One entry in a delivery's history: an attempt, or a person's Retry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Attempt {
    /// When it ended.
    pub at: DateTime<Utc>,
    pub outcome: Outcome,
    /// The relay that made it. `None` for a person's Retry.
    pub relay: Option<String>,
    pub duration_ms: Option<f32>,
    pub error: Option<String>,
    /// The version of the destination's definition under which it was made.
    #[serde(default)]
    pub version: Option<i32>,
}

/// How an entry in a delivery's history ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    Delivered,
    /// It failed, which counts against the retry budget.
    Error,
    /// The destination refused it for good.
    Rejected,
    /// The destination was down, which costs no retry.
    Unavailable,
    /// A person asked for a new run.
    ManualRetry,
}
