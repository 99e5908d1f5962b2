//! The retentions that the engine does not see to.

use std::time::Duration;

use serde::Deserialize;
use sqlx::PgPool;

use crate::outbox::Error;

const LONGEST_REST: Duration = Duration::from_hours(1);

/// How long something is kept.
#[derive(Deserialize)]
#[serde(try_from = "humantime_serde::Serde<Duration>")]
pub(crate) struct Retention(pub Duration);

impl TryFrom<humantime_serde::Serde<Duration>> for Retention {
    type Error = &'static str;

    fn try_from(age: humantime_serde::Serde<Duration>) -> Result<Self, Self::Error> {
        let is_sound = (1..=100 * 366 * 86_400).contains(&age.as_secs());
        is_sound.then_some(Self(*age)).ok_or("a retention must be between 1s and 100 years")
    }
}

/// Purges the inbox of every consumer in this database, for ever.
pub(crate) async fn inbox(pool: PgPool, age: Duration) {
    repeat("the inbox", age, || crate::inbox::purge_all(&pool, age)).await;
}

/// Calls `purge` for ever, as often as a retention of `age` needs.
pub(crate) async fn repeat<T, E: Into<Error>, F: Future<Output = Result<T, E>>>(
    what: &str,
    age: Duration,
    purge: impl Fn() -> F,
) {
    loop {
        if let Err(error) = purge().await.map_err(E::into) {
            tracing::warn!(%error, "cannot purge {what}");
        }
        tokio::time::sleep(age.min(LONGEST_REST)).await;
    }
}
