//! Sends one channel's stored messages, oldest first. Instances take turns, one message at a time.

use std::time::Duration;

use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{PgPool, Postgres};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Alerts;
use super::channel::{self, Channel, Refusal};
use super::message::Message;

/// How long others wait for an instance that took a turn and fell silent.
const TURN: Duration = channel::TIMEOUT.saturating_mul(2);
/// Slack takes about one message a second.
const SPACING: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
const DATABASE_LIMIT: Duration = Duration::from_secs(5);

#[derive(sqlx::FromRow)]
struct Turn {
    turn: i64,
    id: i64,
    attempts: i32,
    #[sqlx(flatten)]
    message: Message,
}

pub(super) async fn run(alerts: &Alerts, channel: &Channel, pool: &PgPool, stop: &CancellationToken) {
    while stop.run_until_cancelled(sleep(SPACING.min(alerts.timings.check_every))).await.is_some() {
        // The watch reports the database's troubles.
        let Ok(Ok(Some(turn))) = timeout(DATABASE_LIMIT, take_turn(pool, channel)).await else {
            continue;
        };
        let refusal = channel.send(&turn.message, &alerts.console).await.err();
        let (channel_name, incident_id) = (&channel.name, turn.message.incident_id);
        match &refusal {
            None => tracing::info!(channel = channel_name, incident_id, "alert sent"),
            Some(refusal) => {
                tracing::warn!(channel = channel_name, incident_id, error = refusal.reason, "alert not sent");
            }
        }
        // Forgetting the answer would repeat the message.
        let record = || timeout(DATABASE_LIMIT, end_turn(pool, channel, &turn, refusal.as_ref()));
        while !matches!(record().await, Ok(Ok(()))) && !stop.is_cancelled() {
            sleep(SPACING).await;
        }
    }
}

/// How long to leave a channel alone after a refusal, which followed `attempts` others.
pub(super) fn backoff(refusal: &Refusal, attempts: u32) -> Duration {
    SPACING.saturating_mul(2_u32.saturating_pow(attempts)).min(MAX_BACKOFF).max(refusal.pause)
}

async fn take_turn(pool: &PgPool, channel: &Channel) -> sqlx::Result<Option<Turn>> {
    let taken =
        sqlx::query_scalar(include_str!("sql/take_turn.sql")).bind(&channel.name).bind(TURN.as_secs_f64());
    let Some(turn): Option<i64> = taken.fetch_optional(pool).await? else { return Ok(None) };
    // In a statement of its own, this sees what the turn before has sent.
    sqlx::query_as(include_str!("sql/next_alert.sql"))
        .bind(&channel.name)
        .bind(turn)
        .fetch_optional(pool)
        .await
}

async fn end_turn(
    pool: &PgPool,
    channel: &Channel,
    turn: &Turn,
    refusal: Option<&Refusal>,
) -> sqlx::Result<()> {
    let error = refusal.map(|refusal| refusal.reason.as_str());
    let wait = refusal.map_or(SPACING, |refusal| backoff(refusal, turn.attempts.cast_unsigned()));
    store_answer(pool, error, |error| {
        sqlx::query(include_str!("sql/end_turn.sql"))
            .bind(&channel.name)
            .bind(turn.turn)
            .bind(turn.id)
            .bind(error)
            .bind(wait.as_secs_f64())
    })
    .await
}

/// Records a channel's answer to a message that was sent out of turn.
pub(super) async fn note_answer(pool: &PgPool, channel: &Channel, error: Option<&str>) -> sqlx::Result<()> {
    let note = |error: Option<&str>| {
        sqlx::query(include_str!("sql/note_answer.sql")).bind(&channel.name).bind(error)
    };
    store_answer(pool, error, note).await
}

/// A database that is not UTF8 may refuse a channel's error, and would do so for ever. Every encoding holds
/// ASCII.
async fn store_answer(
    pool: &PgPool,
    error: Option<&str>,
    statement: impl Fn(Option<&str>) -> Query<'static, Postgres, PgArguments>,
) -> sqlx::Result<()> {
    match (statement(error).execute(pool).await, error) {
        (Err(sqlx::Error::Database(_)), Some(error)) if !error.is_ascii() => {
            let plain = error.replace(|c: char| !c.is_ascii(), "?");
            statement(Some(&plain)).execute(pool).await.map(drop)
        }
        (stored, _) => stored.map(drop),
    }
}
