use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::RosterLayout;

crate::model::id! {
    /// Names one roster that arrived.
    ImportId(i64)
}

/// An employee as HR holds them, or as the directory does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Employee {
    pub employee_no: String,
    pub name: String,
    pub email: String,
    pub department: String,
    pub is_admin: bool,
    /// Rises by one with each change.
    pub version: i64,
}

/// One roster that arrived, and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Import {
    pub id: ImportId,
    pub status: ImportStatus,
    /// What changed, or would have.
    #[serde(flatten)]
    #[cfg_attr(feature = "engine", sqlx(flatten))]
    pub counts: ChangeCounts,
    /// The employees in the roster.
    pub listed: i32,
    /// The employees that HR held when the roster arrived.
    pub employed_before: i32,
    /// Whether it removes over 20% of the employees, and more than five.
    pub is_mass_removal: bool,
    /// Why it failed.
    pub error: Option<String>,
    pub source: ImportSource,
    pub file_name: Option<String>,
    pub created_by: String,
    pub created_at: DateTime<Utc>,
    /// Who confirmed or cancelled it.
    pub decided_by: Option<String>,
    /// When it got its present status.
    pub updated_at: DateTime<Utc>,
    /// The import that took its place.
    #[serde(default)]
    pub superseded_by: Option<ImportId>,
    /// How its file was read. Lists leave this out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "engine", sqlx(skip))]
    pub layout: Option<RosterLayout>,
}

/// Where an import stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "snake_case"))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ImportStatus {
    /// A person asked to see the changes first.
    Previewed,
    /// It would remove so many employees that a person must confirm it.
    Held,
    Applied,
    /// The roster was refused, or could not be fetched.
    Failed,
    Cancelled,
    /// Another import took its place while it waited, so its changes no longer hold.
    Superseded,
}

impl ImportStatus {
    /// Whether it waits to be confirmed or cancelled.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Previewed | Self::Held)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Previewed => "previewed",
            Self::Held => "held",
            Self::Applied => "applied",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Superseded => "superseded",
        }
    }
}

/// How a roster arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "snake_case"))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ImportSource {
    Console,
    Api,
    Cli,
    Schedule,
}

/// How many employees had each kind of change. An employee counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct ChangeCounts {
    pub registered: i32,
    pub modified: i32,
    pub re_registered: i32,
    pub transferred: i32,
    pub transferred_admin: i32,
    pub removed: i32,
}

impl ChangeCounts {
    pub fn of(&self, kind: ChangeKind) -> i32 {
        match kind {
            ChangeKind::Registered => self.registered,
            ChangeKind::Modified => self.modified,
            ChangeKind::ReRegistered => self.re_registered,
            ChangeKind::Transferred => self.transferred,
            ChangeKind::TransferredAdmin => self.transferred_admin,
            ChangeKind::Removed => self.removed,
        }
    }

    pub fn total(&self) -> i32 {
        ChangeKind::ALL.into_iter().map(|kind| self.of(kind)).sum()
    }
}

/// What happened to an employee.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "snake_case"))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Registered,
    /// The name, the email or the admin flag changed, and the department did not.
    Modified,
    /// They came back after a removal.
    ReRegistered,
    /// The department changed.
    Transferred,
    /// The department changed, and they are an admin.
    TransferredAdmin,
    Removed,
}

impl ChangeKind {
    pub const ALL: [Self; 6] = [
        Self::Registered,
        Self::Modified,
        Self::ReRegistered,
        Self::Transferred,
        Self::TransferredAdmin,
        Self::Removed,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Registered => "registered",
            Self::Modified => "modified",
            Self::ReRegistered => "re_registered",
            Self::Transferred => "transferred",
            Self::TransferredAdmin => "transferred_admin",
            Self::Removed => "removed",
        }
    }
}

impl std::str::FromStr for ChangeKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = || format!("it must be one of {}", Self::ALL.map(Self::as_str).join(", "));
        Self::ALL.into_iter().find(|kind| kind.as_str() == text).ok_or_else(known)
    }
}

/// One employee's part in an import.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Change {
    pub employee_no: String,
    pub kind: ChangeKind,
    /// `None` for someone who is registered for the first time.
    pub before: Option<Employee>,
    /// `None` for someone who is removed.
    pub after: Option<Employee>,
}

/// Whether HR sync needs a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct HrStatus {
    /// The import that was last applied, held or refused. Previews that were not applied do not count.
    pub latest: Option<Import>,
    /// The import that waits for confirmation. There is one at most.
    pub held: Option<Import>,
    pub schedule: Option<ImportSchedule>,
}

/// When rosters are fetched.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct ImportSchedule {
    pub cron: String,
    pub time_zone: String,
    pub due_at: DateTime<Utc>,
    /// Whether a run was due over 15 minutes ago, and has not finished.
    pub is_overdue: bool,
}

/// HR and the directory at a glance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct DirectoryStatus {
    pub employees: i64,
    /// `None` while the directory cannot be reached.
    pub users: Option<i64>,
    /// Whether both hold the same records. `None` while the directory cannot be reached.
    pub is_equal: Option<bool>,
    /// Whether the directory is a service of its own.
    pub is_remote: bool,
    /// Why the directory cannot be reached.
    pub error: Option<String>,
    /// How many deliveries to the directory are FAILED. It cannot catch up until a person sees to them.
    #[serde(default)]
    pub failed: i64,
}

/// One employee number, as each side holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct Comparison {
    pub employee_no: String,
    pub hr: Option<Employee>,
    pub directory: Option<Employee>,
}

/// A made-up roster to try in the demo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct SampleRoster {
    pub file_name: String,
    pub description: String,
}
