use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// A destination as the database knows it, with its counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct DestinationState {
    pub name: String,
    /// `handler`, `webhook`, `kafka`, `rabbitmq`, `sql`, or the word that a custom sink gives.
    pub kind: String,
    /// The event types that it receives; `*` stands for any run of characters.
    pub types: Vec<String>,
    pub paused: bool,
    /// A retired destination receives no new events.
    pub retired: bool,
    /// Set while its breaker is open.
    pub outage: Option<Outage>,
    /// How many running relays serve it.
    pub relays: i64,
    /// Its only running relays are too old for the database, and deliver nothing.
    #[serde(default)]
    pub awaits_upgrade: bool,
    pub pending: i64,
    pub success: i64,
    pub failed: i64,
    pub discarded: i64,
    /// Since when its longest-waiting PENDING delivery has waited: from its creation, the end of its
    /// delay, or a person's Retry.
    pub oldest_pending_at: Option<DateTime<Utc>>,
    /// How long its consumer has to report a receipt. `None` if it expects none.
    pub receipt_grace_secs: Option<f64>,
    /// How many of its SUCCESS deliveries are published but not applied: their receipts are overdue.
    #[serde(default)]
    pub unapplied: i64,
    /// It gets only the events whose `tenant` header is this.
    #[serde(default)]
    pub tenant: Option<String>,
    /// That of its latest definition. `None` for one that a program declares.
    #[serde(default)]
    pub version: Option<i32>,
    #[serde(default)]
    pub source: Option<Source>,
}

#[cfg(any(feature = "ssr", feature = "hydrate"))]
impl DestinationState {
    /// Sorts those in trouble first, and the retired last. A pause is meant, and so moves nothing.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self { outage: Some(_), .. } | Self { relays: 0, pending: 1.., .. } => 0,
            Self { failed: 1.., .. } | Self { unapplied: 1.., .. } => 1,
            Self { retired: true, .. } => 4,
            Self { relays: 0, .. } => 2,
            _ => 3,
        }
    }
}

/// Where a destination's definition came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A configuration file, which alone may change it.
    File,
    /// The console, the API or a command.
    Api,
}

/// A time during which a destination cannot be reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Outage {
    pub since: DateTime<Utc>,
    pub error: String,
}
