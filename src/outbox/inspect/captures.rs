use sqlx::PgPool;

use crate::model::CapturedTable;
use crate::outbox::Error;

/// The tables whose rows become events, by name.
pub(crate) async fn captures(pool: &PgPool) -> Result<Vec<CapturedTable>, Error> {
    Ok(sqlx::query_as(include_str!("captures.sql")).fetch_all(pool).await?)
}
