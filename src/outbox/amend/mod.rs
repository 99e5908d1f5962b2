//! Correcting what one delivery sends.

use serde::de::IgnoredAny;
use sqlx::PgPool;

use super::operate::refusal;
use super::{Actor, Error, audit, lane, log, transition};
use crate::model::DeliveryId;

/// Gives a FAILED delivery a new run with another payload, in its place in its key's line. The event itself, and so
/// every other delivery of it, stays as it is. The actor must give a reason.
pub(crate) async fn amend(pool: &PgPool, id: DeliveryId, payload: &str, by: &Actor) -> Result<(), Error> {
    let reason = by.required_reason()?;
    let invalid = |fault: String| Error::Invalid(format!("`payload` {fault}."));
    serde_json::from_str::<IgnoredAny>(payload).map_err(|error| invalid(format!("is not JSON: {error}")))?;
    log::route_briefly(pool).await?;
    let mut tx = lane::begin(pool, lane::IDLE_LIMIT).await?;
    let limit: i32 =
        sqlx::query_scalar("SELECT max_payload_bytes FROM outbox.setting").fetch_one(&mut *tx).await?;
    if payload.len() > limit as usize {
        return Err(invalid(format!("has {} bytes; the limit is {limit}", payload.len())));
    }
    // As at enqueue: the json type takes escapes that nothing can then read.
    match sqlx::query("SELECT $1::text::json ->> ''").bind(payload).execute(&mut *tx).await {
        Err(sqlx::Error::Database(error))
            if error.code().is_some_and(|code| code.starts_with("22") || code == "54001") =>
        {
            return Err(invalid(format!("cannot be stored: {}", error.message())));
        }
        checked => checked?,
    };
    if transition::revive(&mut tx, &[id]).await?.is_empty() {
        return Err(refusal(&mut tx, id, "amended").await);
    }
    let store = sqlx::query_as(include_str!("amend.sql")).bind(id).bind(payload).bind(by.name()).bind(reason);
    let (before, after): (String, String) = store.fetch_one(&mut *tx).await?;
    // The audit log is never erased, so it has the payloads' digests alone.
    let target = format!("delivery {id}: the payload with SHA-256 {after} in place of {before}");
    audit(&mut tx, by, "delivery.amend", &target).await?;
    Ok(tx.commit().await?)
}
