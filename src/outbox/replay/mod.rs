//! Guarded replay: retrying, discarding or resending many deliveries, a few first and then at a rate.
//!
//! A replay lives in the database, and whichever relay comes to it takes the next step.

mod advance;
mod plan;
mod preview;
mod selection;

use sqlx::{PgPool, QueryBuilder};

pub(super) use self::advance::advance;
pub use self::preview::preview_replay;
use self::selection::Selection;
use super::inspect::search;
use super::{Actor, Error, Keyset, audit};
use crate::model::{Page, PageRequest, Replay, ReplayAction, ReplayId, ReplayRequest};

const MAX_DELIVERIES: i64 = 1_000_000;

/// Fixes the list of deliveries, and hands it to the relays. Repeating a request that has an `as_of` gives
/// the replay that it started the first time.
pub async fn start_replay(pool: &PgPool, request: &ReplayRequest, by: &Actor) -> Result<Replay, Error> {
    let selection = Selection::new(request)?;
    let by = request.reason.iter().fold(by.clone(), Actor::because);
    let is_discard = request.action == ReplayAction::Discard;
    let reason = if is_discard { Some(by.required_reason()?) } else { by.reason()? };
    let rate = within("rate", request.rate.unwrap_or(ReplayRequest::DEFAULT_RATE), 1, 4000)?;
    let trial = within("trial", request.trial.unwrap_or(ReplayRequest::DEFAULT_TRIAL), 0, 100)?;

    selection.await_routing(pool).await?;
    let begin =
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; SET LOCAL statement_timeout = '60s'";
    let mut tx = pool.begin_with(begin).await?;
    let (id, is_new): (ReplayId, bool) = sqlx::query_as(include_str!("sql/create.sql"))
        .bind(
            request
                .as_of
                .map(|_| format!("{:?}", (request.action, &request.filter, &request.ids, request.as_of))),
        )
        .bind(request.action)
        .bind(selection.subject())
        .bind(&by.name)
        .bind(reason)
        .bind(selection.is_only_failed())
        .bind(rate)
        .bind(if is_discard { 0 } else { trial })
        .fetch_one(&mut *tx)
        .await?;
    if is_new {
        let mut query = QueryBuilder::new("INSERT INTO outbox.replay_item SELECT ");
        selection.push_turns(query.push_bind(id).push(", "));
        query.push(" LIMIT ").push_bind(MAX_DELIVERIES + 1);
        let total = match query.build().persistent(false).execute(&mut *tx).await?.rows_affected() as i64 {
            0 => return Err(Error::Conflict(format!("There is nothing to {}.", request.action.as_str()))),
            total if request.at_most.is_some_and(|previewed| total > previewed) => {
                return Err(Error::Conflict(format!(
                    "{total} deliveries match now, which is more than were previewed. Nothing was started. \
                     Preview it again."
                )));
            }
            total @ ..=MAX_DELIVERIES => total,
            _ => {
                return Err(Error::Invalid(
                    "A replay takes 1,000,000 deliveries at most. Narrow the filter.".into(),
                ));
            }
        };
        sqlx::query("UPDATE outbox.replay SET total = $2 WHERE id = $1")
            .bind(id)
            .bind(total)
            .execute(&mut *tx)
            .await?;
        let target = format!("replay {id}: {total} of {}", selection.subject());
        audit(&mut tx, &by, &format!("replay.{}", request.action.as_str()), &target).await?;
    }
    tx.commit().await?;
    replay(pool, id).await
}

/// Releases no more of a replay. Deliveries that are already under way go on.
pub async fn cancel_replay(pool: &PgPool, id: ReplayId, by: &Actor) -> Result<Replay, Error> {
    let cancel = "UPDATE outbox.replay SET state = 'cancelled' WHERE id = $1 AND state IN ('trial', 'running', 'stopped')";
    change(pool, id, cancel, by, "replay.cancel", "has already ended").await
}

/// Lets a replay that stopped itself go on, starting with another trial.
pub async fn resume_replay(pool: &PgPool, id: ReplayId, by: &Actor) -> Result<Replay, Error> {
    let resume = "UPDATE outbox.replay
                  SET state = CASE WHEN trial > 0 THEN 'trial' ELSE 'running' END, trial_left = trial, strikes = 0
                  WHERE id = $1 AND state = 'stopped'";
    change(pool, id, resume, by, "replay.resume", "is not stopped").await
}

pub async fn replay(pool: &PgPool, id: ReplayId) -> Result<Replay, Error> {
    let replay = read(pool, id.0, 1).await?.pop().filter(|replay| replay.id == id);
    replay.ok_or_else(|| Error::NotFound(format!("There is no replay {id}.")))
}

/// Lists replays, newest first.
pub async fn replays(pool: &PgPool, page: &PageRequest) -> Result<Page<Replay>, Error> {
    let keyset = Keyset::new(page)?;
    let rows = read(pool, keyset.before.saturating_sub(1), keyset.limit + 1).await?;
    Ok(keyset.page(rows, |row| row.id.0))
}

async fn read(pool: &PgPool, up_to: i64, limit: i64) -> sqlx::Result<Vec<Replay>> {
    let query = sqlx::query_as(include_str!("sql/read.sql")).bind(up_to).bind(limit).persistent(false);
    query.fetch_all(&mut *search::begin(pool).await?).await
}

async fn change(
    pool: &PgPool,
    id: ReplayId,
    update: &'static str,
    by: &Actor,
    action: &str,
    refusal: &str,
) -> Result<Replay, Error> {
    let mut tx = pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
    let is_changed = sqlx::query(update).bind(id).execute(&mut *tx).await?.rows_affected() > 0;
    if is_changed {
        audit(&mut tx, by, action, &format!("replay {id}")).await?;
    }
    tx.commit().await?;
    let replay = replay(pool, id).await?;
    if is_changed { Ok(replay) } else { Err(Error::Conflict(format!("Replay {id} {refusal}."))) }
}

fn within(name: &str, value: u32, least: u32, most: u32) -> Result<i32, Error> {
    if (least..=most).contains(&value) {
        return Ok(value as i32);
    }
    Err(Error::Invalid(format!("The {name} must be between {least} and {most}.")))
}
