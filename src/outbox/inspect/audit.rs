use sqlx::PgPool;

use super::keyset::Keyset;
use crate::model::{AuditEntry, Page, PageRequest};
use crate::outbox::Error;

/// Lists the audit log, newest first.
pub async fn audit_log(pool: &PgPool, page: &PageRequest) -> Result<Page<AuditEntry>, Error> {
    let keyset = Keyset::new(page)?;
    let rows: Vec<AuditEntry> =
        sqlx::query_as("SELECT * FROM outbox.audit WHERE id < $1 ORDER BY id DESC LIMIT $2")
            .bind(keyset.before)
            .bind(keyset.limit + 1)
            .fetch_all(pool)
            .await?;
    Ok(keyset.page(rows, |row| row.id))
}
