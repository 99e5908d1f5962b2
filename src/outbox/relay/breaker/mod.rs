//! Judges whether a destination is up, partly up or down, and stops a worker from hammering one that is down.
//!
//! A *miss* is an attempt that found the destination unavailable.

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use super::decision::MAX_THROTTLE;
use crate::model::DeliveryId;
use crate::outbox::{Failure, RetryPolicy, clean_error};

/// Misses in a row before the breaker opens.
const MISSES_TO_OPEN: u32 = 3;

/// The longest gap between probes while there is a delivery that nobody has tried.
const UNTRIED_GAP: Duration = Duration::from_secs(2);

/// How long after its last success an outage that was shown to be partial is still taken to be so.
const PARTIAL_FOR: Duration = Duration::from_secs(30);

/// In a partial outage, how many more misses than successes a second may bring, or four for each slot. An
/// overloaded destination looks the same at first, and must not be flooded.
const PARTIAL_MISS_RATE: usize = 250;
const PARTIAL_BURST: Duration = Duration::from_millis(250);

/// How long attempts may go without any answer before that is shown as an outage, whatever the timeout.
const HANG_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Closed,
    /// The destination takes some events and keeps missing others, so misses say nothing about the rest.
    Partial,
    /// Attempts are probes, of one event each.
    Open,
}

/// An outage as people are to see it.
#[derive(Debug, PartialEq)]
pub(super) struct Outage {
    pub error: String,
    pub age: Duration,
    /// The delivery whose error it is, which may quote its payload.
    pub delivery: Option<DeliveryId>,
}

pub(super) struct Breaker {
    policy: RetryPolicy,
    misses: u32,
    probes: u32,
    /// Set while it is open.
    next_probe: Option<Instant>,
    /// Kept apart from the probes, since a success that was already in flight must not lift it.
    throttled_until: Option<Instant>,
    partial_until: Option<Instant>,
    /// Until when the misses of a partial outage have used up their rate, and how much each uses.
    spent_until: Instant,
    miss_cost: Duration,
    /// When the latest attempt to succeed began.
    last_success: Option<Instant>,
    last_miss: Option<Instant>,
    /// Since when attempts have been made, and none has been answered.
    silent_since: Instant,
    /// How long the slower of its recent answers took.
    slow_answer: Duration,
    is_shown_hanging: bool,
    error: String,
    error_of: Option<DeliveryId>,
    /// Whether anything has been learnt since the outage was last reported.
    pub has_news: bool,
}

impl Breaker {
    pub fn new(policy: RetryPolicy, slots: usize, now: Instant) -> Self {
        Self {
            policy,
            misses: 0,
            probes: 0,
            next_probe: None,
            throttled_until: None,
            partial_until: None,
            spent_until: now,
            miss_cost: Duration::from_secs(1) / PARTIAL_MISS_RATE.max(slots * 4) as u32,
            last_success: None,
            last_miss: None,
            silent_since: now,
            slow_answer: Duration::ZERO,
            is_shown_hanging: false,
            error: String::new(),
            error_of: None,
            has_news: false,
        }
    }

    pub fn mode(&self, now: Instant) -> Mode {
        match self.next_probe {
            Some(_) => Mode::Open,
            None if self.partial_until > Some(now) => Mode::Partial,
            None => Mode::Closed,
        }
    }

    /// An attempt begins while none is in flight.
    pub fn note_start(&mut self, now: Instant) {
        let goes_on = self.misses > 0 && self.last_miss.is_some_and(|at| now - at < HANG_LIMIT * 2);
        if !goes_on {
            self.silent_since = now;
        }
    }

    /// If one that `had_missed` passes, the misses may not have been down to their events after all.
    pub fn note_success(&mut self, had_missed: bool, took: Duration, now: Instant) {
        self.note_answer(took, now);
        self.partial_until = self.partial_until.filter(|_| !had_missed);
        self.spent_until = self.spent_until.max(now + self.miss_cost) - self.miss_cost;
        self.last_success = self.last_success.max(now.checked_sub(took));
    }

    /// The destination is up, even if it did not take the event.
    pub fn note_answer(&mut self, took: Duration, now: Instant) {
        (self.misses, self.probes, self.next_probe, self.has_news) = (0, 0, None, true);
        (self.silent_since, self.is_shown_hanging) = (now, false);
        self.slow_answer = took.max(self.slow_answer.mul_f64(0.99));
    }

    /// Whether an attempt that began after `time` has succeeded. One that was already in flight proves nothing.
    pub fn has_passed_since(&self, time: Instant) -> bool {
        self.last_success > Some(time)
    }

    /// One event has missed twice, and another has passed in between.
    pub fn note_partial(&mut self, now: Instant) {
        self.partial_until = self.last_success.map(|at| at + PARTIAL_FOR);
        if self.partial_until > Some(now) {
            (self.probes, self.next_probe, self.has_news) = (0, None, true);
        }
    }

    pub fn note_miss(&mut self, delivery: DeliveryId, failure: &Failure, now: Instant) {
        (self.misses, self.last_miss) = (self.misses.saturating_add(1), Some(now));
        (self.error, self.error_of, self.has_news) =
            (clean_error(&failure.to_string()), Some(delivery), true);
        if let Failure::Throttled { retry_after, .. } = failure {
            self.throttled_until = self.throttled_until.max(Some(now + MAX_THROTTLE.min(*retry_after)));
        }
        if self.misses >= MISSES_TO_OPEN && self.mode(now) != Mode::Partial {
            self.next_probe = Some(now + self.backoff().min(UNTRIED_GAP));
        }
    }

    /// A delivery has missed whose turn it was.
    pub fn spend_miss(&mut self, now: Instant) {
        self.spent_until = self.spent_until.max(now) + self.miss_cost;
    }

    /// Whether deliveries that wait for their turn may go on.
    pub fn has_misses_left(&self, now: Instant) -> bool {
        self.mode(now) != Mode::Partial || self.spent_until <= now + PARTIAL_BURST
    }

    /// The next probe does not wait for this one, which may hang.
    pub fn note_probe(&mut self, now: Instant) {
        self.probes = self.probes.saturating_add(1);
        self.next_probe = Some(now + self.backoff().min(UNTRIED_GAP));
    }

    pub fn is_probe_due(&self, now: Instant) -> bool {
        self.next_probe.is_some_and(|at| at <= now)
    }

    /// How long to leave the deliveries alone that have already missed.
    pub fn backoff(&self) -> Duration {
        self.policy.probe_delay(self.probes)
    }

    /// The time before which nothing may be attempted.
    pub fn throttled_until(&self) -> Option<Instant> {
        self.throttled_until
    }

    /// The outage to show to people, or `Some(None)` for none, if there is anything new to say.
    pub fn take_news(&mut self, is_busy: bool, now: Instant) -> Option<Option<Outage>> {
        let (mode, age) = (self.mode(now), now - self.silent_since);
        let is_hanging = is_busy && mode != Mode::Partial && age >= HANG_LIMIT.max(self.slow_answer * 2);
        self.has_news |= is_hanging && !std::mem::replace(&mut self.is_shown_hanging, true);
        let is_down = mode == Mode::Open || is_hanging || self.throttled_until > Some(now);
        let is_sure = is_down || self.misses == 0 || mode == Mode::Partial;
        let outage = || match self.misses {
            0 if is_hanging => {
                Outage { error: "Its attempts hang, with no answer.".to_owned(), age, delivery: None }
            }
            _ => Outage { error: self.error.clone(), age, delivery: self.error_of },
        };
        let news = (self.has_news && is_sure).then(|| is_down.then(outage));
        self.has_news = false;
        news
    }
}
