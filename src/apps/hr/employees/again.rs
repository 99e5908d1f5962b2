//! Announcing an employee again, for a consumer that has lost track.

use serde::Serialize;
use sqlx::{FromRow, PgTransaction};

use super::event_key;
use crate::apps::hr::model::Employee;
use crate::outbox::{self, Error, NewEvent};

#[derive(FromRow, Serialize)]
struct Payload {
    #[serde(flatten)]
    #[sqlx(flatten)]
    employee: Employee,
    /// The latest import that was applied, or 0.
    import_id: i64,
    #[serde(skip)]
    is_removed: bool,
}

/// Gives the employee a new version, and enqueues their record as it is. A number that HR never had is
/// recorded as removed. The caller has locked the employees.
pub(crate) async fn announce_again(
    tx: &mut PgTransaction<'_>,
    number: &str,
    version: i64,
) -> Result<(), Error> {
    let payload: Payload =
        sqlx::query_as(include_str!("again.sql")).bind(number).bind(version).fetch_one(&mut **tx).await?;
    let event_type = if payload.is_removed { "employee.removed" } else { "employee.modified" };
    outbox::enqueue(tx, &NewEvent::new(event_type, &payload)?.key(event_key(number))).await.map(drop)
}
