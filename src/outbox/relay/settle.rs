//! Writing down how attempts ended, many in one transaction.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use sqlx::{Connection, PgTransaction};

use super::breaker::Outage;
use super::decision::Decision;
use super::store::Store;
use super::tenant::OTHER_TENANT;
use super::ticket::{Suspicion, Ticket};
use crate::model::{DeliveryId, Outcome, Position, Timestamp};
use crate::outbox::{Failure, clean_error, lane, log};

/// How one delivery's attempt ended.
pub(super) struct Report {
    pub ticket: Ticket,
    took: Duration,
    location: Option<Position>,
    setback: Option<Setback>,
}

struct Setback {
    decision: Decision,
    outcome: Outcome,
    error: String,
    outage_count: u32,
}

impl Report {
    pub fn success(ticket: &Ticket, took: Duration, location: Option<Position>) -> Self {
        Self { ticket: ticket.clone(), took, location, setback: None }
    }

    pub fn failure(ticket: Ticket, took: Duration, failure: &Failure, decision: Decision) -> Self {
        let (outcome, outage_count) = match (decision, failure) {
            (Decision::WaitFor(_), _) => (Outcome::Unavailable, ticket.outage_count + 1),
            (_, Failure::Unanswered(_)) => (Outcome::Error, ticket.outage_count),
            (_, Failure::Reject(_)) => (Outcome::Rejected, 0),
            _ => (Outcome::Error, 0),
        };
        let error = clean_error(&failure.to_string());
        Self {
            ticket,
            took,
            location: None,
            setback: Some(Setback { decision, outcome, error, outage_count }),
        }
    }

    pub fn is_plain(&self) -> bool {
        self.setback.is_none() && self.ticket.detour.is_none()
    }

    fn took_ms(&self) -> f32 {
        self.took.as_secs_f32() * 1000.0
    }
}

/// Where the broker stored each event, as arrays of fixed width without NULLs, the only kind that PostgreSQL
/// indexes in constant time.
#[derive(Default)]
struct Locations<'a> {
    topics: Vec<&'a str>,
    /// Counted from 1, and 0 for a delivery without a location.
    topic_numbers: Vec<i16>,
    partitions: Vec<i32>,
    offsets: Vec<i64>,
}

impl<'a> Locations<'a> {
    fn of(reports: &[&&'a Report]) -> Self {
        let mut all = Self::default();
        for report in reports {
            let (number, partition, offset) = report.location.as_ref().map_or((0, 0, 0), |location| {
                let index =
                    all.topics.iter().position(|topic| *topic == location.topic).unwrap_or_else(|| {
                        all.topics.push(&location.topic);
                        all.topics.len() - 1
                    });
                (index as i16 + 1, location.partition, location.offset)
            });
            all.topic_numbers.push(number);
            all.partitions.push(partition);
            all.offsets.push(offset);
        }
        all
    }
}

impl Store {
    /// Records the reports whose lanes are still this worker's. The lanes' new owners repeat the rest.
    pub async fn settle(&self, reports: &[Report], unshelve: &HashMap<Arc<str>, i32>) -> sqlx::Result<()> {
        let mut connection = self.warm.take().await?;
        let mut tx = connection.begin_with(self.opening()).await?;
        let locked = self.lock(&mut tx, &reports.iter().map(|report| report.ticket.fence).collect()).await?;
        let reports: Vec<_> = reports.iter().filter(|report| locked.contains(&report.ticket.fence)).collect();
        if !reports.is_empty() {
            self.record(&mut tx, reports, unshelve).await?;
        }
        tx.commit().await?;
        self.warm.keep(connection);
        Ok(())
    }

    /// Records reports under their lanes' locks, and gives how many deliveries became SUCCESS.
    pub async fn record(
        &self,
        tx: &mut PgTransaction<'_>,
        mut reports: Vec<&Report>,
        unshelve: &HashMap<Arc<str>, i32>,
    ) -> sqlx::Result<usize> {
        // The statements find each row's values by binary search, which no stale statistics can turn into
        // a slow join.
        reports.sort_unstable_by_key(|report| report.ticket.id);
        let setbacks: Vec<_> =
            reports.iter().filter_map(|report| Some((*report, report.setback.as_ref()?))).collect();
        if !setbacks.is_empty() {
            self.set_back(tx, &setbacks).await?;
        }
        let foreign = setbacks.iter().filter(|(_, setback)| setback.error == OTHER_TENANT);
        let foreign = Vec::from_iter(foreign.filter_map(|(report, _)| report.ticket.key.as_deref()));
        if !foreign.is_empty() {
            self.fail_foreign(tx, &foreign).await?;
        }
        let successes: Vec<_> = reports.iter().filter(|report| report.setback.is_none()).collect();
        let ids: Vec<_> = successes.iter().map(|report| report.ticket.id).collect();
        let (mut delivered_lanes, mut latency_ms) = (Vec::new(), 0.0);
        for version in BTreeSet::from_iter(successes.iter().map(|report| report.ticket.version)) {
            let alike: Vec<_> =
                successes.iter().copied().filter(|report| report.ticket.version == version).collect();
            let (lanes, waited_ms) = self.succeed(tx, &alike, version).await?;
            delivered_lanes.extend(lanes);
            latency_ms += waited_ms;
        }
        if delivered_lanes.len() < ids.len() && !self.destination.is_handler() {
            let durations: Vec<_> = successes.iter().map(|report| report.took_ms()).collect();
            let note = sqlx::query_scalar(include_str!("sql/arrived_anyway.sql")).bind(&ids).bind(durations);
            let discarded: Vec<i64> = note
                .bind(&self.relay)
                .bind(self.destination.tenant().unwrap_or_default())
                .fetch_all(&mut **tx)
                .await?;
            for delivery_id in discarded {
                tracing::warn!(delivery_id, "a delivery that was discarded in flight has arrived");
            }
        }
        if self.destination.receipt_grace.is_some() {
            sqlx::query(include_str!("sql/await_receipts.sql")).bind(&ids).execute(&mut **tx).await?;
        }

        let keys: HashMap<&str, i32> = successes
            .iter()
            .filter_map(|report| report.ticket.key.as_deref())
            .filter_map(|key| Some((key, *unshelve.get(key)?)))
            .collect();
        lane::unshelve(tx, self.destination_id, keys).await?;

        let count = |is: fn(Decision) -> bool| {
            setbacks.iter().filter(|(_, setback)| is(setback.decision)).count() as i64
        };
        let lanes: BTreeSet<i16> = reports.iter().map(|report| report.ticket.fence.lane).collect();
        sqlx::query(include_str!("sql/advance.sql"))
            .bind(self.destination_id)
            .bind(Vec::from_iter(lanes))
            .bind(&delivered_lanes)
            .bind(count(|decision| matches!(decision, Decision::RetryIn(_))))
            .bind(count(|decision| decision == Decision::Fail))
            .bind(latency_ms)
            .bind(count(|decision| matches!(decision, Decision::WaitFor(_))))
            .execute(&mut **tx)
            .await?;
        Ok(delivered_lanes.len())
    }

    /// Gives the lane of each delivery that became SUCCESS, and their waits added up.
    async fn succeed(
        &self,
        tx: &mut PgTransaction<'_>,
        reports: &[&&Report],
        version: Option<i32>,
    ) -> sqlx::Result<(Vec<i16>, f64)> {
        let ids: Vec<_> = reports.iter().map(|report| report.ticket.id).collect();
        let durations: Vec<_> = reports.iter().map(|report| report.took_ms()).collect();
        let locations = Locations::of(reports);
        let (mut delivered_lanes, mut latency_ms, mut finished_at) = (Vec::new(), 0.0, None);
        for succeed in
            [log::taking!(include_str!("sql/succeed_members.sql")), include_str!("sql/succeed_rows.sql")]
        {
            if delivered_lanes.len() < ids.len() {
                let (lanes, waited_ms, at): (Vec<i16>, f64, Timestamp) = sqlx::query_as(succeed)
                    .bind(&ids)
                    .bind(&durations)
                    .bind(&self.relay)
                    .bind(&locations.topics)
                    .bind(&locations.topic_numbers)
                    .bind(&locations.partitions)
                    .bind(&locations.offsets)
                    .bind(version)
                    .bind(finished_at)
                    .fetch_one(&mut **tx)
                    .await?;
                delivered_lanes.extend(lanes);
                (latency_ms, finished_at) = (latency_ms + waited_ms, Some(at));
            }
        }
        Ok((delivered_lanes, latency_ms))
    }

    async fn set_back(
        &self,
        tx: &mut PgTransaction<'_>,
        setbacks: &[(&Report, &Setback)],
    ) -> sqlx::Result<()> {
        fn column<'a, T>(
            rows: &[(&'a Report, &'a Setback)],
            value: impl Fn(&'a Report, &'a Setback) -> T,
        ) -> Vec<T> {
            rows.iter().map(|(report, setback)| value(report, setback)).collect()
        }
        log::unpack(tx, column(setbacks, |report, _| report.ticket.id), "ready").await?;
        sqlx::query(include_str!("sql/set_back.sql"))
            .bind(column(setbacks, |report, _| report.ticket.id))
            .bind(column(setbacks, |_, setback| match setback.decision {
                Decision::RetryIn(delay) | Decision::WaitFor(delay) => Some(delay.as_secs_f64()),
                Decision::Fail => None,
            }))
            .bind(column(setbacks, |report, setback| {
                report.ticket.retry_count as i32 + i32::from(matches!(setback.decision, Decision::RetryIn(_)))
            }))
            .bind(column(setbacks, |_, setback| setback.outage_count as i32))
            .bind(column(setbacks, |report, _| i16::from(report.ticket.suspicion == Suspicion::OnTrial)))
            .bind(column(setbacks, |_, setback| self.shared.storable(&setback.error)))
            .bind(column(setbacks, |_, setback| setback.outcome))
            .bind(column(setbacks, |report, _| report.took_ms()))
            .bind(&self.relay)
            .bind(column(setbacks, |report, _| report.ticket.version))
            .execute(&mut **tx)
            .await?;
        Ok(())
    }

    /// Notes that deliveries are about to be attempted, for whoever takes over if this process dies.
    pub async fn raise_suspicion(&self, tickets: &[&Ticket]) -> sqlx::Result<()> {
        let (mut tx, locked) =
            self.begin_locked(tickets.iter().map(|ticket| ticket.fence).collect::<Vec<_>>()).await?;
        let ids = |suspicion: Suspicion| -> Vec<DeliveryId> {
            let is_chosen =
                |ticket: &&&Ticket| ticket.suspicion == suspicion && locked.contains(&ticket.fence);
            tickets.iter().filter(is_chosen).map(|ticket| ticket.id).collect()
        };
        log::unpack(&mut tx, ids(Suspicion::None), "ready").await?;
        sqlx::query(
            "UPDATE outbox.open_row SET suspicion = CASE WHEN id = ANY ($2) THEN 2 ELSE 1 END
             WHERE id = ANY ($1 || $2)",
        )
        .bind(ids(Suspicion::None))
        .bind(ids(Suspicion::Suspect))
        .execute(&mut *tx)
        .await?;
        tx.commit().await
    }

    /// Shows people that the destination is down, or that it is up.
    pub async fn report_outage(&self, outage: Option<&Outage>) -> sqlx::Result<()> {
        let mut tx = lane::begin(&self.pool, self.idle_limit()).await?;
        sqlx::query(include_str!("sql/report_outage.sql"))
            .bind(self.destination_id)
            .bind(outage.map(|outage| self.shared.storable(&outage.error)))
            .bind(outage.map(|outage| outage.age.as_secs_f64()))
            .bind(outage.and_then(|outage| outage.delivery))
            .execute(&mut *tx)
            .await?;
        tx.commit().await
    }
}
