//! The loop that delivers to one destination.
//!
//! Attempts and settles run beside it, but it takes in their results only between its own steps. A poll
//! therefore skips every delivery that may be settled while it runs, and never returns a stale view of one.

mod cadence;
mod polling;
mod recovery;

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::{JoinError, JoinSet};
use tokio_util::sync::CancellationToken;

use self::cadence::Cadence;
use super::attempt::Ended;
use super::launch::Launcher;
use super::lease::{Leases, renewal_interval};
use super::settler::{Settled, Settler};
use super::shelve::Shelving;
use super::store::{Fence, PAUSE_AFTER_ERROR, SILENCE_LIMIT, Store};
use super::window::Window;
use crate::outbox::Destination;
use crate::outbox::error::{describe, unless_silent};

/// How long a shutdown waits for the database, after the attempts in flight have had their timeout.
const LEAVE_LIMIT: Duration = Duration::from_secs(5);

pub(super) struct Worker {
    store: Arc<Store>,
    leases: Leases,
    window: Window,
    launcher: Launcher,
    settler: Settler,
    shelving: Shelving,
    due_lanes: Vec<Fence>,
    /// A backfill that waits for these lanes to have nothing in flight.
    draining: Option<(i64, Vec<Fence>)>,
    /// One round of its filter at most.
    sifting: JoinSet<sqlx::Result<()>>,
    /// Since when the database has had another tenant for the destination than its definition.
    other_tenant_since: Option<Instant>,
    cadence: Cadence,
    shown_outage: Option<String>,
    renew_at: Instant,
    /// Since when its renewals have come without a long gap.
    steady_since: Instant,
    is_failing: bool,
    /// When the database first and last refused its work, as opposed to being out of reach.
    refusals: Option<(Instant, Instant)>,
    is_stopping: bool,
}

impl Worker {
    pub fn new(store: Arc<Store>) -> Self {
        let now = Instant::now();
        Self {
            launcher: Launcher::new(store.clone()),
            settler: Settler::new(store.clone()),
            window: Window::new(&store.destination),
            store,
            leases: Leases::new(),
            shelving: Shelving::default(),
            due_lanes: Vec::new(),
            draining: None,
            sifting: JoinSet::new(),
            other_tenant_since: None,
            cadence: Cadence::new(now),
            shown_outage: None,
            renew_at: now,
            steady_since: now,
            is_failing: false,
            refusals: None,
            is_stopping: false,
        }
    }

    pub async fn run(mut self, stop: CancellationToken) {
        let bell = self.store.bell.clone();
        let out_of_time = async {
            stop.cancelled().await;
            tokio::time::sleep(bell.longest_timeout() + LEAVE_LIMIT).await;
        };
        tokio::select! {
            () = self.work(&stop) => {}
            () = out_of_time => tracing::warn!("stopped without handing back the lanes"),
        }
    }

    /// What is boxed here takes no memory while it naps, which most of a thousand workers do.
    async fn work(&mut self, stop: &CancellationToken) {
        while !self.is_done() {
            if self.may_nap() {
                self.nap(stop).await;
            }
            Box::pin(self.work_until_nap(stop)).await;
        }
        if let Ok(Err(error)) = tokio::time::timeout(LEAVE_LIMIT, Box::pin(self.leave())).await {
            tracing::warn!(error = describe(&error), "stopped without handing back the lanes");
        }
    }

    async fn work_until_nap(&mut self, stop: &CancellationToken) {
        loop {
            let step = async { if self.is_failing { self.recover().await } else { self.tick(stop).await } };
            if let Err(error) = unless_silent(SILENCE_LIMIT, step).await {
                self.note_failure(&error).await;
                tokio::select! {
                    () = tokio::time::sleep(PAUSE_AFTER_ERROR) => {}
                    () = stop.cancelled(), if !self.is_stopping => {}
                }
            }
            self.is_stopping = stop.is_cancelled();
            if self.is_done() || self.may_nap() {
                return;
            }
        }
    }

    fn is_done(&self) -> bool {
        self.is_stopping && self.launcher.in_flight.is_empty()
    }

    fn may_nap(&self) -> bool {
        let has_work = !self.window.is_empty()
            || self.has_chores()
            || self.launcher.awaits_poll
            || !self.sifting.is_empty();
        let is_well = !self.is_failing && self.refusals.is_none();
        self.cadence.may_nap() && !has_work && is_well && self.leases.values().all(|lease| !lease.is_surplus)
    }

    /// Leaves its lease to the keeper, and waits for news.
    async fn nap(&mut self, stop: &CancellationToken) {
        let (bell, until) = (&self.store.bell, self.cadence.poll_at(true, true, &self.store.shared));
        *bell.nap() = Some(self.renew_at);
        stop.run_until_cancelled(tokio::time::timeout_at(until.into(), bell.wait())).await;
        self.renew_at = bell.nap().take().unwrap_or(self.renew_at);
        self.cadence.has_news = true;
    }

    /// Waits until there is something to do, and does it.
    async fn tick(&mut self, stop: &CancellationToken) -> sqlx::Result<()> {
        let wake_at = self.wake_at(Instant::now());
        if wake_at > Instant::now() {
            tokio::select! {
                biased;
                Some(ended) = self.launcher.in_flight.join_next() => self.land(ended)?,
                Some(settled) = self.settler.running.join_next() => self.land_settled(settled)?,
                Some(sifted) = self.sifting.join_next() => self.land_sifted(sifted)?,
                () = self.store.bell.wait() => {}
                () = tokio::time::sleep_until(wake_at.into()) => {}
                () = stop.cancelled(), if !self.is_stopping => {}
            }
        }
        self.cadence.has_news |= self.store.bell.take_ring();
        if let Some(destination) = self.store.bell.take_change() {
            self.adopt(destination);
        }
        self.is_stopping = stop.is_cancelled();
        self.land_all()?;
        if let Some(settled) = self.settler.running.try_join_next() {
            self.land_settled(settled)?;
        }
        if let Some(sifted) = self.sifting.try_join_next() {
            self.land_sifted(sifted)?;
        }
        if Instant::now() >= self.renew_at {
            self.renew().await?;
        }
        // A sink keeps sending while the lanes are tended. A handler would hold their locks.
        if !self.store.destination.is_handler() {
            self.launch().await?;
        }
        if !self.are_lanes_locked() {
            self.tend().await?;
        }
        self.launch().await?;
        if Instant::now() >= self.poll_at() {
            self.poll().await?;
            self.launch().await?;
        }
        Ok(())
    }

    /// It keeps its lanes and its window, so a change repeats and reorders nothing. Attempts in flight end as they began.
    fn adopt(&mut self, destination: Destination) {
        self.store = Arc::new(Store { destination, ..Store::clone(&self.store) });
        self.window.resize(&self.store.destination);
        self.launcher.adopt(self.store.clone());
        self.settler.store = self.store.clone();
        self.cadence.has_news = true;
        self.note_trouble(true);
    }

    fn wake_at(&self, now: Instant) -> Instant {
        let tend_at = if self.has_chores() { Some(now) } else { self.settle_at() };
        let launch_at = self.launcher.held_until(now).filter(|_| self.window.has_runnable());
        let times = [tend_at.filter(|_| !self.are_lanes_locked()), launch_at];
        times.into_iter().flatten().fold(self.renew_at.min(self.poll_at()), Instant::min)
    }

    fn has_chores(&self) -> bool {
        !self.shelving.is_empty()
            || !self.due_lanes.is_empty()
            || self.draining.is_some() && self.window.is_empty()
    }

    /// Until the shelving is done, a poll would only read the same rows again.
    fn wants_rows(&self) -> bool {
        self.window.has_room() && self.shelving.is_empty() && !self.is_stopping
    }

    fn poll_at(&self) -> Instant {
        match self.launcher.awaits_poll || self.cadence.has_sifted {
            true => self.cadence.polled_at,
            false => self.cadence.poll_at(self.wants_rows(), false, &self.store.shared),
        }
    }

    fn note_trouble(&mut self, is_trouble: bool) {
        if is_trouble {
            self.cadence.trouble_at = Instant::now();
        }
    }

    fn settle_at(&self) -> Option<Instant> {
        self.settler.due_at(self.launcher.in_flight.is_empty() && !self.window.has_runnable())
    }

    fn are_lanes_locked(&self) -> bool {
        let is_handling = self.store.destination.is_handler() && !self.launcher.in_flight.is_empty();
        is_handling || !self.settler.running.is_empty()
    }

    fn land(&mut self, ended: Result<Ended, JoinError>) -> sqlx::Result<()> {
        let ended = ended.map_err(|error| self.start_over(error))?;
        self.note_trouble(!ended.is_plain());
        self.launcher.land(&mut self.window, &mut self.settler, ended)
    }

    fn land_all(&mut self) -> sqlx::Result<()> {
        while let Some(ended) = self.launcher.in_flight.try_join_next() {
            self.land(ended)?;
        }
        Ok(())
    }

    fn land_settled(&mut self, settled: Result<Settled, JoinError>) -> sqlx::Result<()> {
        let settled = settled.map_err(|error| self.start_over(error))?;
        self.note_trouble(!settled.is_plain);
        self.settler.land(&mut self.window, settled)
    }

    fn land_sifted(&mut self, sifted: Result<sqlx::Result<()>, JoinError>) -> sqlx::Result<()> {
        (self.cadence.has_news, self.cadence.has_sifted) = (true, true);
        sifted.map_err(|error| sqlx::Error::Io(error.into()))?
    }

    /// Waits for the settle that is running, if one is.
    async fn finish_settle(&mut self) -> sqlx::Result<()> {
        self.settler.running.join_next().await.map_or(Ok(()), |settled| self.land_settled(settled))
    }

    async fn launch(&mut self) -> sqlx::Result<()> {
        if self.is_stopping { Ok(()) } else { self.launcher.launch(&mut self.window, &self.leases).await }
    }

    async fn renew(&mut self) -> sqlx::Result<()> {
        // A worker whose settle hangs must lose its lease, so that another can take over.
        self.finish_settle().await?;
        let is_steady = self.steady_since.elapsed() > self.store.patience() && !self.is_late();
        let (before, may_have_lapsed) = (self.fences(), self.renew_at.elapsed() > self.store.lease / 2);
        unless_silent(self.read_limit(), self.store.renew(&mut self.leases, is_steady)).await?;
        if self.is_late() {
            self.steady_since = Instant::now();
        }
        self.renew_at = Instant::now() + renewal_interval(self.store.lease);
        let after = self.fences();
        self.cadence.has_news |= after != before;
        // A lane that it has won back has had another owner, who may have sent what is queued here.
        self.window
            .forget_queued(|lane| !after.iter().any(|fence| fence.lane == lane && before.contains(fence)));
        // A backfill does not wait for a worker whose lease has run out.
        self.launcher.awaits_poll |= may_have_lapsed;
        Ok(())
    }

    /// The lanes that it reads.
    fn fences(&self) -> Vec<Fence> {
        self.leases.values().filter(|lease| !lease.is_surplus).map(|lease| lease.fence).collect()
    }

    fn is_late(&self) -> bool {
        self.renew_at.elapsed() > self.store.patience() / 4
    }

    /// Does the writes that need the lanes' locks.
    async fn tend(&mut self) -> sqlx::Result<()> {
        if !self.shelving.is_empty() {
            // A settle unshelves nothing while its key has more queued, so whatever is queued must be ready.
            self.window.note_shelving(|key| self.shelving.has_key(key));
            self.store.shelve(take(&mut self.shelving)).await?;
            self.cadence.full_lanes = self.cadence.full_lanes.max(1);
            self.note_trouble(true);
        }
        if !self.due_lanes.is_empty() {
            self.store.wake(take(&mut self.due_lanes)).await?;
            self.note_trouble(true);
        }
        if let Some((backfill, fences)) = self.draining.take_if(|_| self.window.is_empty()) {
            self.store.report_drained(fences, backfill).await?;
        }
        let spare =
            self.leases.extract_if(.., |&lane, lease| lease.is_surplus && !self.window.uses_lane(lane));
        let spare: Vec<Fence> = spare.map(|(_, lease)| lease.fence).collect();
        if !spare.is_empty() {
            self.store.release(spare, false).await?;
        }
        if self.settle_at().is_some_and(|at| at <= Instant::now()) {
            self.settler.start(&self.window);
            // A handler would only wait for the locks.
            if self.store.destination.is_handler() {
                self.finish_settle().await?;
            }
        }
        Ok(())
    }

    async fn leave(&mut self) -> sqlx::Result<()> {
        self.finish_settle().await.ok();
        self.settler.start(&self.window);
        self.finish_settle().await?;
        self.store.release(self.leases.values().map(|lease| lease.fence).collect(), true).await
    }
}
