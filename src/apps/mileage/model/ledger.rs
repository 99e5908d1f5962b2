use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::EventId;

/// A member's balance, and one page of their ledger.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Mileage {
    pub balance: i64,
    /// The next five days on which some of the balance expires.
    pub expiring: Vec<Expiring>,
    /// Newest first.
    pub entries: Vec<LedgerEntry>,
    /// Pass this as `cursor` for older entries.
    pub next_cursor: Option<String>,
}

/// The points that expire on one day, unless they are spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Expiring {
    pub points: i64,
    /// When the first of them do.
    pub at: DateTime<Utc>,
}

/// Why a member's points changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EntryKind {
    #[default]
    Earn,
    Spend,
    Expiry,
    Reversal,
    Adjustment,
}

impl EntryKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Earn => "earn",
            Self::Spend => "spend",
            Self::Expiry => "expiry",
            Self::Reversal => "reversal",
            Self::Adjustment => "adjustment",
        }
    }
}

/// One change to a member's points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct LedgerEntry {
    pub id: i64,
    pub member_id: String,
    pub kind: EntryKind,
    /// Below zero where points left the account.
    pub points: i64,
    /// The member's balance after this entry.
    pub balance: i64,
    /// What the entry is for, such as `signup:42`. No two entries have the same.
    pub business_key: String,
    /// The name of the policy that granted the points.
    pub policy: Option<String>,
    pub policy_id: Option<i64>,
    pub policy_version: Option<i32>,
    pub event_id: Option<EventId>,
    pub expires_at: Option<DateTime<Utc>>,
    /// The entry that this one undoes.
    pub reverses: Option<i64>,
    /// The entry that undoes this one.
    pub reversed_by: Option<i64>,
    pub reason: Option<String>,
    /// Who made or imported it. An event's credit and an expiry have nobody.
    pub actor: Option<String>,
    pub created_at: DateTime<Utc>,
    /// Whether `member_id` is one that no member has yet. Whoever signs up with it will get the account.
    #[cfg_attr(feature = "engine", sqlx(skip))]
    #[serde(default)]
    pub is_unclaimed: bool,
}

/// What the ledger made of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Earning {
    Entry(Box<LedgerEntry>),
    /// A sentence that says why it earned nothing.
    Nothing(String),
}

/// An event that was delivered and earned nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct Unearned {
    pub id: i64,
    pub event_id: EventId,
    pub event_type: String,
    pub reason: String,
    pub noted_at: DateTime<Utc>,
}

/// The points of all members. A reversal counts against the total that its original went to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct MileageTotals {
    /// Earned, with adjustments in either direction.
    pub issued: i128,
    pub spent: i128,
    pub expired: i128,
    /// Issued, less spent and expired: the sum of all balances.
    pub outstanding: i128,
}

/// The credits whose deliveries are PENDING or FAILED.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Owed {
    pub members: i64,
    pub points: i128,
    /// False where some deliveries were too many to read, or unreadable. The figures are then lower bounds.
    pub is_exact: bool,
}

/// What an import of a mileage history did, or in a preview would do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct HistoryImport {
    /// Rows that became entries.
    pub imported: i64,
    /// Rows that the ledger already had.
    pub skipped: i64,
    /// The sum of the imported rows.
    pub points: i128,
}
