//! A privacy request for an employee.

use sqlx::{PgConnection, PgTransaction};

use crate::model::ErasureScope;

pub(crate) fn employee_of(key: &str) -> Option<&str> {
    key.strip_prefix("employee-")
}

/// Adds what [`erase`] would do. Gives whether HR knows the employee.
pub(crate) async fn scope(
    database: &mut PgConnection,
    number: &str,
    scope: &mut ErasureScope,
) -> sqlx::Result<bool> {
    let standing = sqlx::query_as(
        "SELECT (SELECT is_removed FROM hr.employee WHERE employee_no = $1), ARRAY(
             SELECT id FROM hr.import
             WHERE status IN ('previewed', 'held')
               AND EXISTS (SELECT FROM hr.change WHERE import_id = id AND employee_no = $1)
             ORDER BY id
         )",
    );
    let (is_removed, open): (Option<bool>, Vec<i64>) = standing.bind(number).fetch_one(database).await?;
    for id in &open {
        scope
            .stays
            .push(format!("Their record in import {id}, which still waits. Cancel it to delete that."));
    }
    let Some(is_removed) = is_removed else { return Ok(!open.is_empty()) };
    scope
        .erased
        .push("Their records in past imports, and every uploaded file that is still kept.".to_owned());
    if is_removed {
        scope.erased.push("Their name, email address and department in HR.".to_owned());
        scope
            .stays
            .push(format!("The number {number} and its version, so that no older event brings them back."));
    } else {
        scope.stays.push(
            "Their current record in HR and the directory, since they are still employed. Import a roster \
             without them, then erase again."
                .to_owned(),
        );
    }
    scope.stays.push("Cells that the errors of refused imports quote.".to_owned());
    Ok(true)
}

/// Gives whether the employee has left. The caller has locked the employees.
pub(crate) async fn erase(tx: &mut PgTransaction<'_>, number: &str) -> sqlx::Result<bool> {
    sqlx::query_scalar(include_str!("erase.sql")).bind(number).persistent(false).fetch_one(&mut **tx).await
}
