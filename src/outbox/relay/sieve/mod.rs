//! Has filters judge the deliveries that were routed to their destinations.
//!
//! This runs apart from the workers, so an event that is turned down never waits for a paused destination, an outage or
//! a FAILED delivery. Relays take turns at it, for all destinations of the database.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::PgTransaction;
use sqlx::types::Json;

use super::chores::on_news;
use super::crew::Crew;
use super::store::{SILENCE_LIMIT, idle_limit, unless_silent};
use crate::model::{DeliveryId, EventId, Timestamp};
use crate::outbox::log::{self, Topic};
use crate::outbox::{Event, clean_error, lane, transition};

/// Judging stops after this long, so that its transaction stays short however slow the filters.
const TURN: Duration = Duration::from_millis(200);
/// Another relay is at it. It may die, or have read before the latest were routed.
const BUSY_WAIT: Duration = Duration::from_millis(20);

/// The language of filters.
pub(crate) trait Filters: Send + Sync + 'static {
    /// Whether `filter` takes `event`, or why it cannot tell.
    fn takes(&self, filter: &str, event: &Event) -> Result<bool, String>;
}

#[derive(sqlx::FromRow)]
struct Candidate {
    id: DeliveryId,
    destination_id: i32,
    lane: i16,
    version: i32,
    /// `None` if the destination has lost its filter since one failed, or if the event is gone.
    filter: Option<String>,
    /// An earlier filter could not judge it.
    is_repeat: bool,
    event_id: EventId,
    event_type: String,
    key: Option<String>,
    created_at: Timestamp,
    payload: String,
    headers: Json<BTreeMap<String, String>>,
}

type Verdict = (Candidate, Result<bool, String>);

pub(super) async fn run(crew: &Crew, filters: Option<Arc<dyn Filters>>) {
    let Some(filters) = filters else { return };
    let round = || async { Ok(unless_silent(SILENCE_LIMIT, sift(crew, filters.clone())).await?) };
    on_news(crew, Topic::Filters, "filter", round).await;
}

async fn sift(crew: &Crew, filters: Arc<dyn Filters>) -> sqlx::Result<Option<Duration>> {
    // A relay with no filter to apply opens no connection for them.
    let has_work = sqlx::query_scalar::<_, bool>("SELECT EXISTS (SELECT FROM outbox.unsifted)");
    if crew.annex.pool.size() == 0 && !has_work.fetch_one(&crew.home.pool).await? {
        return Ok(None);
    }
    let mut tx = lane::begin(&crew.annex.pool, idle_limit(crew.lease).max(TURN * 10)).await?;
    let alone = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock(hashtext('sendoff sieve'))");
    if !alone.fetch_one(&mut *tx).await? {
        return tx.commit().await.map(|()| Some(BUSY_WAIT));
    }
    let candidates: Vec<Candidate> =
        sqlx::query_as(include_str!("candidates.sql")).fetch_all(&mut *tx).await?;
    if candidates.is_empty() {
        return tx.commit().await.map(|()| None);
    }
    let verdicts = tokio::task::spawn_blocking(move || judge(&*filters, candidates));
    let verdicts = verdicts.await.map_err(|error| sqlx::Error::Io(error.into()))?;
    let has_more = record(&mut tx, crew, &verdicts).await?;
    tx.commit().await?;
    Ok(has_more.then_some(Duration::ZERO))
}

fn judge(filters: &dyn Filters, candidates: Vec<Candidate>) -> Vec<Verdict> {
    let (began_at, mut verdicts) = (Instant::now(), Vec::new());
    for mut candidate in candidates {
        let event = Event {
            id: candidate.event_id,
            event_type: std::mem::take(&mut candidate.event_type),
            key: candidate.key.take(),
            payload: std::mem::take(&mut candidate.payload),
            headers: std::mem::take(&mut candidate.headers.0),
            aggregate_type: None,
            created_at: candidate.created_at,
        };
        let verdict = candidate.filter.as_ref().map_or(Ok(true), |filter| filters.takes(filter, &event));
        verdicts.push((candidate, verdict));
        if began_at.elapsed() > TURN {
            break;
        }
    }
    verdicts
}

/// Says whether more deliveries wait to be judged. The verdicts are in the order of their ids.
async fn record(tx: &mut PgTransaction<'_>, crew: &Crew, verdicts: &[Verdict]) -> sqlx::Result<bool> {
    let changed = verdicts.iter().filter(|(candidate, verdict)| candidate.is_repeat || *verdict != Ok(true));
    let lanes: Vec<_> = changed.map(|(candidate, _)| (candidate.destination_id, candidate.lane)).collect();
    if !lanes.is_empty() {
        lane::lock(tx, lanes).await?;
    }
    let (mut turned_down, mut failed) = (Vec::new(), Vec::new());
    for (candidate, verdict) in verdicts {
        let Candidate { id, version, is_repeat, .. } = *candidate;
        match verdict {
            Ok(true) if is_repeat => {
                let pass = sqlx::query("UPDATE outbox.open_row SET awaits_filter = false WHERE id = $1");
                pass.bind(id).execute(&mut **tx).await?;
            }
            Ok(true) => {}
            // People have seen this one, so it does not just vanish.
            Ok(false) if is_repeat => {
                let reason = format!("The filter of version {version} turned it down.");
                transition::give_up(tx, &[id], &reason, false).await?;
            }
            Ok(false) => turned_down.push((id, version)),
            Err(why) => failed.push((id, (version, crew.shared.storable(&clean_error(why)).into_owned()))),
        }
    }
    turn_down(tx, turned_down).await?;
    fail(tx, &crew.name, failed).await?;
    let ids: Vec<_> = verdicts.iter().map(|(candidate, _)| candidate.id).collect();
    sqlx::query_scalar(include_str!("finish.sql")).bind(ids).fetch_one(&mut **tx).await
}

async fn turn_down(tx: &mut PgTransaction<'_>, deliveries: Vec<(DeliveryId, i32)>) -> sqlx::Result<()> {
    if deliveries.is_empty() {
        return Ok(());
    }
    let (ids, versions): (Vec<_>, Vec<_>) = deliveries.into_iter().unzip();
    let remove = sqlx::query_as(log::taking!(include_str!("turn_down.sql"))).bind(ids).bind(versions);
    let lines: Vec<(i32, Vec<String>)> = remove.fetch_all(&mut **tx).await?;
    for (destination_id, keys) in lines {
        lane::unshelve(tx, destination_id, Vec::from_iter(keys.iter().map(|key| (key.as_str(), 1)))).await?;
    }
    Ok(())
}

async fn fail(
    tx: &mut PgTransaction<'_>,
    relay: &str,
    deliveries: Vec<(DeliveryId, (i32, String))>,
) -> sqlx::Result<()> {
    if deliveries.is_empty() {
        return Ok(());
    }
    let (ids, (versions, errors)): (Vec<_>, (Vec<_>, Vec<_>)) = deliveries.into_iter().unzip();
    log::unpack(tx, ids.clone(), "ready").await?;
    sqlx::query(include_str!("fail.sql"))
        .bind(ids)
        .bind(versions)
        .bind(errors)
        .bind(relay)
        .execute(&mut **tx)
        .await?;
    Ok(())
}
