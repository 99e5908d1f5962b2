use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// How often a policy pays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum OncePer {
    /// A member earns once for the event type, under whichever policy.
    Member,
    Event,
}

/// One version of the rule by which an event type earns points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Policy {
    /// The same in all versions.
    pub id: i64,
    pub version: i32,
    pub name: String,
    pub event_type: String,
    pub member_field: String,
    pub member_prefix: String,
    pub points: i64,
    pub amount_field: Option<String>,
    pub per_amount: Option<i64>,
    pub once_per: OncePer,
    pub reference_field: Option<String>,
    pub expires_after_days: Option<i32>,
    pub in_force_from: DateTime<Utc>,
    pub in_force_until: Option<DateTime<Utc>>,
    /// The version of this policy by which an event would earn now, if any would.
    pub version_in_force: Option<i32>,
    /// When events next begin to earn by this version, if that is still to come.
    #[serde(default)]
    pub next_due_at: Option<DateTime<Utc>>,
    /// Whether a later version took its place before it began.
    #[serde(default)]
    pub is_cancelled: bool,
    pub saved_at: DateTime<Utc>,
    pub saved_by: Option<String>,
}

/// A new policy, or the whole of a policy's next version. A field is a path into the payload, such as
/// `customer.id`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PolicyDraft {
    pub name: String,
    pub event_type: String,
    /// The field that holds the member's id.
    pub member_field: String,
    /// Put before that id, which keeps another system's customer 42 apart from member 42.
    pub member_prefix: Option<String>,
    /// Fixed, or with `amount_field` the points for every `per_amount` of the amount, rounded down.
    pub points: i64,
    pub amount_field: Option<String>,
    pub per_amount: Option<i64>,
    pub once_per: OncePer,
    /// Events with the same value in this field, such as an order's number, earn once between them.
    pub reference_field: Option<String>,
    /// Counted from the event's creation. Without it the points never expire.
    pub expires_after_days: Option<i32>,
    /// Now unless set, or when the version before begins, if that is later.
    pub in_force_from: Option<DateTime<Utc>>,
    pub in_force_until: Option<DateTime<Utc>>,
    /// If set, the save is refused unless this is still the latest version.
    pub replaces_version: Option<i32>,
}
