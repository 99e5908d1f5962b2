//! The employees. A roster is compared with the employees, and the changes, a history row and one event for each
//! changed employee commit together.

mod again;
pub(crate) mod erasure;
mod history;
mod import;
mod layout;
mod roster;
mod schedule;
mod sync;

pub(crate) use self::again::announce_again;
pub(crate) use self::history::{changes, find, imports, purge_changes, status};
pub(crate) use self::import::{Mode, Upload, cancel, confirm, import, lock_employees, map_columns};
pub(crate) use self::roster::Mapping;
pub(crate) use self::schedule::Schedule;
use super::roll::Roll;
use crate::outbox::Schema;

pub(crate) const EMPLOYEES: Roll = Roll { table: "hr.employee" };

pub(crate) fn schema() -> Schema {
    Schema::new("hr", sqlx::migrate!("src/apps/hr/migrations/hr"))
}

/// The key of every event about this employee.
pub(crate) fn event_key(employee_no: &str) -> String {
    format!("employee-{employee_no}")
}
