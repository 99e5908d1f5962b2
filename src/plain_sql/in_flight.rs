//! The deliveries that may account for a difference. `destinations` limits them to those of some names.

use std::time::{Duration, Instant};

use futures_util::TryStreamExt;
use sqlx::{PgConnection, PgPool};

use super::suspects::Suspects;
use crate::model::Timestamp;
use crate::outbox::Error;

const LONGEST_WAIT: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(250);

pub(super) async fn require_known(pool: &PgPool, destinations: Option<&[String]>) -> Result<(), Error> {
    let unknown = sqlx::query_scalar(
        "SELECT min(wanted) FROM unnest($1::text[]) AS wanted WHERE wanted NOT IN (SELECT name FROM outbox.destination)",
    );
    let unknown: Option<String> = unknown.bind(destinations).fetch_one(pool).await?;
    unknown.map_or(Ok(()), |name| Err(Error::no_destination(&name)))
}

/// Waits for the deliveries that are open now and on the move. Gives false if they take too long.
pub(super) async fn wait(pool: &PgPool, destinations: Option<&[String]>) -> Result<bool, Error> {
    let deadline = Instant::now() + LONGEST_WAIT;
    let now: Timestamp = sqlx::query_scalar("SELECT now()").fetch_one(pool).await?;
    loop {
        let moving = sqlx::query_scalar(include_str!("moving.sql")).bind(destinations).bind(now);
        let is_moving: bool = moving.bind(LONGEST_WAIT.as_secs_f64()).fetch_one(pool).await?;
        if !is_moving || Instant::now() >= deadline {
            return Ok(!is_moving);
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// The log's end. Each event that commits later lies beyond it.
pub(super) async fn mark(pool: &PgPool) -> Result<i64, Error> {
    Ok(sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM outbox.log").fetch_one(pool).await?)
}

/// Excuses what is tied to an open delivery, or to an event beyond `mark`. It reads only the keys that have the `ending`.
pub(super) async fn excuse(
    home: &mut PgConnection,
    suspects: &mut Suspects,
    destinations: Option<&[String]>,
    mark: i64,
    ending: &str,
) -> Result<(), Error> {
    let keys = sqlx::query_scalar::<_, String>(include_str!("busy_keys.sql"))
        .bind(destinations)
        .bind(mark)
        .bind(ending);
    let mut keys = keys.persistent(false).fetch(home);
    while let Some(key) = keys.try_next().await? {
        suspects.excuse(&key);
    }
    Ok(())
}
