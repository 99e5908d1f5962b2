//! The users as they are stored, with those who were removed, for comparing them with HR.

use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgExecutor};

use crate::apps::hr::model::Employee;
use crate::model::Timestamp;
use crate::outbox::{Error, refuse_nul};

pub(crate) const PAGE_ROWS: usize = 2000;

#[derive(FromRow, Serialize, Deserialize)]
pub(crate) struct StoredUser {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub user: Employee,
    pub is_removed: bool,
    pub updated_at: Timestamp,
}

/// The next page by employee number. Only the last page is not full.
pub(crate) async fn stored_users(
    database: impl PgExecutor<'_>,
    after: &str,
) -> Result<Vec<StoredUser>, Error> {
    refuse_nul([Some(after)])?;
    Ok(sqlx::query_as("SELECT * FROM directory.user WHERE employee_no > $1 ORDER BY employee_no LIMIT $2")
        .bind(after)
        .bind(PAGE_ROWS as i64)
        .fetch_all(database)
        .await?)
}

pub(crate) async fn stored_user(
    database: impl PgExecutor<'_>,
    number: &str,
) -> Result<Option<StoredUser>, Error> {
    refuse_nul([Some(number)])?;
    Ok(sqlx::query_as("SELECT * FROM directory.user WHERE employee_no = $1")
        .bind(number)
        .fetch_optional(database)
        .await?)
}
