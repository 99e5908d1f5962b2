//! What a person can do to a delivery or a destination.

use sqlx::{PgPool, PgTransaction};

use super::inspect::browse;
use super::{Actor, Error, audit, destination, lane, log, transition};
use crate::model::DeliveryId;

/// Gives a FAILED delivery a new run. It keeps its id and history, and its retry count goes back to zero.
pub async fn retry(pool: &PgPool, id: DeliveryId, by: &Actor) -> Result<(), Error> {
    log::route_briefly(pool).await?;
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    if transition::revive(&mut tx, &[id]).await?.is_empty() {
        return Err(refusal(&mut tx, id, "retried").await);
    }
    audit(&mut tx, by, "delivery.retry", &format!("delivery {id}")).await?;
    Ok(tx.commit().await?)
}

/// Gives up a FAILED or PENDING delivery, and lets its key move on. The actor must give a reason.
///
/// A PENDING delivery that is in flight to a sink at that moment may still arrive. Its history and the
/// audit log then say so.
pub async fn discard(pool: &PgPool, id: DeliveryId, by: &Actor) -> Result<(), Error> {
    let reason = by.required_reason()?;
    log::route_briefly(pool).await?;
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    if transition::give_up(&mut tx, &[id], reason, false).await? == 0 {
        return Err(refusal(&mut tx, id, "discarded").await);
    }
    audit(&mut tx, by, "delivery.discard", &format!("delivery {id}")).await?;
    Ok(tx.commit().await?)
}

/// Stops all relays from sending to a destination. Its deliveries collect as PENDING.
pub async fn pause(pool: &PgPool, destination: &str, by: &Actor) -> Result<(), Error> {
    change(
        pool,
        "UPDATE outbox.destination SET paused = true WHERE name = $1",
        destination,
        by,
        "destination.pause",
    )
    .await
}

/// Undoes [`pause`].
pub async fn resume(pool: &PgPool, destination: &str, by: &Actor) -> Result<(), Error> {
    change(
        pool,
        "WITH resumed AS (UPDATE outbox.destination SET paused = false WHERE name = $1 RETURNING id)
         INSERT INTO outbox.nudge (destination_id) SELECT id FROM resumed",
        destination,
        by,
        "destination.resume",
    )
    .await
}

/// Stops routing new events to a destination, until it is declared again. Its deliveries stay as they are.
pub async fn retire(pool: &PgPool, destination: &str, by: &Actor) -> Result<(), Error> {
    change(
        pool,
        "UPDATE outbox.destination SET retired = true WHERE name = $1",
        destination,
        by,
        "destination.retire",
    )
    .await
}

async fn change(
    pool: &PgPool,
    update: &'static str,
    name: &str,
    by: &Actor,
    action: &str,
) -> Result<(), Error> {
    let mut tx = destination::begin(pool, by.name()).await?;
    if name.contains('\0') || sqlx::query(update).bind(name).execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::no_destination(name));
    }
    audit(&mut tx, by, action, &format!("destination {name}")).await?;
    Ok(tx.commit().await?)
}

pub(super) async fn refusal(tx: &mut PgTransaction<'_>, id: DeliveryId, action: &'static str) -> Error {
    match browse::find(tx, id).await {
        Ok(delivery) => Error::WrongStatus { id, status: delivery.status, action },
        Err(error) => error,
    }
}
