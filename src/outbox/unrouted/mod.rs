//! Routing or discarding the events that matched no destination when they were committed.

use sqlx::{PgPool, PgTransaction};

use super::error::refuse_nul;
use super::{Actor, Error, audit, log};
use crate::model::Timestamp;

/// Begins a transaction that has the unrouted events to itself.
pub(super) async fn begin(pool: &PgPool) -> Result<PgTransaction<'static>, Error> {
    log::catch_up(pool).await?;
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '5min';
        SELECT pg_advisory_xact_lock(hashtext('sendoff unrouted'))";
    Ok(pool.begin_with(begin).await?)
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
    Ok(route_in_order(pool, event_type, destination, Order::Alone, by).await?.events)
}

/// What to do if a type's events have earlier ones of other types, still unrouted, under their keys.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "ssr"), allow(dead_code))]
pub(crate) enum Order {
    /// Route nothing, so that a person can choose.
    Ask,
    /// Route those types too.
    Together,
    /// Overtake them.
    Alone,
}

pub(crate) struct Routed {
    pub events: u64,
    /// Those other types.
    #[cfg_attr(not(feature = "ssr"), allow(dead_code))]
    pub earlier_types: Vec<String>,
}

pub(crate) async fn route_in_order(
    pool: &PgPool,
    event_type: Option<&str>,
    destination: Option<&str>,
    order: Order,
    by: &Actor,
) -> Result<Routed, Error> {
    refuse_nul([event_type, destination])?;
    let mut tx = begin(pool).await?;
    let earlier: Vec<(String, bool)> = match event_type {
        Some(own) => {
            let overtaken = sqlx::query_as(include_str!("overtaken.sql")).bind(own).persistent(false);
            overtaken.fetch_all(&mut *tx).await?
        }
        None => Vec::new(),
    };
    let homeless = earlier.iter().find(|(_, is_taken)| !is_taken && destination.is_none());
    if let Some((name, _)) = homeless.filter(|_| order == Order::Together) {
        return Err(Error::Conflict(format!(
            "No destination takes {name}. Choose one for all of these types."
        )));
    }
    let earlier_types: Vec<String> = earlier.into_iter().map(|(name, _)| name).collect();
    if order == Order::Ask && !earlier_types.is_empty() {
        return Ok(Routed { events: 0, earlier_types });
    }
    let companions = earlier_types.iter().map(String::as_str).filter(|_| order == Order::Together);
    let types: Option<Vec<&str>> = event_type.map(|own| [own].into_iter().chain(companions).collect());
    let route = sqlx::query(include_str!("route.sql")).bind(&types).bind(destination).persistent(false);
    let count = route.execute(&mut *tx).await?.rows_affected();
    let what = types.map_or("any type".to_owned(), |types| types.join(", "));
    let to = destination.unwrap_or("the matching destinations");
    if count == 0 {
        let advice = "Check that the destination exists, takes the type, and is not retired.";
        return Err(Error::Conflict(format!(
            "No unrouted event of {what} could be routed to {to}. {advice}"
        )));
    }
    audit(&mut tx, by, "unrouted.route", &format!("{count} events of {what}, to {to}")).await?;
    tx.commit().await?;
    Ok(Routed { events: count, earlier_types })
}

/// Deletes the unrouted events of a type, and gives how many. The actor must give a reason.
pub async fn discard_unrouted(pool: &PgPool, event_type: &str, by: &Actor) -> Result<u64, Error> {
    discard_unrouted_up_to(pool, event_type, None, by).await
}

/// The same, but it leaves those that were created after `last_seen`.
pub(crate) async fn discard_unrouted_up_to(
    pool: &PgPool,
    event_type: &str,
    last_seen: Option<Timestamp>,
    by: &Actor,
) -> Result<u64, Error> {
    by.required_reason()?;
    refuse_nul([Some(event_type)])?;
    let mut tx = begin(pool).await?;
    let discard = sqlx::query(
        "WITH gone AS (
             DELETE FROM outbox.unrouted WHERE type = $1 AND coalesce(created_at <= $2, true) RETURNING event_id
         )
         DELETE FROM outbox.event WHERE id = ANY (ARRAY(SELECT event_id FROM gone))",
    );
    let count =
        discard.bind(event_type).bind(last_seen).persistent(false).execute(&mut *tx).await?.rows_affected();
    if count == 0 {
        return Err(Error::NotFound(format!("There are no unrouted events of {event_type}.")));
    }
    audit(&mut tx, by, "unrouted.discard", &format!("{count} events of {event_type}")).await?;
    tx.commit().await?;
    Ok(count)
}
