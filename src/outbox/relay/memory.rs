//! The process's budget for payloads, which all its workers share and stalled destinations cannot use up.
//!
//! Small payloads are *read ahead* into the windows. A large one is read only for its attempt, under a [`Grant`].

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::task::AbortOnDropHandle;

use super::bell::{Bell, locked};

const MIB: usize = 1 << 20;

/// A payload over this size is not read ahead.
pub(super) const LARGE: usize = 32 << 10;
/// What a delivery takes in a window beside its payload.
pub(super) const ROW: usize = 512;

/// Each window may hold this much, whatever the others do.
const OWN: usize = 32 << 10;
/// Beyond that, any window may read ahead until all hold this much together.
const FOR_ALL: usize = 24 * MIB;
/// From there on a window gets only as much as it has lately delivered, and so will soon give back.
const FOR_THE_QUICK: usize = 48 * MIB;
const LATELY: Duration = Duration::from_secs(1);

static READ_AHEAD: AtomicUsize = AtomicUsize::new(0);

/// For large payloads in flight. Attempts that hang may hold all of it until they time out, so its second half is only
/// for destinations that have no other such attempt.
static IN_FLIGHT: Semaphore = Semaphore::const_new(POOL);
/// For when that has happened. An attempt that uses the reserve is cut short if it hangs, and the next gets twice as
/// long. Its second half is only for destinations whose last attempt was answered.
static RESERVE: Semaphore = Semaphore::const_new(POOL);
const POOL: usize = 28 * MIB;
const RESERVE_TIME: Duration = Duration::from_millis(1500);

/// How many filters may have payloads in hand at once, and how many bytes each reads.
static FILTERS: Semaphore = Semaphore::const_new(16);
pub(super) const FILTER_BYTES: usize = MIB;

pub(super) async fn turn_to_filter() -> Option<SemaphorePermit<'static>> {
    FILTERS.acquire().await.ok()
}

/// A payload can take 60 times its size once it is parsed, so fewer filters work on large ones at once.
static PARSED: Semaphore = Semaphore::const_new(MAX_PARSED);
const MAX_PARSED: usize = 3 * MIB;

pub(super) async fn room_to_parse(payload_bytes: usize) -> Option<SemaphorePermit<'static>> {
    if !is_large(payload_bytes) {
        return None;
    }
    PARSED.acquire_many(payload_bytes.min(MAX_PARSED) as u32).await.ok()
}

/// Whether a payload of this size is read only for its attempt.
pub(super) fn is_large(payload_bytes: usize) -> bool {
    payload_bytes > LARGE
}

/// What a delivery with a payload of this size takes in a window.
pub(super) fn read_ahead_cost(payload_bytes: usize) -> usize {
    ROW + if is_large(payload_bytes) { 0 } else { payload_bytes }
}

/// One window's part of the memory for reading ahead.
pub(super) struct ReadAhead {
    held: usize,
    /// What it has delivered in the period that began at `since`, and in the one before.
    delivered: [usize; 2],
    since: Instant,
}

impl Default for ReadAhead {
    fn default() -> Self {
        Self { held: 0, delivered: [0; 2], since: Instant::now() }
    }
}

impl ReadAhead {
    pub fn held(&self) -> usize {
        self.held
    }

    pub fn hold(&mut self, bytes: usize) {
        let [before, after] = [self.held, bytes].map(|held| held.saturating_sub(OWN));
        READ_AHEAD.fetch_add(after.wrapping_sub(before), Ordering::Relaxed);
        self.held = bytes;
    }

    pub fn note_delivered(&mut self, bytes: usize) {
        self.delivered[0] += bytes;
    }

    /// Forgets what was delivered too long ago to count.
    pub fn age(&mut self, now: Instant) {
        let age = now.saturating_duration_since(self.since);
        if age > LATELY {
            (self.delivered, self.since) = ([0, if age > LATELY * 2 { 0 } else { self.delivered[0] }], now);
        }
    }

    /// How much a poll may add. Polls overlap, so each takes only a part of what is free.
    pub fn allowance(&self) -> usize {
        let free = |limit: usize| limit.saturating_sub(READ_AHEAD.load(Ordering::Relaxed)) / 4;
        let earned = (self.delivered[0] + self.delivered[1]).saturating_sub(self.held);
        free(FOR_ALL).max(earned.min(free(FOR_THE_QUICK))).max(OWN.saturating_sub(self.held))
    }
}

impl Drop for ReadAhead {
    fn drop(&mut self) {
        self.hold(0);
    }
}

/// Leave to send one large payload.
pub(super) struct Grant {
    permit: SemaphorePermit<'static>,
    /// Set if it is from the reserve.
    pub time_limit: Option<Duration>,
    _worker: Option<Arc<()>>,
}

/// A worker's way to grants. It waits for one at a time, so that destinations take turns.
#[derive(Default)]
pub(super) struct Grants {
    waiting: Option<AbortOnDropHandle<()>>,
    /// The one that it has waited for. It is kept for a moment, since a probe needs a poll first.
    spare: Arc<Mutex<Option<Grant>>>,
    /// Each of its grants holds a copy.
    worker: Arc<()>,
    has_missed: bool,
    /// How long its last attempt with a large payload took.
    took: Duration,
}

impl Grants {
    /// Gives one now, or else has `bell` rung when there is one.
    pub fn take(&mut self, payload_bytes: usize, bell: &Arc<Bell>) -> Option<Grant> {
        let bytes = payload_bytes.min(POOL);
        let mut spare = locked(&self.spare);
        if let Some(grant) = spare.take_if(|grant| grant.permit.num_permits() * 2 >= bytes) {
            self.waiting = None;
            return Some(grant);
        }
        let grant = |permit, time_limit| Grant { permit, time_limit, _worker: Some(self.worker.clone()) };
        if Arc::strong_count(&self.worker) > 1 {
            return from_first_half(&IN_FLIGHT, bytes).map(|permit| grant(permit, None));
        }
        let time_limit = RESERVE_TIME.max(self.took * 2);
        let at_once = IN_FLIGHT.try_acquire_many(bytes as u32).ok().map(|permit| grant(permit, None));
        if let Some(grant) =
            at_once.or_else(|| Some(grant(from_first_half(&RESERVE, bytes)?, Some(time_limit))))
        {
            self.waiting = None;
            return Some(grant);
        }
        if self.waiting.as_ref().is_none_or(AbortOnDropHandle::is_finished) {
            let (bell, spare, worker) = (bell.clone(), self.spare.clone(), Arc::downgrade(&self.worker));
            let may_use_reserve = !self.has_missed;
            self.waiting = Some(AbortOnDropHandle::new(tokio::spawn(async move {
                let (permit, time_limit) = tokio::select! {
                    biased;
                    Ok(permit) = IN_FLIGHT.acquire_many(bytes as u32) => (permit, None),
                    Ok(permit) = RESERVE.acquire_many(bytes as u32), if may_use_reserve => (permit, Some(time_limit)),
                };
                *locked(&spare) = Some(Grant { permit, time_limit, _worker: worker.upgrade() });
                bell.ring();
                // The worker may have no use for it by now, or be held up.
                tokio::time::sleep(RESERVE_TIME).await;
                locked(&spare).take();
            })));
        }
        None
    }

    /// `took` is given for an attempt with a large payload.
    pub fn note_attempt(&mut self, is_miss: bool, took: Option<Duration>) {
        // It may now wait for the reserve too.
        if self.has_missed && !is_miss && locked(&self.spare).is_none() {
            self.waiting = None;
        }
        (self.has_missed, self.took) = (is_miss, took.unwrap_or(self.took));
    }
}

fn from_first_half(pool: &'static Semaphore, bytes: usize) -> Option<SemaphorePermit<'static>> {
    (pool.available_permits() >= POOL / 2 + bytes).then(|| pool.try_acquire_many(bytes as u32).ok())?
}
