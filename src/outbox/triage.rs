//! Finding out what is wrong: failures by cause, and the keys that they block.

use sqlx::PgPool;

use super::error::refuse_nul;
use super::keyset::Ranks;
use super::{Error, Keyset, search};
use crate::model::{BlockedKey, FailureGroup, Page, PageRequest};

/// Groups FAILED deliveries by cause, largest group first.
pub async fn failure_groups(
    pool: &PgPool,
    destination: Option<&str>,
    page: &PageRequest,
) -> Result<Page<FailureGroup>, Error> {
    refuse_nul([destination])?;
    let ranks = Ranks::new(page)?;
    let query = sqlx::query_as(include_str!("sql/failure_groups.sql")).bind(destination).bind(ranks.skip);
    let mut tx = search::begin(pool).await?;
    Ok(ranks.page(query.bind(ranks.limit + 1).fetch_all(&mut *tx).await.map_err(search::explain)?))
}

/// Lists the keys whose deliveries wait behind a failure, newest blocker first.
pub async fn blocked_keys(pool: &PgPool, page: &PageRequest) -> Result<Page<BlockedKey>, Error> {
    let keyset = Keyset::new(page)?;
    let query =
        sqlx::query_as(include_str!("sql/blocked_keys.sql")).bind(keyset.before).bind(keyset.limit + 1);
    let mut tx = search::begin(pool).await?;
    let rows: Vec<BlockedKey> = query.persistent(false).fetch_all(&mut *tx).await.map_err(search::explain)?;
    Ok(keyset.page(rows, |row| row.blocker.0))
}
