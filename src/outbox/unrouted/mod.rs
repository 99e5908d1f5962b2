//! Routing or discarding the events that matched no destination when they were committed.

use std::time::{Duration, Instant};

use sqlx::PgPool;

use super::error::refuse_nul;
use super::{Actor, Error, audit, backfill, destination, log, retention};
use crate::model::{EventId, Timestamp};

/// How long a route waits for its destinations' attempts in flight: more than the usual timeout, and than a lease.
const PATIENCE: Duration = Duration::from_secs(20);
const BEGIN: &str =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '5min'; SET LOCAL jit = off;
    SET LOCAL work_mem = '256MB'";

/// Routes unrouted events, in the order of their commits, and gives how many.
///
/// Without `event_type` it takes every type, which keeps the order of a key across types. Without
/// `destination`, each event goes to the destinations that match it now, and stays if none does. One is left out for a
/// destination that has already been sent a newer event of its key, and stays unrouted if no other gets it.
pub async fn route(
    pool: &PgPool,
    event_type: Option<&str>,
    destination: Option<&str>,
    by: &Actor,
) -> Result<u64, Error> {
    let routing = Routing { event_type, destination, order: Order::Alone, out_of_order: false };
    Ok(route_in_order(pool, routing, by).await?.events as u64)
}

#[derive(Clone, Copy)]
pub(crate) struct Routing<'a> {
    pub event_type: Option<&'a str>,
    pub destination: Option<&'a str>,
    pub order: Order,
    /// Also sends the events that a newer one has overtaken, and those that an earlier route left out for that.
    pub out_of_order: bool,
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

#[derive(Default, sqlx::FromRow)]
#[cfg_attr(not(feature = "ssr"), allow(dead_code))]
pub(crate) struct Routed {
    pub events: i64,
    pub left_out: i64,
    /// The destinations for which those were left out.
    pub left_out_for: Vec<String>,
    /// Whether a destination has a filter, which may turn some of them down.
    pub meets_filter: bool,
    /// The other types that hold earlier events.
    #[sqlx(skip)]
    pub earlier_types: Vec<String>,
}

/// A route is a backfill of chosen events for each of their destinations, which the caller sees through.
pub(crate) async fn route_in_order(pool: &PgPool, routing: Routing<'_>, by: &Actor) -> Result<Routed, Error> {
    let Routing { event_type, destination, order, out_of_order } = routing;
    refuse_nul([event_type, destination])?;
    log::catch_up(pool).await?;
    let earlier_types = earlier_types(pool, routing).await?;
    if order == Order::Ask && !earlier_types.is_empty() {
        return Ok(Routed { earlier_types, ..Routed::default() });
    }
    let companions = if order == Order::Together { &earlier_types[..] } else { &[] };
    let what = Vec::from_iter(event_type.into_iter().chain(companions.iter().map(String::as_str))).join(", ");
    let what = if what.is_empty() { "any type" } else { &what };
    let to = destination.unwrap_or("the matching destinations");

    let mut tx = destination::begin(pool, by.name()).await?;
    let request =
        sqlx::query_as(include_str!("route.sql")).bind(event_type).bind(companions).bind(destination);
    let (backfills, destinations, events): (Vec<i64>, Vec<i32>, Vec<EventId>) =
        request.bind(out_of_order).bind(by.name()).persistent(false).fetch_one(&mut *tx).await?;
    if events.is_empty() {
        let advice =
            "Check that the destination exists, takes the type and the events' tenant, and is not retired.";
        return Err(Error::Conflict(format!(
            "No unrouted event of {what} could be routed to {to}. {advice}"
        )));
    }
    backfill::announce(&mut tx, &destinations).await?;
    let manner = if out_of_order { ", out of order too" } else { "" };
    audit(&mut tx, by, "unrouted.route", &format!("{} events of {what}, to {to}{manner}", events.len()))
        .await?;
    tx.commit().await?;

    see_through(pool, &backfills).await?;
    await_filters(pool, &backfills, &destinations).await?;
    let mut tx = pool.begin_with(BEGIN).await?;
    let result = sqlx::query_as(include_str!("result.sql")).bind(backfills).bind(destinations).bind(events);
    let routed = result.persistent(false).fetch_one(&mut *tx).await?;
    tx.commit().await?;
    Ok(Routed { earlier_types, ..routed })
}

async fn earlier_types(pool: &PgPool, routing: Routing<'_>) -> Result<Vec<String>, Error> {
    let Some(own) = routing.event_type else { return Ok(Vec::new()) };
    let mut tx = pool.begin_with(BEGIN).await?;
    let earlier: Vec<(String, bool)> =
        sqlx::query_as(include_str!("overtaken.sql")).bind(own).persistent(false).fetch_all(&mut *tx).await?;
    tx.commit().await?;
    let homeless = earlier.iter().find(|(_, is_taken)| !is_taken && routing.destination.is_none());
    if let Some((name, _)) = homeless.filter(|_| routing.order == Order::Together) {
        return Err(Error::Conflict(format!(
            "No destination takes {name}. Choose one for all of these types."
        )));
    }
    Ok(earlier.into_iter().map(|(name, _)| name).collect())
}

/// Works on these backfills, beside any relay that does, until they are routed.
async fn see_through(pool: &PgPool, backfills: &[i64]) -> Result<(), Error> {
    let (mut moved_at, mut before) = (Instant::now(), Vec::new());
    loop {
        let running = backfill::running(pool, Some(backfills)).await?;
        if running.is_empty() {
            return Ok(());
        }
        let step = backfill::advance(pool, &running).await?;
        let progress = Vec::from_iter(running.iter().map(backfill::Running::progress));
        if step.has_moved || progress != before {
            (moved_at, before) = (Instant::now(), progress);
        } else if moved_at.elapsed() > PATIENCE {
            return Err(Error::TimedOut(
                "The events will be routed once their destination's attempts in flight and earlier backfills have \
                 ended. Its page shows the progress."
                    .to_owned(),
            ));
        }
        tokio::time::sleep(step.rest).await;
    }
}

/// An event is left out only if the filter wants it. One that no relay has judged in time is counted as if it did.
async fn await_filters(pool: &PgPool, backfills: &[i64], destinations: &[i32]) -> sqlx::Result<()> {
    let began_at = Instant::now();
    while began_at.elapsed() < PATIENCE {
        let is_judging = sqlx::query_scalar(
            "SELECT EXISTS (
                 SELECT FROM outbox.unsifted JOIN outbox.worker USING (destination_id)
                 WHERE destination_id = ANY ($2) AND left_out_by = ANY ($1) AND leased_until > now()
             )",
        );
        let is_judging: bool = is_judging.bind(backfills).bind(destinations).fetch_one(pool).await?;
        if !is_judging {
            break;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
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
    log::catch_up(pool).await?;
    let mut tx = pool.begin_with(BEGIN).await?;
    // This keeps out a backfill that would route them.
    sqlx::query("SELECT pg_advisory_xact_lock(hashtext('sendoff history'))").execute(&mut *tx).await?;
    let discard = sqlx::query_scalar(
        "WITH gone AS (
             DELETE FROM outbox.unrouted WHERE type = $1 AND coalesce(created_at <= $2, true) RETURNING event_id
         ), left_out AS (
             DELETE FROM outbox.skipped WHERE event_id = ANY (ARRAY(TABLE gone))
         )
         TABLE gone",
    );
    let events: Vec<EventId> =
        discard.bind(event_type).bind(last_seen).persistent(false).fetch_all(&mut *tx).await?;
    retention::remove_events(&mut tx, &events, &[]).await?;
    let count = events.len() as u64;
    if count == 0 {
        return Err(Error::NotFound(format!("There are no unrouted events of {event_type}.")));
    }
    audit(&mut tx, by, "unrouted.discard", &format!("{count} events of {event_type}")).await?;
    tx.commit().await?;
    Ok(count)
}
