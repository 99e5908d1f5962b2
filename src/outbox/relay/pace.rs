//! How often to poll, how fast to send, and how much to hand a handler at once.

use std::time::{Duration, Instant};

/// The most events in a handler's batch.
pub(super) const MAX_BATCH: usize = 1000;

/// The longest time between two looks at the log's tail.
pub(super) const IDLE_POLL: Duration = Duration::from_millis(100);

/// Under traffic the tail is read 2 ms after the last look, and without any that slows down. Closer looks would save an
/// event a millisecond at most, and cost half as much processor time again.
pub(super) fn watch_interval(idle_for: Duration) -> Duration {
    poll_interval(idle_for, IDLE_POLL)
}

/// The longest time between two polls of a worker that has work in hand. A relay's workers share its connections, so
/// where there are many, each looks less often.
pub(super) fn idle_poll(workers: usize) -> Duration {
    Duration::from_millis(workers as u64 * 5 / 2).clamp(IDLE_POLL, Duration::from_secs(1))
}

/// The same for a napping worker, which only a change made by hand could leave with work and no news of it.
pub(super) fn longest_nap(workers: usize) -> Duration {
    Duration::from_millis(workers as u64 * 60).max(Duration::from_secs(1))
}

/// While deliveries fail or wait, polls come 2 ms apart, and then slow down.
pub(super) fn poll_interval(idle_for: Duration, longest: Duration) -> Duration {
    (idle_for / 10).clamp(Duration::from_millis(2), longest)
}

/// Sizes a handler's next batch from its last, so that lanes are never locked for long.
pub(super) struct BatchSize {
    pub limit: usize,
    /// How long the last batch of one event took.
    single: Duration,
}

impl BatchSize {
    pub fn new() -> Self {
        Self { limit: 1, single: Duration::ZERO }
    }

    /// The limit grows fourfold at most, and a batch that was short for want of events does not shrink it.
    pub fn note_success(&mut self, events: usize, took: Duration, timeout: Duration) {
        if events == 1 {
            self.single = took;
        }
        // Where the round trips alone take 200 ms, that aim would keep every batch at one event.
        let aim = Duration::from_millis(200).max(self.single * 3).min(timeout / 4);
        let fitting = events as f64 * aim.div_duration_f64(took);
        self.limit = (fitting as usize).min(self.limit.max(events * 4)).clamp(1, MAX_BATCH);
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn next(size: &mut BatchSize, events: usize, ms: usize) -> usize {
        size.note_success(events, Duration::from_millis(ms as u64), Duration::from_secs(5));
        size.limit
    }

    #[test]
    fn a_batch_grows_fourfold_and_shrinks_only_when_it_was_slow() {
        let next = |limit, events, ms| next(&mut BatchSize { limit, ..BatchSize::new() }, events, ms);
        assert_eq!([next(1, 1, 1), next(256, 256, 10)], [4, 1000]);
        assert_eq!([next(1000, 8, 1), next(1000, 8, 400), next(1000, 1, 900)], [1000, 4, 1]);
    }

    #[test]
    fn slow_round_trips_leave_batches_large_and_slow_events_do_not() {
        let mut size = BatchSize::new();
        let mut limit_at = |fixed_ms: usize, ms_per_thousand: usize| {
            for _ in 0..20 {
                let events = size.limit;
                next(&mut size, events, fixed_ms + events * ms_per_thousand / 1000);
            }
            size.limit
        };
        assert_eq!([limit_at(300, 100), limit_at(0, 250_000), limit_at(0, 2_000_000)], [1000, 3, 1]);
    }
}
