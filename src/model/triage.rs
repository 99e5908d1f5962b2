use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::DeliveryId;

/// FAILED deliveries that share a destination, a type and an error, its ids and numbers aside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct FailureGroup {
    pub destination: String,
    #[serde(rename = "type")]
    pub event_type: String,
    /// Names the error in a filter.
    pub cause: String,
    /// The error, with `#` for each id, number and email address.
    pub pattern: String,
    /// The latest error, whole.
    pub example: String,
    pub count: i64,
    pub first_seen: DateTime<Utc>,
    pub last_seen: DateTime<Utc>,
}

/// A key whose deliveries wait behind one that is FAILED or backing off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct BlockedKey {
    pub destination: String,
    pub key: String,
    pub blocker: DeliveryId,
    /// False while the blocker still has automatic retries to come.
    pub blocker_failed: bool,
    pub error: String,
    /// How many deliveries wait behind it.
    pub waiting: i64,
    /// When the blocker was created.
    pub since: DateTime<Utc>,
}

/// The events of one type that matched no destination when they were committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct UnroutedGroup {
    #[serde(rename = "type")]
    pub event_type: String,
    pub count: i64,
    pub first_seen: DateTime<Utc>,
    pub last_seen: DateTime<Utc>,
    /// The destinations that would take this type now.
    pub matches: Vec<String>,
}
