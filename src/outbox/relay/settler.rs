//! Collecting a worker's reports, and settling them beside its loop, one transaction at a time.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedSemaphorePermit;
use tokio::task::JoinSet;

use super::settle::Report;
use super::store::{SILENCE_LIMIT, Store};
use super::window::Window;
use crate::outbox::error::unless_silent;

/// Reports wait this long for company, unless this many are there or nothing else is going on.
const SETTLE_DELAY: Duration = Duration::from_millis(20);
const SETTLE_ROWS: usize = 1000;

#[derive(Default)]
struct Batch {
    reports: Vec<Report>,
    /// Held until a suspect's report is settled.
    solo: Option<OwnedSemaphorePermit>,
}

pub(super) struct Settled {
    batch: Batch,
    result: sqlx::Result<()>,
    /// All had succeeded in their turn, and freed nothing.
    pub is_plain: bool,
}

pub(super) struct Settler {
    pub store: Arc<Store>,
    next: Batch,
    since: Instant,
    pub running: JoinSet<Settled>,
}

impl Settler {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, next: Batch::default(), since: Instant::now(), running: JoinSet::new() }
    }

    pub fn add(&mut self, report: Report, solo: Option<OwnedSemaphorePermit>) {
        if self.next.reports.is_empty() {
            self.since = Instant::now();
        }
        self.next.reports.push(report);
        self.next.solo = self.next.solo.take().or(solo);
    }

    /// When the reports that have gathered should be settled, if there are any.
    pub fn due_at(&self, is_idle: bool) -> Option<Instant> {
        let Batch { reports, solo } = &self.next;
        let is_urgent = is_idle || reports.len() >= SETTLE_ROWS || solo.is_some();
        (!reports.is_empty()).then(|| if is_urgent { self.since } else { self.since + SETTLE_DELAY })
    }

    /// Their deliveries stay in the window until [`Self::land`], so that no poll reads them again.
    pub fn start(&mut self, window: &Window) {
        let (batch, store) = (take(&mut self.next), self.store.clone());
        if batch.reports.is_empty() {
            return;
        }
        let unshelve = window.to_unshelve(batch.reports.iter().map(|report| &report.ticket), Instant::now());
        self.running.spawn(async move {
            let result = unless_silent(SILENCE_LIMIT, store.settle(&batch.reports, &unshelve)).await;
            let is_plain = unshelve.is_empty() && batch.reports.iter().all(Report::is_plain);
            Settled { batch, result, is_plain }
        });
    }

    /// Takes in a settle that has ended. If it failed, its reports are kept for the next.
    pub fn land(&mut self, window: &mut Window, settled: Settled) -> sqlx::Result<()> {
        let Settled { batch: Batch { reports, mut solo }, result, .. } = settled;
        match result {
            Ok(()) => reports.iter().for_each(|report| window.settle(&report.ticket)),
            Err(_) => reports.into_iter().for_each(|report| self.add(report, solo.take())),
        }
        result
    }
}
