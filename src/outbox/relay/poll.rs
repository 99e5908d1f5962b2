//! Reading deliveries. Nothing is claimed: the lane's lease already keeps other relays away.

use std::collections::BTreeMap;

use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{Connection, PgTransaction, Postgres};

use super::detour::{Among, Range, Search};
use super::load::{ReadyRow, fitting, load};
use super::memory::LARGE;
use super::store::{Fence, Store};
use super::ticket::{Detour, Job, Ticket};
use super::window::{Room, Window};
use crate::outbox::lane;

/// A search keeps few of the rows that it reads, so it leaves their payloads for later.
const NO_PAYLOADS: i32 = 0;

/// A held lane and its destination, as the poll's snapshot shows them.
#[derive(sqlx::FromRow)]
pub(super) struct LaneState {
    #[sqlx(flatten)]
    pub fence: Fence,
    floor: i64,
    /// Nothing may be read from this position on, for now: a filter has yet to judge it, or a backfill to reach it.
    ceiling: i64,
    /// That of the destination's latest definition.
    version: Option<i32>,
    tenant: Option<String>,
    /// A backfill that waits to hear that the lane has nothing in flight.
    pub drain_for: Option<i64>,
    pub has_unsifted: bool,
    /// Rises with each discard and each backfill, either of which outdates what was read before.
    pub upheavals: i64,
    /// When the next backoff or delay ends.
    pub due_in_secs: Option<f64>,
    pub has_stuck: bool,
    pub paused: bool,
    pub outage_error: Option<String>,
}

impl LaneState {
    pub fn has_due(&self) -> bool {
        self.due_in_secs.is_some_and(|secs| secs <= 0.0)
    }
}

/// A statement that finds deliveries, and adds what a [`ReadyRow`] has beside them.
macro_rules! finding {
    ($file:literal) => {
        concat!("WITH found AS (\n", include_str!($file), ")\n", include_str!("sql/complete.sql"))
    };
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
    /// The database has another tenant for the destination than this worker's definition.
    pub has_other_tenant: bool,
}

/// What came of a poll's searches.
#[derive(Default)]
pub(super) struct Found {
    /// How many found nothing. The jobs are those of the next.
    pub fruitless: usize,
    pub jobs: Vec<Job>,
    /// The position up to which all had been routed, if a search of a range found nothing.
    pub routed: i64,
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
        let mut connection = self.warm.take().await?;
        let mut tx = connection
            .begin_with(lane::opening("REPEATABLE READ", self.idle_limit(), lane::PIN_PLANS))
            .await?;
        let survey =
            sqlx::query_as(include_str!("sql/survey.sql")).bind(self.destination_id).bind(self.worker_id);
        let mut polled = Polled { lanes: survey.fetch_all(&mut *tx).await?, ..Polled::default() };
        polled.lanes.retain(|lane| fences.contains(&lane.fence));
        // What is committed after a new definition must not be sent under the one before. The new one is on its way.
        // Nor may a new tenant's events be read by an instance whose file still has the old one.
        for lane in &mut polled.lanes {
            polled.has_other_tenant =
                self.destination.definition.is_some() && self.destination.tenant() != lane.tenant.as_deref();
            if polled.has_other_tenant || self.destination.is_outdated_by(lane.version) {
                lane.ceiling = 0;
            }
        }
        if polled.lanes.iter().any(|lane| !lane.paused) {
            if lane_limit > 0 {
                self.read_oldest(&mut tx, &window.room(), lane_limit, &mut polled).await?;
            }
            polled.found = Some(self.search(&mut tx, &polled.lanes, window, searches).await?);
        }
        tx.commit().await?;
        self.warm.keep(connection);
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
        // Payloads come with their rows if the most that can come would fit.
        let largest = (room.bytes.min(room.memory) / (lane_limit * polled.lanes.len())).min(LARGE);
        let query = self.over_lanes(finding!("sql/ready.sql"), &polled.lanes, room, lane_limit);
        let query =
            query.bind(largest as i32).bind(Vec::from_iter(polled.lanes.iter().map(|lane| lane.ceiling)));
        let mut rows = query.try_map(|row| ReadyRow::read(&row, &polled.lanes)).fetch_all(&mut **tx).await?;
        if rows.is_empty() {
            return Ok(());
        }
        rows.sort_by_cached_key(|row| row.pos);
        let mut counts = BTreeMap::new();
        for row in &mut rows {
            row.rank = *counts.entry(row.fence.lane).and_modify(|count| *count += 1).or_insert(1);
        }
        // Rows and batches have each given this many. Beyond it, one of them may have left out an earlier delivery.
        rows.retain(|row| row.rank <= lane_limit);
        polled.blocked = rows.extract_if(.., |row| row.is_blocked()).map(|row| row.ticket()).collect();

        let is_cut = fitting(&rows, room) < rows.len();
        if is_cut {
            // Lanes take turns, so that the cut is fair to each and leaves the front of each.
            let mut turns: Vec<&ReadyRow> = rows.iter().collect();
            turns.sort_by_key(|row| row.rank);
            let first_left_out =
                turns.get(fitting(turns.iter().copied(), room)).map(|row| (row.rank, row.pos));
            rows.retain(|row| first_left_out.is_none_or(|bound| (row.rank, row.pos) < bound));
        }
        let full_lanes = counts.values().filter(|&&count| count >= lane_limit).count();
        polled.full_lanes = full_lanes.max(usize::from(is_cut));
        polled.jobs = load(tx, rows).await?;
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
            let is_range = search.detour() == Detour::Ahead;
            if is_range || lanes.iter().any(|lane| lane.has_stuck) {
                let room = window.room_for(search.detour(), search.rows);
                let mut rows = self.find(tx, lanes, &room, &search.among).await?;
                if !rows.is_empty() {
                    rows.truncate(fitting(&rows, &room));
                    found.jobs = load(tx, rows).await?;
                    break;
                }
            }
            if is_range && found.routed == 0 {
                let routed = "SELECT lower(ahead) - 1 FROM outbox.round ORDER BY number DESC LIMIT 1";
                let routed = sqlx::query_scalar(routed).fetch_one(&mut **tx).await?;
                found.routed = lanes.iter().map(|lane| (lane.ceiling - 1).max(0)).fold(routed, i64::min);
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
                .over_lanes(finding!("sql/stuck.sql"), lanes, room, room.rows)
                .bind(NO_PAYLOADS)
                .bind(due_for),
            Among::Ready(Range { above, up_to, depth, except_types }) => self
                .over_lanes(finding!("sql/fronts.sql"), lanes, room, room.rows)
                .bind(NO_PAYLOADS)
                .bind(above)
                .bind(up_to)
                .bind(depth)
                .bind(except_types),
        };
        let mut rows = query.try_map(|row| ReadyRow::read(&row, lanes)).fetch_all(&mut **tx).await?;
        rows.retain(|row| lanes.iter().any(|lane| lane.fence == row.fence && row.pos < lane.ceiling));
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
