//! Stops a worker from hammering a destination that is down.

use std::time::Instant;

use super::step::MAX_THROTTLE;
use crate::outbox::{Failure, RetryPolicy, clean_error};

/// Attempts in a row that find the destination unavailable before the breaker opens.
const MISSES_TO_OPEN: u32 = 3;

#[derive(Default)]
pub(super) struct Breaker {
    misses: u32,
    probes: u32,
    next_probe: Option<Instant>,
    /// Kept apart from the probes, since a success that was already in flight must not lift it.
    throttled_until: Option<Instant>,
    error: String,
    /// Whether the destination has answered since the outage was last reported.
    has_news: bool,
    pub last_success: Option<Instant>,
}

impl Breaker {
    pub fn note_success(&mut self, now: Instant) {
        self.note_answer();
        self.last_success = Some(now);
    }

    /// The destination is up, even if it did not take the event.
    pub fn note_answer(&mut self) {
        (self.misses, self.probes, self.next_probe, self.has_news) = (0, 0, None, true);
    }

    pub fn note_miss(&mut self, failure: &Failure, policy: &RetryPolicy, now: Instant) {
        self.misses = self.misses.saturating_add(1);
        (self.error, self.has_news) = (clean_error(&failure.to_string()), true);
        if let Failure::Throttled { retry_after, .. } = failure {
            self.throttled_until = self.throttled_until.max(Some(now + MAX_THROTTLE.min(*retry_after)));
        }
        if self.misses >= MISSES_TO_OPEN {
            self.next_probe = Some(now + policy.probe_delay(self.probes));
        }
    }

    pub fn note_probe(&mut self) {
        self.probes = self.probes.saturating_add(1);
    }

    /// While it is open, attempts are probes: one event, and one at a time.
    pub fn is_open(&self) -> bool {
        self.next_probe.is_some()
    }

    /// The time before which nothing may be attempted.
    pub fn quiet_until(&self) -> Option<Instant> {
        self.next_probe.max(self.throttled_until)
    }

    /// The outage to show to people, or `Some(None)` for none, if an attempt has told anything new.
    pub fn take_news(&mut self, now: Instant) -> Option<Option<String>> {
        let is_down = self.is_open() || self.throttled_until.is_some_and(|until| until > now);
        let is_sure = is_down || self.misses == 0;
        (std::mem::take(&mut self.has_news) && is_sure).then(|| is_down.then(|| self.error.clone()))
    }
}
