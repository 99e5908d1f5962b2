use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// A table whose rows become events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema, sqlx::FromRow))]
pub(crate) struct CapturedTable {
    /// With its schema.
    pub table: String,
    /// What its events' types and keys begin with.
    pub name: String,
    /// Whether it is a home-made outbox, whose rows carry their own types and keys.
    pub is_outbox: bool,
    /// `None` for all.
    pub columns: Option<Vec<String>>,
    /// The columns that are never sent.
    pub without: Vec<String>,
    /// Those of `insert`, `update` and `delete` that make events.
    pub operations: Vec<String>,
    pub created_at: DateTime<Utc>,
    pub snapshot_began_at: Option<DateTime<Utc>>,
    pub snapshot_ended_at: Option<DateTime<Utc>>,
    /// How many rows the latest snapshot has enqueued.
    pub snapshot_rows: i64,
    /// By PostgreSQL's statistics.
    pub estimated_rows: i64,
    /// Why it has missed changes, and how to mend that.
    pub problem: Option<String>,
}

impl CapturedTable {
    /// Such as "users.* without password_hash, on insert and update".
    pub(crate) fn events(&self) -> String {
        let mut text = format!("{}.*", self.name);
        if let Some(columns) = &self.columns {
            text += &format!(" from {}", columns.join(", "));
        } else if !self.without.is_empty() {
            text += &format!(" without {}", self.without.join(", "));
        }
        if self.operations.len() < 3 {
            text += &format!(", on {}", self.operations.join(" and "));
        }
        text
    }
}
