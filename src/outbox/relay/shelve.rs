//! Moving deliveries out of the ready index while they cannot go, and back when their time comes.
//!
//! A delivery that is put behind another of its key is *shelved*. The database spells that state `'parked'`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use sqlx::types::Json;

use super::store::{Fence, Store};
use super::ticket::Ticket;
use crate::outbox::{lane, log};

/// The most rows of one lane that one statement shelves, which bounds how long the lane stays locked.
const MAX_REACH: usize = 100_000;

/// Keys whose ready deliveries are to be shelved, from some position on.
#[derive(Default)]
pub(super) struct Shelving(BTreeMap<Fence, LaneShelving>);

#[derive(Default)]
struct LaneShelving {
    from: HashMap<Arc<str>, i64>,
    seen: usize,
}

impl Shelving {
    pub fn add(&mut self, tickets: impl IntoIterator<Item = Ticket>) {
        for Ticket { fence, key, pos, .. } in tickets {
            let (lane, Some(key)) = (self.0.entry(fence).or_default(), key) else { continue };
            lane.from.entry(key).and_modify(|from| *from = pos.min(*from)).or_insert(pos);
            lane.seen += 1;
        }
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.0.values().any(|lane| lane.from.contains_key(key))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Store {
    pub async fn shelve(&self, Shelving(lanes): Shelving) -> sqlx::Result<()> {
        let (mut tx, locked) = self.begin_locked(lanes.keys().copied()).await?;
        for (fence, LaneShelving { from, seen }) in lanes.iter().filter(|(fence, _)| locked.contains(fence)) {
            // The more that were seen, the more there probably are further on.
            let reach = (seen * 50).min(MAX_REACH);
            let firsts = Json(from.iter().map(|(key, pos)| (&**key, pos)).collect::<HashMap<_, _>>());
            let over_lane = |sql: &'static str| {
                let query = sqlx::query_scalar(sql).bind(self.destination_id).bind(fence.lane);
                query.bind(from.values().min()).bind(reach as i64).bind(&firsts)
            };
            over_lane(include_str!("sql/shelve.sql")).fetch_all(&mut *tx).await?;
            let members = over_lane(include_str!("sql/shelve_members.sql")).fetch_all(&mut *tx).await?;
            log::unpack(&mut tx, members, "parked").await?;
            // A person may have discarded the blocker since the poll, and then nobody else would.
            lane::unshelve(
                &mut tx,
                self.destination_id,
                from.keys().map(|key| (&**key, 1)).collect::<Vec<_>>(),
            )
            .await?;
        }
        tx.commit().await
    }

    /// Makes ready the deliveries whose backoff or delay has ended.
    pub async fn wake(&self, fences: Vec<Fence>) -> sqlx::Result<()> {
        log::place_delayed(&self.pool).await?;
        let is_routed = log::is_routed(&self.pool).await?;
        let (mut tx, locked) = self.begin_locked(fences).await?;
        sqlx::query(include_str!("sql/wake.sql"))
            .bind(self.destination_id)
            .bind(locked.iter().map(|fence| fence.lane).collect::<Vec<_>>())
            .bind(is_routed)
            .execute(&mut *tx)
            .await?;
        tx.commit().await
    }
}
