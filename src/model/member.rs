use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{EventId, MemberId};

/// What a person types to sign up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct Signup {
    pub email: String,
    pub name: String,
}

/// What is wrong with a [`Signup`], as a sentence for each field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct FieldErrors {
    pub email: Option<String>,
    pub name: Option<String>,
}

/// A member, with the points credited so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Member {
    pub id: MemberId,
    pub email: String,
    pub name: String,
    pub signed_up_at: DateTime<Utc>,
    /// `None` until the first credit arrives, and while the ledger cannot be read.
    #[cfg_attr(feature = "engine", sqlx(skip))]
    pub balance: Option<i64>,
}

/// A member's ledger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Mileage {
    pub balance: i64,
    /// Newest first.
    pub entries: Vec<LedgerEntry>,
}

/// One change to a member's points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct LedgerEntry {
    pub id: i64,
    pub points: i64,
    /// The member's balance after this entry.
    pub balance: i64,
    /// The name of the policy that granted the points.
    pub policy: String,
    pub event_id: EventId,
    pub created_at: DateTime<Utc>,
}
