use sqlx::PgTransaction;

// Each statement damages one row, if there is one, and says what it did.
const LOST_CHANGE: &str = "
    UPDATE hr.employee SET department = 'Special projects', version = version + 1, updated_at = now()
    WHERE employee_no = (SELECT employee_no FROM hr.employee WHERE NOT is_removed ORDER BY random() LIMIT 1)
      AND NOT EXISTS (SELECT FROM hr.import WHERE status IN ('previewed', 'held'))
    RETURNING 'Transferred employee ' || employee_no || ', and lost the event.'";
const IN_DIRECTORY: [&str; 2] = [
    "UPDATE directory.user SET is_admin = NOT is_admin
     WHERE employee_no = (
         SELECT employee_no FROM directory.user JOIN hr.employee USING (employee_no, version, is_admin, is_removed)
         WHERE NOT is_removed ORDER BY random() LIMIT 1)
     RETURNING 'Changed the admin flag of directory user ' || employee_no || '.'",
    "DELETE FROM directory.user
     WHERE employee_no = (
         SELECT employee_no FROM directory.user JOIN hr.employee USING (employee_no, version, is_admin, is_removed)
         WHERE NOT is_removed ORDER BY random() LIMIT 1)
     RETURNING 'Deleted directory user ' || employee_no || '.'",
];

/// Does each kind of damage that the data allows, and gives a sentence for each.
pub(crate) async fn damage(tx: &mut PgTransaction<'_>, has_directory: bool) -> sqlx::Result<Vec<String>> {
    let (mut done, in_directory) = (Vec::new(), if has_directory { &IN_DIRECTORY[..] } else { &[] });
    for statement in [&[LOST_CHANGE], in_directory].concat() {
        done.extend(sqlx::query_scalar::<_, String>(statement).fetch_optional(&mut **tx).await?);
    }
    Ok(done)
}
