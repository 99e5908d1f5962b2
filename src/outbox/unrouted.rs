//! Events that matched no destination when they were committed.

use sqlx::PgPool;

use super::error::refuse_nul;
use super::keyset::Ranks;
use super::{Actor, Error, audit, search};
use crate::model::{Page, PageRequest, UnroutedGroup};

/// Begins a transaction that has the unrouted events to itself.
pub(super) const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '5min';
    SELECT pg_advisory_xact_lock(hashtext('sendoff unrouted'))";

/// Groups unrouted events by type, largest group first.
pub async fn unrouted(pool: &PgPool, page: &PageRequest) -> Result<Page<UnroutedGroup>, Error> {
    let ranks = Ranks::new(page)?;
    let query = sqlx::query_as(
        "SELECT type AS event_type, count(*), min(created_at) AS first_seen, max(created_at) AS last_seen,
                ARRAY(SELECT name FROM outbox.destination WHERE NOT retired AND type LIKE ANY (patterns) ORDER BY name) AS matches
         FROM outbox.unrouted
         GROUP BY type
         ORDER BY count DESC, type
         OFFSET $1 LIMIT $2",
    );
    let mut tx = search::begin(pool).await?;
    let query = query.bind(ranks.skip).bind(ranks.limit + 1);
    Ok(ranks.page(query.fetch_all(&mut *tx).await.map_err(search::explain)?))
}

/// Routes unrouted events, in the order of their commits, and gives how many.
///
/// Without `event_type` it takes every type, which keeps the order of a key across types. Without
/// `destination`, each event goes to the destinations that match it now, and stays if none does.
pub async fn route(
    pool: &PgPool,
    event_type: Option<&str>,
    destination: Option<&str>,
    by: &Actor,
) -> Result<u64, Error> {
    refuse_nul([event_type, destination])?;
    let mut tx = pool.begin_with(BEGIN).await?;
    let route =
        sqlx::query(include_str!("sql/route.sql")).bind(event_type).bind(destination).persistent(false);
    let count = route.execute(&mut *tx).await?.rows_affected();
    let (what, to) = (event_type.unwrap_or("any type"), destination.unwrap_or("the matching destinations"));
    if count == 0 {
        let advice = "Check that the destination exists, takes the type, and is not retired.";
        return Err(Error::Conflict(format!(
            "No unrouted event of {what} could be routed to {to}. {advice}"
        )));
    }
    audit(&mut tx, by, "unrouted.route", &format!("{count} events of {what}, to {to}")).await?;
    tx.commit().await?;
    Ok(count)
}

/// Deletes the unrouted events of a type, and gives how many. The actor must give a reason.
pub async fn discard_unrouted(pool: &PgPool, event_type: &str, by: &Actor) -> Result<u64, Error> {
    by.required_reason()?;
    refuse_nul([Some(event_type)])?;
    let mut tx = pool.begin_with(BEGIN).await?;
    let discard = sqlx::query(
        "WITH gone AS (DELETE FROM outbox.unrouted WHERE type = $1 RETURNING event_id)
         DELETE FROM outbox.event WHERE id = ANY (ARRAY(SELECT event_id FROM gone))",
    );
    let count = discard.bind(event_type).persistent(false).execute(&mut *tx).await?.rows_affected();
    if count == 0 {
        return Err(Error::NotFound(format!("There are no unrouted events of {event_type}.")));
    }
    audit(&mut tx, by, "unrouted.discard", &format!("{count} events of {event_type}")).await?;
    tx.commit().await?;
    Ok(count)
}
