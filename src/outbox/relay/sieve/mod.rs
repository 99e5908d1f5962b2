//! Has a destination's filter judge the deliveries that were routed to it.
//!
//! Each worker does this for its own lanes, beside its loop. So one destination's filter holds up no other's, and an event
//! that is turned down never waits for a pause, an outage or a FAILED delivery. No transaction is open while a filter runs.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::types::Json;
use sqlx::{Connection, PgTransaction};

use super::store::{Fence, SILENCE_LIMIT, Store};
use super::{memory, omission};
use crate::model::{DeliveryId, EventId, Timestamp};
use crate::outbox::error::unless_silent;
use crate::outbox::{Event, Failure, clean_error, lane, log, transition};

/// A round of judging stops after this long, so that what has passed can go.
const TURN: Duration = Duration::from_millis(200);
const MAX_ROWS: i64 = 2000;

/// The language of filters.
pub(crate) trait Filters: Send + Sync + 'static {
    /// Whether `filter` takes `event`, or why it cannot tell.
    fn takes(&self, filter: &str, event: &Event) -> Result<bool, String>;
}

#[derive(sqlx::FromRow)]
struct Candidate {
    id: DeliveryId,
    lane: i16,
    version: i32,
    /// The backfill that leaves it out, unless the filter turns it down.
    left_out_by: Option<i64>,
    /// `None` if the destination has lost its filter since one failed, the event is gone, or the delivery is discarded.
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

/// Judges the oldest deliveries that wait for it in these lanes.
pub(super) async fn sift(store: Arc<Store>, fences: Vec<Fence>) -> sqlx::Result<()> {
    let turn = memory::turn_to_filter().await;
    let candidates = unless_silent(SILENCE_LIMIT, candidates(&store, &fences)).await?;
    let largest = candidates.iter().map(|candidate| candidate.payload.len()).max();
    let room = memory::room_to_parse(largest.unwrap_or_default()).await;
    let filters = store.shared.filters.clone();
    let verdicts = tokio::task::spawn_blocking(move || {
        let _held = (turn, room);
        judge(filters.as_deref(), candidates)
    });
    let mut verdicts = verdicts.await.map_err(|error| sqlx::Error::Io(error.into()))?;
    verdicts.sort_unstable_by_key(|(candidate, _)| candidate.id);

    let is_change = |(candidate, verdict): &Verdict| {
        candidate.is_repeat || candidate.left_out_by.is_some() || *verdict != Ok(true)
    };
    let is_changed =
        |fence: &Fence| verdicts.iter().any(|verdict| verdict.0.lane == fence.lane && is_change(verdict));
    let changed = fences.into_iter().filter(is_changed).collect();
    unless_silent(store.destination.timeout + SILENCE_LIMIT, store.record_verdicts(verdicts, changed)).await
}

async fn candidates(store: &Store, fences: &[Fence]) -> sqlx::Result<Vec<Candidate>> {
    let mut connection = store.warm.take().await?;
    let mut tx = connection.begin_with(store.opening()).await?;
    let candidates = sqlx::query_as(include_str!("candidates.sql"))
        .bind(store.destination_id)
        .bind(Vec::from_iter(fences.iter().map(|fence| fence.lane)))
        .bind(MAX_ROWS)
        .bind(memory::FILTER_BYTES as i64)
        .fetch_all(&mut *tx)
        .await?;
    tx.commit().await?;
    store.warm.keep(connection);
    Ok(candidates)
}

fn judge(filters: Option<&dyn Filters>, candidates: Vec<Candidate>) -> Vec<Verdict> {
    let (began_at, mut verdicts) = (Instant::now(), Vec::new());
    for mut candidate in candidates {
        let event = Event {
            id: candidate.event_id,
            event_type: take(&mut candidate.event_type),
            key: candidate.key.take(),
            payload: take(&mut candidate.payload),
            headers: take(&mut candidate.headers.0),
            aggregate_type: None,
            created_at: candidate.created_at,
        };
        let verdict = match (candidate.filter.take(), filters) {
            (None, _) => Ok(true),
            _ if let Some(refusal) = omission::refusal(&event) => Err(refusal),
            (Some(_), None) => {
                Err("Its destination has a filter, which only `sendoff serve` can apply.".to_owned())
            }
            (Some(filter), Some(filters)) => {
                catch_unwind(AssertUnwindSafe(|| filters.takes(&filter, &event)))
                    .unwrap_or_else(|panic| Err(Failure::from_panic(&*panic).to_string()))
            }
        };
        verdicts.push((candidate, verdict));
        if began_at.elapsed() > TURN {
            break;
        }
    }
    verdicts
}

impl Store {
    /// The verdicts are in the order of their ids. `changed` has the lanes in which they do more than let deliveries pass.
    async fn record_verdicts(
        &self,
        mut verdicts: Vec<Verdict>,
        changed: BTreeSet<Fence>,
    ) -> sqlx::Result<()> {
        // It may have to wait for a handler's transaction, and so counts as one.
        let _connection = match self.destination.is_handler() && !changed.is_empty() {
            true => self.shared.handlers.acquire().await.ok(),
            false => None,
        };
        let mut connection = self.warm.take().await?;
        let mut tx = connection.begin_with(self.opening()).await?;
        if !changed.is_empty() {
            if self.destination.is_handler() {
                let wait = self.destination.timeout + SILENCE_LIMIT / 2;
                sqlx::query("SELECT set_config('statement_timeout', $1, true)")
                    .bind(wait.as_millis().to_string())
                    .execute(&mut *tx)
                    .await?;
            }
            let locked = self.lock(&mut tx, &changed).await?;
            verdicts
                .retain(|(candidate, _)| changed.difference(&locked).all(|lost| lost.lane != candidate.lane));
            self.apply(&mut tx, &verdicts).await?;
        }
        let ids = Vec::from_iter(verdicts.iter().map(|(candidate, _)| candidate.id));
        sqlx::query("DELETE FROM outbox.unsifted WHERE id = ANY ($1)").bind(ids).execute(&mut *tx).await?;
        tx.commit().await?;
        self.warm.keep(connection);
        Ok(())
    }

    async fn apply(&self, tx: &mut PgTransaction<'_>, verdicts: &[Verdict]) -> sqlx::Result<()> {
        let (mut skipped, mut failed) = (Vec::new(), Vec::new());
        for (candidate, verdict) in verdicts {
            let Candidate { id, version, is_repeat, left_out_by, .. } = *candidate;
            match (verdict, left_out_by) {
                // People have seen this one, so it does not just vanish.
                (Ok(false), _) if is_repeat => {
                    let reason = format!("The filter of version {version} turned it down.");
                    transition::give_up(tx, &[id], &reason, false).await?;
                }
                (Ok(false), _) => skipped.push((id, (version, 0))),
                (_, Some(backfill)) => skipped.push((id, (0, backfill))),
                (Ok(true), None) if is_repeat => {
                    let pass = sqlx::query("UPDATE outbox.open_row SET awaits_filter = false WHERE id = $1");
                    pass.bind(id).execute(&mut **tx).await?;
                }
                (Ok(true), None) => {}
                (Err(why), None) => {
                    failed.push((id, (version, self.shared.storable(&clean_error(why)).into_owned())))
                }
            }
        }
        if !skipped.is_empty() {
            let (ids, (versions, backfills)): (Vec<_>, (Vec<i32>, Vec<i64>)) = skipped.into_iter().unzip();
            let skip = sqlx::query_scalar(log::taking!(include_str!("skip.sql")))
                .bind(ids)
                .bind(versions)
                .bind(backfills);
            let keys: Vec<String> = skip.bind(self.destination_id).fetch_all(&mut **tx).await?;
            lane::unshelve(tx, self.destination_id, Vec::from_iter(keys.iter().map(|key| (key.as_str(), 1))))
                .await?;
        }
        if !failed.is_empty() {
            let (ids, (versions, errors)): (Vec<_>, (Vec<_>, Vec<_>)) = failed.into_iter().unzip();
            log::unpack(tx, ids.clone(), "ready").await?;
            let fail = sqlx::query(include_str!("fail.sql")).bind(ids).bind(versions).bind(errors);
            fail.bind(&self.relay).execute(&mut **tx).await?;
        }
        Ok(())
    }
}
