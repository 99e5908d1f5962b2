//! What a person asks of backfills.

use sqlx::PgPool;

use super::{request, with_past};
use crate::model::{Backfill, PastEvents, Timestamp};
use crate::outbox::{Actor, Error, destination, log, refuse_nul};

/// Asks for the retained events from `since` on that a destination takes and has not had. Running relays do the work.
pub(crate) async fn start_backfill(
    pool: &PgPool,
    name: &str,
    since: Timestamp,
    by: &Actor,
) -> Result<Backfill, Error> {
    refuse_nul([Some(name)])?;
    let mut tx = destination::begin(pool, by.name()).await?;
    let found = sqlx::query_as("SELECT id, retired FROM outbox.destination WHERE name = $1").bind(name);
    let (id, is_retired) =
        found.fetch_optional(&mut *tx).await?.ok_or_else(|| Error::no_destination(name))?;
    if is_retired {
        return Err(Error::Conflict(format!("{name} is retired, and takes no events.")));
    }
    let id = request(&mut tx, id, name, since, by).await?;
    let backfill =
        sqlx::query_as(include_str!("progress.sql")).bind(name).bind(id).fetch_one(&mut *tx).await?;
    tx.commit().await?;
    Ok(backfill)
}

/// A destination's latest five, newest first.
pub(crate) async fn backfills(pool: &PgPool, name: &str) -> Result<Vec<Backfill>, Error> {
    refuse_nul([Some(name)])?;
    let mut tx =
        pool.begin_with("BEGIN READ ONLY; SET LOCAL jit = off; SET LOCAL enable_seqscan = off").await?;
    let backfills =
        sqlx::query_as(include_str!("progress.sql")).bind(name).bind(None::<i64>).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    Ok(backfills)
}

/// What a backfill would find for a destination with these types and this tenant, which need not exist yet.
pub(crate) async fn count_past_events(
    pool: &PgPool,
    name: &str,
    types: &[String],
    tenant: Option<&str>,
    since: Timestamp,
) -> Result<PastEvents, Error> {
    log::catch_up(pool).await?;
    let mut tx = pool
        .begin_with("BEGIN READ ONLY; SET LOCAL jit = off; SET LOCAL work_mem = '64MB'; SET LOCAL statement_timeout = '8s'")
        .await?;
    let cutoff =
        sqlx::query_scalar("SELECT now() - make_interval(secs => retention_secs) FROM outbox.setting");
    let retained_since = cutoff.fetch_one(&mut *tx).await?;
    let count = sqlx::query_scalar(with_past!("SELECT count(*) FROM past"))
        .bind(name)
        .bind(types)
        .bind(tenant)
        .bind(since);
    match count.persistent(false).fetch_one(&mut *tx).await {
        Ok(count) => Ok(tx.commit().await.map(|()| PastEvents { count: Some(count), retained_since })?),
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some("57014") => {
            Ok(PastEvents { count: None, retained_since })
        }
        Err(error) => Err(error.into()),
    }
}
