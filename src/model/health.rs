use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// What one relay does for one destination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct RelayState {
    pub relay: String,
    pub destination: String,
    /// The lanes that it holds.
    pub lanes: i64,
    /// False once it has stopped, or its lease has run out. It is listed for an hour after that.
    pub live: bool,
    pub last_seen: DateTime<Utc>,
}

/// What could slow the outbox down from the database's side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[non_exhaustive]
pub struct DatabaseHealth {
    pub oldest_transaction: Option<OldTransaction>,
    /// PostgreSQL's estimate of the settled rows that vacuum has yet to clear from the busy table.
    pub dead_rows: i64,
    pub last_vacuum: Option<DateTime<Utc>>,
    /// What to do, if anything.
    pub advice: Option<String>,
}

/// The transaction that keeps vacuum furthest back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "engine", derive(sqlx::FromRow))]
#[non_exhaustive]
pub struct OldTransaction {
    /// The backend's process id. `None` for a prepared transaction or a replication slot.
    pub pid: Option<i32>,
    /// Its user and application, or the name of the prepared transaction or the slot.
    pub name: String,
    /// Such as `idle in transaction`, `prepared transaction` or `replication slot`.
    pub state: Option<String>,
    /// `None` where PostgreSQL hides it, as it does for other users' sessions without `pg_read_all_stats`.
    pub since: Option<DateTime<Utc>>,
    /// How many writing transactions have begun since.
    pub age_in_transactions: i64,
}
