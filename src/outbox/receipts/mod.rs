//! Recording that consumers have applied events, and ceasing to wait for those that they never will.
//!
//! Whoever changes several receipts locks them in order of event, as the relay does.

use chrono::Datelike;
use sqlx::{PgConnection, PgPool, PgTransaction};

use super::error::refuse_nul;
use super::inspect::browse;
use super::{Actor, Error, audit, lane};
use crate::model::{DeliveryId, Receipt, ReceiptTally, Timestamp};

/// For closing any number of receipts, which the engine's pinned plans do not suit.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '60s';
                     SET LOCAL idle_in_transaction_session_timeout = '5s'";

/// Records that the consumer of `destination` has applied these events, 500 at most.
///
/// A repeat changes nothing. A receipt may come before its delivery is SUCCESS, or after it was given up.
pub async fn record_receipts(
    pool: &PgPool,
    destination: &str,
    receipts: &[Receipt],
    by: &Actor,
) -> Result<ReceiptTally, Error> {
    if receipts.len() > Receipt::MAX_BATCH {
        let (limit, count) = (Receipt::MAX_BATCH, receipts.len());
        return Err(Error::Invalid(format!("Report {limit} receipts at most at a time, not {count}.")));
    }
    let is_far_off =
        |receipt: &&Receipt| receipt.applied_at.is_some_and(|at| !(1970..9999).contains(&at.year()));
    if let Some(Receipt { event_id, .. }) = receipts.iter().find(is_far_off) {
        let rule = "must lie between the years 1970 and 9998";
        return Err(Error::Invalid(format!("The applied_at of event {event_id} {rule}.")));
    }
    let mut receipts = receipts.to_vec();
    receipts.sort_by_key(|receipt| receipt.event_id);
    receipts.dedup_by_key(|receipt| receipt.event_id);

    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    let destination_id =
        id_of(&mut tx, destination).await?.ok_or_else(|| Error::no_destination(destination))?;
    let tally = sqlx::query_as(include_str!("record_receipts.sql"))
        .bind(destination_id)
        .bind(receipts.iter().map(|receipt| receipt.event_id).collect::<Vec<_>>())
        .bind(receipts.iter().map(|receipt| receipt.applied_at).collect::<Vec<_>>())
        .bind(&by.name)
        .fetch_one(&mut *tx)
        .await?;
    tx.commit().await?;
    Ok(tally)
}

/// Stops waiting for a delivery's receipt. The actor must give a reason.
pub async fn give_up_receipt(pool: &PgPool, id: DeliveryId, by: &Actor) -> Result<(), Error> {
    let reason = by.required_reason()?;
    let mut tx = pool.begin_with(BEGIN).await?;
    let delivery = browse::find(&mut tx, id).await?;
    let close = sqlx::query(
        "UPDATE outbox.receipt SET state = 'given_up', closed_at = now(), closed_by = $3, reason = $4
         WHERE event_id = $1 AND destination_id = (SELECT id FROM outbox.destination WHERE name = $2)
           AND state = 'awaited'",
    );
    let close = close.bind(delivery.event_id).bind(delivery.destination).bind(&by.name).bind(reason);
    if close.execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::Conflict(format!("Delivery {id} is not waiting for a receipt.")));
    }
    audit(&mut tx, by, "receipt.give_up", &format!("delivery {id}")).await?;
    Ok(tx.commit().await?)
}

/// Stops waiting for all the overdue receipts of a destination, and gives their number. The actor must give
/// a reason.
pub async fn give_up_overdue_receipts(pool: &PgPool, destination: &str, by: &Actor) -> Result<u64, Error> {
    give_up_receipts_as_of(pool, destination, None, by).await
}

/// The same, but it leaves those that fell due after `as_of`.
pub(crate) async fn give_up_receipts_as_of(
    pool: &PgPool,
    destination: &str,
    as_of: Option<Timestamp>,
    by: &Actor,
) -> Result<u64, Error> {
    by.required_reason()?;
    let mut tx = pool.begin_with(BEGIN).await?;
    let id = id_of(&mut tx, destination).await?.ok_or_else(|| Error::no_destination(destination))?;
    let closed = close(&mut tx, id, None, as_of, by).await?;
    if closed > 0 {
        audit(&mut tx, by, "receipt.give_up", &format!("{closed} overdue of destination {destination}"))
            .await?;
    }
    tx.commit().await?;
    Ok(closed)
}

/// Stops waiting for the receipts of all that has been published to `destination` under these keys, and
/// gives their number. Call it in the transaction that enqueues the events which take their place.
///
/// It is audited if it closes any. A destination that does not exist has none to close.
pub async fn supersede_receipts(
    tx: &mut PgTransaction<'_>,
    destination: &str,
    keys: &[String],
    by: &Actor,
) -> Result<u64, Error> {
    keys.iter().try_for_each(|key| refuse_nul([Some(key)]))?;
    let Some(id) = id_of(tx, destination).await? else { return Ok(0) };
    let closed = close(tx, id, Some(keys), None, by).await?;
    if closed > 0 {
        audit(tx, by, "receipt.supersede", &format!("{closed} of destination {destination}")).await?;
    }
    Ok(closed)
}

/// Closes the receipts that are awaited under `keys` as superseded, or without keys gives up the overdue ones.
async fn close(
    conn: &mut PgConnection,
    destination_id: i32,
    keys: Option<&[String]>,
    as_of: Option<Timestamp>,
    by: &Actor,
) -> Result<u64, Error> {
    let close = sqlx::query(include_str!("close_receipts.sql")).persistent(false);
    let close = close.bind(destination_id).bind(keys).bind(&by.name).bind(by.reason()?).bind(as_of);
    Ok(close.execute(conn).await?.rows_affected())
}

async fn id_of(conn: &mut PgConnection, destination: &str) -> Result<Option<i32>, Error> {
    refuse_nul([Some(destination)])?;
    let id = sqlx::query_scalar("SELECT id FROM outbox.destination WHERE name = $1").bind(destination);
    Ok(id.fetch_optional(conn).await?)
}
