use sqlx::PgPool;

use crate::model::CapturedTable;
use crate::outbox::Error;

/// The tables whose rows become events, as of the latest check. Broken ones come first.
pub(crate) async fn captures(pool: &PgPool) -> Result<Vec<CapturedTable>, Error> {
    Ok(sqlx::query_as(include_str!("captures.sql")).fetch_all(pool).await?)
}

/// Looks for signs that a capture has missed changes, and records them.
pub(crate) async fn check_captures(pool: &PgPool) -> sqlx::Result<()> {
    let mut tx = pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
    sqlx::query("SELECT outbox.check_captures()").execute(&mut *tx).await?;
    tx.commit().await
}
