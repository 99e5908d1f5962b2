//! Reading deliveries. Nothing is claimed: the lane's lease already keeps other relays away.

use std::collections::BTreeMap;

use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{PgTransaction, Postgres};

use super::detour::{Among, Range, Search};
use super::load::{ReadyRow, fit};
use super::store::{Fence, Store};
use super::ticket::{Job, Ticket};
use super::window::{Room, Window};
use crate::outbox::lane;

/// A held lane and its destination, as the poll's snapshot shows them.
#[derive(sqlx::FromRow)]
pub(super) struct LaneState {
    #[sqlx(flatten)]
    pub fence: Fence,
    floor: i64,
    pub discarded: i64,
    pub has_due: bool,
    has_stuck: bool,
    pub paused: bool,
    pub outage_error: Option<String>,
}

#[derive(Default)]
pub(super) struct Polled {
    pub lanes: Vec<LaneState>,
    /// The oldest ready deliveries, in order of position.
    pub jobs: Vec<Job>,
    /// Ready deliveries that stand behind a held one with their key.
    pub blocked: Vec<Ticket>,
    /// How many lanes gave all that was asked of them, and so probably have more.
    pub full_lanes: usize,
    /// `None` if the destination is paused.
    pub found: Option<Found>,
}

/// What came of a poll's searches.
#[derive(Default)]
pub(super) struct Found {
    /// How many found nothing. The jobs are those of the next.
    pub fruitless: usize,
    pub jobs: Vec<Job>,
    /// The horizon, if a search of a range found nothing.
    pub horizon: i64,
}

impl Store {
    /// Surveys the lanes, reads up to `lane_limit` of the oldest deliveries from each, and makes the searches.
    pub async fn poll(
        &self,
        fences: &[Fence],
        window: &Window,
        lane_limit: usize,
        searches: &[Search],
    ) -> sqlx::Result<Polled> {
        // One snapshot for all the statements. Otherwise a person's Retry could slip between them, unseen
        // both as a ready delivery and as a blocker, and be overtaken.
        let mut tx =
            lane::begin_with(&self.pool, "REPEATABLE READ", self.idle_limit(), lane::PIN_PLANS).await?;
        let survey =
            sqlx::query_as(include_str!("sql/survey.sql")).bind(self.destination_id).bind(self.worker_id);
        let mut polled = Polled { lanes: survey.fetch_all(&mut *tx).await?, ..Polled::default() };
        polled.lanes.retain(|lane| fences.contains(&lane.fence));
        if polled.lanes.iter().any(|lane| !lane.paused) {
            if lane_limit > 0 {
                self.read_oldest(&mut tx, &window.room(), lane_limit, &mut polled).await?;
            }
            polled.found = Some(self.search(&mut tx, &polled.lanes, window, searches).await?);
        }
        tx.commit().await?;
        Ok(polled)
    }

    /// Sets the blocked rows apart, and reads the events of as many others as there is room for.
    async fn read_oldest(
        &self,
        tx: &mut PgTransaction<'_>,
        room: &Room,
        lane_limit: usize,
        polled: &mut Polled,
    ) -> sqlx::Result<()> {
        let query = self.over_lanes(include_str!("sql/ready.sql"), &polled.lanes, room, lane_limit);
        let mut rows = query.try_map(|row| ReadyRow::read(&row, &polled.lanes)).fetch_all(&mut **tx).await?;
        if rows.is_empty() {
            return Ok(());
        }
        rows.sort_by_key(|row| row.pos);
        let mut counts = BTreeMap::new();
        for row in &mut rows {
            row.rank = *counts.entry(row.fence.lane).and_modify(|count| *count += 1).or_insert(1);
        }
        let holders = self.holders(tx, &rows).await?;
        let (blocked, mut free): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.is_blocked(&holders));
        polled.blocked = blocked.iter().map(ReadyRow::ticket).collect();

        // Lanes take turns, so that a cut is fair to each and leaves the front of each.
        free.sort_by_key(|row| row.rank);
        let before = free.len();
        fit(&mut free, room);
        let full_lanes = counts.values().filter(|&&count| count == lane_limit).count();
        polled.full_lanes = full_lanes.max(usize::from(free.len() < before));
        free.sort_unstable_by_key(|row| row.pos);
        polled.jobs = self.load(tx, free, &holders).await?;
        Ok(())
    }

    async fn search(
        &self,
        tx: &mut PgTransaction<'_>,
        lanes: &[LaneState],
        window: &Window,
        searches: &[Search],
    ) -> sqlx::Result<Found> {
        let mut found = Found::default();
        for search in searches {
            let is_range = matches!(search.among, Among::Ready(_));
            if is_range || lanes.iter().any(|lane| lane.has_stuck) {
                let room = window.room_for(search.detour(), search.rows);
                let mut rows = self.find(tx, lanes, &room, &search.among).await?;
                if !rows.is_empty() {
                    fit(&mut rows, &room);
                    let holders = self.holders(tx, &rows).await?;
                    found.jobs = self.load(tx, rows, &holders).await?;
                    break;
                }
            }
            if is_range && found.horizon == 0 {
                found.horizon =
                    sqlx::query_scalar("SELECT closed FROM outbox.horizon").fetch_one(&mut **tx).await?;
            }
            found.fruitless += 1;
        }
        Ok(found)
    }

    /// Gives the most promising rows first.
    async fn find(
        &self,
        tx: &mut PgTransaction<'_>,
        lanes: &[LaneState],
        room: &Room,
        among: &Among,
    ) -> sqlx::Result<Vec<ReadyRow>> {
        let query = match among {
            Among::Stuck(due_for) => self
                .over_lanes(include_str!("sql/stuck.sql"), lanes, room, room.rows)
                .bind(due_for.as_secs_f64()),
            Among::Ready(Range { above, up_to, depth, except_types }) => self
                .over_lanes(include_str!("sql/fronts.sql"), lanes, room, room.rows)
                .bind(above)
                .bind(up_to)
                .bind(depth)
                .bind(except_types),
        };
        let mut rows = query.try_map(|row| ReadyRow::read(&row, lanes)).fetch_all(&mut **tx).await?;
        let millis = |row: &ReadyRow| (row.secs_since_attempt.unwrap_or(0.0) * 1000.0) as i64;
        rows.sort_by_key(|row| match among {
            Among::Stuck(_) => (row.outage_count, millis(row)),
            Among::Ready(_) => (0, -row.pos),
        });
        Ok(rows)
    }

    /// Binds the parameters that all the reading statements begin with.
    fn over_lanes(
        &self,
        sql: &'static str,
        lanes: &[LaneState],
        room: &Room,
        lane_limit: usize,
    ) -> Query<'static, Postgres, PgArguments> {
        sqlx::query(sql)
            .bind(self.destination_id)
            .bind(lanes.iter().map(|lane| lane.fence.lane).collect::<Vec<_>>())
            .bind(lanes.iter().map(|lane| lane.floor).collect::<Vec<_>>())
            .bind(&room.in_hand)
            .bind(lane_limit as i64)
    }
}
