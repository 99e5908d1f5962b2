use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// What a person or a token may do. From the viewer on, each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::Type), sqlx(type_name = "text", rename_all = "lowercase"))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// For tokens only. It reports receipts, as an operator may too, and does nothing else.
    Consumer,
    Viewer,
    Operator,
    Admin,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Consumer => "consumer",
            Self::Viewer => "viewer",
            Self::Operator => "operator",
            Self::Admin => "admin",
        }
    }
}

/// One action that a person or a token took.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct AuditEntry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    /// Such as `delivery.retry`.
    pub action: String,
    pub target: String,
    pub reason: Option<String>,
    /// Whose log it is in, where a server has many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "engine", sqlx(skip))]
    pub database: Option<String>,
}
