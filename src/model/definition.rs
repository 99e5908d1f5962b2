use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{EventId, PastEvents, Source};

/// One version of a destination's definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct Version {
    pub version: i32,
    pub created_at: DateTime<Utc>,
    pub actor: String,
    pub source: Source,
    /// With `[hidden]` in place of each secret.
    #[cfg_attr(feature = "ssr", schema(value_type = Object))]
    pub definition: Value,
    /// How it differs from the version before. A changed secret is only named, such as `url.path` or
    /// `headers.authorization`.
    pub changes: Vec<JsonChange>,
}

/// A place where two JSON documents differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct JsonChange {
    /// Such as `retry.max`.
    pub path: String,
    /// As JSON. `None` where there was nothing.
    pub before: Option<String>,
    pub after: Option<String>,
}

/// What a definition would do, were it saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct Trial {
    /// The newest events of its types and its tenant.
    pub samples: Vec<Sample>,
    /// Set if it has a `start_from`.
    pub past: Option<PastEvents>,
    /// Names the fields that it reads and no recent event has, and says if waiting deliveries would suffer.
    pub warning: Option<String>,
}

/// What a filter and a template make of one event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub(crate) struct Sample {
    pub event_id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    pub key: Option<String>,
    /// The start of what would be sent. `None` if the filter turns it down, or if there is an error.
    pub body: Option<String>,
    /// Why its delivery would be FAILED.
    pub error: Option<String>,
}
