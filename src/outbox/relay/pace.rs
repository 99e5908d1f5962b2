//! How often to poll, how fast to send, and how much to hand a handler at once.

use std::time::{Duration, Instant};

/// The longest time between two polls.
pub(super) const IDLE_POLL: Duration = Duration::from_millis(100);

/// The most events in a handler's batch.
const MAX_BATCH: usize = 1000;

/// Polls come 2 ms apart under traffic, and slow down over a second without any.
pub(super) fn poll_interval(idle_for: Duration) -> Duration {
    (idle_for / 10).clamp(Duration::from_millis(2), IDLE_POLL)
}

/// Sizes a handler's next batch from its last, aiming at transactions of 200 ms or a quarter of the
/// timeout, so that lanes are never locked for long.
pub(super) fn batch_limit(events: usize, took: Duration, timeout: Duration) -> usize {
    let growth = Duration::from_millis(200).min(timeout / 4).div_duration_f64(took).min(4.0);
    ((events as f64 * growth) as usize).clamp(1, MAX_BATCH)
}

/// A token bucket that holds 50 ms of its rate, and at least one event.
pub(super) struct RateLimit {
    per_second: f64,
    tokens: f64,
    filled_at: Instant,
}

impl RateLimit {
    pub fn new(per_second: f64) -> Self {
        Self { per_second, tokens: 1.0, filled_at: Instant::now() }
    }

    pub fn allowance(&mut self, now: Instant) -> usize {
        let earned = now.duration_since(self.filled_at).as_secs_f64() * self.per_second;
        self.tokens = (self.tokens + earned).min(1.0 + self.per_second / 20.0);
        self.filled_at = now;
        self.tokens as usize
    }

    pub fn spend(&mut self, events: usize) {
        self.tokens -= events as f64;
    }

    pub fn next_at(&self) -> Instant {
        self.filled_at + Duration::from_secs_f64((1.0 - self.tokens).max(0.0) / self.per_second)
    }
}
