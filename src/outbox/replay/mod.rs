//! Guarded replay: retrying, discarding or resending many deliveries, a few first and then at a rate.
//!
//! A replay lives in the database, and whichever relay comes to it takes the next step.

mod advance;
mod plan;
mod selection;

use sqlx::{PgPool, QueryBuilder};

pub(super) use self::advance::advance;
use self::selection::Selection;
use super::{Actor, Error, Keyset, audit, search};
use crate::model::{Page, PageRequest, Replay, ReplayAction, ReplayId, ReplayPreview, ReplayRequest};

const MAX_DELIVERIES: i64 = 1_000_000;

/// Counts what a replay would cover, and changes nothing.
pub async fn preview_replay(pool: &PgPool, request: &ReplayRequest) -> Result<ReplayPreview, Error> {
    let mut query = QueryBuilder::new("WITH chosen AS MATERIALIZED (SELECT destination_id, count(*) ");
    Selection::new(request)?.push_rows(&mut query);
    query.push(
        " GROUP BY destination_id)
         SELECT now(), coalesce(sum(count), 0)::bigint,
                ARRAY(SELECT name FROM outbox.destination WHERE id IN (SELECT destination_id FROM chosen) ORDER BY name)
         FROM chosen",
    );
    let mut tx = search::begin(pool).await?;
    let counted = query.build_query_as().persistent(false).fetch_one(&mut *tx).await;
    let (now, count, destinations) = counted.map_err(search::explain)?;
    let warning = match request.action {
        ReplayAction::Retry => None,
        ReplayAction::Discard => Some("A discarded delivery is never sent, and cannot be brought back."),
        ReplayAction::Resend => Some(
            "Each is sent with its original event id, so a consumer with an inbox will drop it as a repeat. \
             In-process destinations are left out.",
        ),
    };
    let as_of = request.as_of.unwrap_or(now);
    Ok(ReplayPreview { count, destinations, as_of, warning: warning.map(str::to_owned) })
}

/// Fixes the list of deliveries, and hands it to the relays. Repeating a request that has an `as_of` gives
/// the replay that it started the first time.
pub async fn start_replay(pool: &PgPool, request: &ReplayRequest, by: &Actor) -> Result<Replay, Error> {
    let selection = Selection::new(request)?;
    let by = request.reason.iter().fold(by.clone(), Actor::because);
    let is_discard = request.action == ReplayAction::Discard;
    let reason = if is_discard { Some(by.required_reason()?) } else { by.reason()? };
    let rate = within("rate", request.rate.unwrap_or(ReplayRequest::DEFAULT_RATE), 1, 4000)?;
    let trial = within("trial", request.trial.unwrap_or(ReplayRequest::DEFAULT_TRIAL), 0, 100)?;

    let mut tx =
        pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '60s'").await?;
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
        query.push_bind(id).push(format!(", row_number() OVER (ORDER BY {}), id ", selection.order()));
        selection.push_rows(&mut query);
        query.push(" LIMIT ").push_bind(MAX_DELIVERIES + 1);
        let total = match query.build().persistent(false).execute(&mut *tx).await?.rows_affected() as i64 {
            0 => return Err(Error::Conflict(format!("There is nothing to {}.", request.action.as_str()))),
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
    let replay =
        sqlx::query_as("SELECT * FROM outbox.replay WHERE id = $1").bind(id).fetch_optional(pool).await?;
    replay.ok_or_else(|| Error::NotFound(format!("There is no replay {id}.")))
}

/// Lists replays, newest first.
pub async fn replays(pool: &PgPool, page: &PageRequest) -> Result<Page<Replay>, Error> {
    let keyset = Keyset::new(page)?;
    let query = sqlx::query_as("SELECT * FROM outbox.replay WHERE id < $1 ORDER BY id DESC LIMIT $2");
    let rows: Vec<Replay> = query.bind(keyset.before).bind(keyset.limit + 1).fetch_all(pool).await?;
    Ok(keyset.page(rows, |row| row.id.0))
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
