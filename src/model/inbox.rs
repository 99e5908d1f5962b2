use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{EventId, ParkedId};

/// A record that a consumer could not apply, and has set aside for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ParkedRecord {
    pub id: ParkedId,
    pub consumer: String,
    /// Where it was read, such as `orders/2@1043` for a Kafka topic, partition and offset.
    pub origin: String,
    pub event_id: Option<EventId>,
    #[serde(rename = "type")]
    pub event_type: Option<String>,
    #[cfg_attr(feature = "engine", sqlx(skip))]
    pub key: Option<String>,
    /// The first 4,096 bytes of the value, with those that are not UTF-8 written like `\xff`.
    #[cfg_attr(feature = "engine", sqlx(skip))]
    pub value_preview: String,
    pub value_bytes: i32,
    pub error: String,
    /// How often a person has had it retried.
    pub retry_count: i32,
    /// Whether a retry waits for the consumer.
    pub is_retrying: bool,
    pub parked_at: DateTime<Utc>,
    pub last_attempt_at: DateTime<Utc>,
    /// Whether the value is longer than its preview.
    #[serde(default)]
    pub is_value_cut: bool,
}

/// What came of retrying a parked record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Retried {
    Applied,
    /// It failed again.
    Parked {
        error: String,
    },
    /// Its consumer is busy or not running, and will retry it when it can.
    Waiting,
}

/// Which database an inbox is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum InboxSite {
    /// The server's own.
    Local,
    /// That of the directory, where it is a service of its own.
    #[doc(hidden)]
    Directory,
}

#[cfg(any(feature = "ssr", feature = "hydrate"))]
impl InboxSite {
    /// As addresses have it.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Directory => "directory",
        }
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Local => "This server",
            Self::Directory => "Directory service",
        }
    }
}

/// How the consumers of one database fare.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct InboxStatus {
    pub site: InboxSite,
    /// `None` while the site cannot be reached.
    pub parked: Option<i64>,
    /// Why it cannot be reached.
    pub error: Option<String>,
    /// What keeps its consumers from reading, in a sentence each.
    #[serde(default)]
    pub stalls: Vec<String>,
}
