//! What a worker asks of the database in a poll, and what it does with the answer.

use std::time::Instant;

use tracing::Instrument;

use super::Worker;
use crate::outbox::error::unless_silent;
use crate::outbox::relay::poll::LaneState;
use crate::outbox::relay::sieve::sift;

impl Worker {
    pub(super) async fn poll(&mut self) -> sqlx::Result<()> {
        let (fences, full_lanes) = (self.fences(), self.cadence.full_lanes);
        let sharers = if full_lanes > 0 { full_lanes } else { fences.len().max(1) };
        let lane_limit = if self.wants_rows() { self.window.free_rows().div_ceil(sharers) } else { 0 };
        self.launcher.awaits_poll = false;
        let searches = self.launcher.searches(&self.window, Instant::now()).filter(|_| !self.is_stopping);
        let poll =
            self.store.poll(&fences, &self.window, lane_limit, searches.as_deref().unwrap_or_default());
        let polled = unless_silent(self.read_limit(), poll).await?;
        let now = Instant::now();
        self.cadence.note(&polled, lane_limit > 0, now);

        let admitted = self.window.admit(polled.jobs, now);
        if let Some((searches, found)) = searches.zip(polled.found) {
            self.launcher.take_up(&mut self.window, &searches, found, now);
        }
        if lane_limit > 0 {
            self.cadence.full_lanes = if admitted > 0 { polled.full_lanes } else { 0 };
        }
        self.shelving.add(polled.blocked);
        self.shelving.add(self.window.cut_hogs(now));
        self.due_lanes = polled.lanes.iter().filter(|lane| lane.has_due()).map(|lane| lane.fence).collect();
        let lanes_with = |has: fn(&LaneState) -> bool| {
            Vec::from_iter(polled.lanes.iter().filter(|lane| has(lane)).map(|lane| lane.fence))
        };
        let backfill = polled.lanes.iter().find_map(|lane| lane.drain_for);
        self.draining = backfill.map(|backfill| (backfill, lanes_with(|lane| lane.drain_for.is_some())));
        let unsifted = lanes_with(|lane| lane.has_unsifted);
        if !unsifted.is_empty() && self.sifting.is_empty() && !self.is_stopping {
            self.sifting.spawn(sift(self.store.clone(), unsifted).in_current_span());
        }
        for lane in polled.lanes {
            let Some(lease) = self.leases.get_mut(&lane.fence.lane) else { continue };
            // What was read before a pause, a discard or a backfill must not be sent after it.
            if std::mem::replace(&mut lease.upheavals, lane.upheavals) != lane.upheavals || lane.paused {
                self.window.forget_queued(|number| number == lane.fence.lane);
                self.note_trouble(!lane.paused);
            }
            self.shown_outage = lane.outage_error;
        }
        self.note_tenant(polled.has_other_tenant, now).await?;
        self.report_outage().await
    }

    async fn report_outage(&mut self) -> sqlx::Result<()> {
        if self.other_tenant_since.is_some() {
            return Ok(());
        }
        self.forget_old_refusals();
        let news = self.launcher.breaker.take_news(!self.launcher.in_flight.is_empty(), Instant::now());
        let Some(outage) = news else { return Ok(()) };
        match (&self.shown_outage, &outage) {
            (None, None) => return Ok(()),
            (Some(shown), Some(outage)) if *shown == self.store.shared.storable(&outage.error) => {
                return Ok(());
            }
            (Some(_), Some(_)) => {}
            (None, Some(_)) => tracing::warn!("the destination is unavailable"),
            (Some(_), None) => tracing::info!("the destination is available again"),
        }
        self.store.report_outage(outage.as_ref()).await
    }
}
