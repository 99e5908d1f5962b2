use serde::{Deserialize, Serialize};

/// How a roster's file was read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct RosterLayout {
    /// The sheet that was read. `None` for a CSV file.
    pub sheet: Option<String>,
    pub unused_sheets: Vec<String>,
    pub header_row: i32,
    pub columns: Vec<RosterColumn>,
    /// Whether a person chose the columns, for this import or an earlier one.
    pub is_mapped: bool,
    /// Whether it was refused because a column is missing or ambiguous.
    pub needs_mapping: bool,
    /// Whether the file is still kept, so that the console can read it again with other columns.
    pub can_map: bool,
    /// How many people the roster lists as having left. They count as not listed.
    pub leavers: i32,
    /// What else a person should know, in sentences.
    pub notes: Vec<String>,
}

/// One column of a roster's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct RosterColumn {
    pub letter: String,
    pub heading: String,
    /// `None` if it is not used.
    pub field: Option<RosterField>,
    /// Its first values, while the file is kept.
    pub samples: Vec<String>,
}

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RosterField {
    EmployeeNo,
    Name,
    GivenName,
    FamilyName,
    Email,
    Department,
    IsAdmin,
    /// A word such as Active or Terminated.
    Status,
    IsActive,
    HasLeft,
    LeavingDate,
}

impl RosterField {
    pub const ALL: [Self; 11] = [
        Self::EmployeeNo,
        Self::Name,
        Self::GivenName,
        Self::FamilyName,
        Self::Email,
        Self::Department,
        Self::IsAdmin,
        Self::Status,
        Self::IsActive,
        Self::HasLeft,
        Self::LeavingDate,
    ];

    pub fn as_str(self) -> &'static str {
        self.words().0
    }

    pub fn label(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::EmployeeNo => ("employee_no", "Employee number"),
            Self::Name => ("name", "Name"),
            Self::GivenName => ("given_name", "Given name"),
            Self::FamilyName => ("family_name", "Family name"),
            Self::Email => ("email", "Email"),
            Self::Department => ("department", "Department"),
            Self::IsAdmin => ("is_admin", "Admin flag"),
            Self::Status => ("status", "Status"),
            Self::IsActive => ("is_active", "Active flag"),
            Self::HasLeft => ("has_left", "Leaver flag"),
            Self::LeavingDate => ("leaving_date", "Leaving date"),
        }
    }
}

impl std::str::FromStr for RosterField {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = || format!("{text:?} is not one of {}", Self::ALL.map(Self::as_str).join(", "));
        Self::ALL.into_iter().find(|field| field.as_str() == text).ok_or_else(known)
    }
}
