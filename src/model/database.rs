//! Many databases in one console.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{DeliveryId, EventId, Status};

/// Under which prefix a request came.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The path of `public_url`, with no slash at its end.
    pub root: String,
    /// The database that the address names. Without one, it means the first.
    pub database: Option<String>,
    pub has_many: bool,
}

impl Place {
    /// What the addresses of its pages begin with.
    pub fn base(&self) -> String {
        self.database.as_ref().map_or(self.root.clone(), |name| self.base_of(name))
    }

    pub fn base_of(&self, database: &str) -> String {
        format!("{}/databases/{database}", self.root)
    }
}

/// What a search of all databases found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Findings {
    /// The newest first. Each is a match together with the events that share its trace, oldest first.
    pub ways: Vec<Vec<Sighting>>,
    /// The databases that did not answer in time.
    pub unsearched: Vec<String>,
}

/// An event in one database.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, sqlx::FromRow))]
pub struct Sighting {
    #[cfg_attr(feature = "ssr", sqlx(skip))]
    pub database: String,
    pub event_id: EventId,
    #[serde(rename = "type")]
    pub event_type: String,
    pub key: Option<String>,
    pub created_at: DateTime<Utc>,
    /// Up to 20, the unfinished ones first.
    #[cfg_attr(feature = "ssr", sqlx(json))]
    pub deliveries: Vec<Leg>,
}

/// One delivery of a [`Sighting`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Leg {
    pub id: DeliveryId,
    pub destination: String,
    pub status: Status,
    pub last_attempt_at: Option<DateTime<Utc>>,
}
