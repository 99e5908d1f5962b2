use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::DifferenceId;

/// What the checks found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Reconciliation {
    /// The newest 1,000 at most. Each check has its whole count.
    pub differences: Vec<Difference>,
    pub checks: Vec<CheckState>,
}

impl Reconciliation {
    /// Whether every check came to an end and found nothing.
    pub fn is_clean(&self) -> bool {
        self.checks.iter().all(|check| check.differences == 0 && check.error.is_none())
    }
}

/// One check, as its latest run left it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct CheckState {
    pub name: String,
    /// What holds when it finds nothing.
    pub claim: String,
    /// When the latest run that came to an end began.
    pub checked_at: Option<DateTime<Utc>>,
    pub duration_ms: Option<i64>,
    pub due_at: DateTime<Utc>,
    /// How many orders, accounts or other things it compared.
    pub examined: i64,
    /// How many of them differed only because their events were still on the way.
    pub in_flight: i64,
    /// Found, and not repaired since.
    pub differences: i64,
    /// Why the latest run came to no end. The figures are then those of the run before.
    pub error: Option<String>,
}

/// One thing that is not as it should be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Difference {
    pub id: DifferenceId,
    #[cfg_attr(feature = "engine", sqlx(rename = "check_name"))]
    pub check: String,
    /// What it concerns: an order's id or a destination's name.
    pub subject: String,
    pub problem: String,
    /// What repairing it does. A repair that would now do anything else is refused.
    pub repair: String,
    pub state: DifferenceState,
    pub found_at: DateTime<Utc>,
    /// Why its latest repair failed.
    pub error: Option<String>,
}

impl Difference {
    /// Stands for the repair where a check has none.
    #[cfg(any(feature = "engine", feature = "hydrate"))]
    pub(crate) const NO_REPAIR: &str = "None. This check only reports.";
}

/// How far a difference's repair has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "snake_case"))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DifferenceState {
    Open,
    /// The process that has its check will repair it.
    Requested,
    /// It stays listed until the next run confirms that.
    Repaired,
}

/// The repairs that one confirmation would make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct RepairPreview {
    pub count: i64,
    /// The newest of them. Pass it on, so that none which is found meanwhile is repaired unseen.
    pub up_to: Option<DifferenceId>,
}
