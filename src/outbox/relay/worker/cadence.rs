//! When a worker polls next.
//!
//! New deliveries are announced, so a worker for which all goes well polls only on news. Whatever else makes work,
//! such as a key that is freed or a stuck delivery's turn, is found by polls that come quickly after *trouble*.

use std::time::{Duration, Instant};

use crate::outbox::relay::pace::{idle_poll, longest_nap, poll_interval};
use crate::outbox::relay::poll::Polled;
use crate::outbox::relay::store::Shared;

pub(super) struct Cadence {
    pub polled_at: Instant,
    pub trouble_at: Instant,
    /// Its bell has rung, or its lanes have changed, since it last read the oldest deliveries.
    pub has_news: bool,
    /// A round of its filter has ended since the last poll, which will show whether another is needed.
    pub has_sifted: bool,
    /// How many lanes seemed to have more than the last poll read.
    pub full_lanes: usize,
    is_paused: bool,
    /// The last poll found nothing ready and nothing stuck.
    is_quiet: bool,
    /// How long after the last poll a backoff or a delay ends.
    due_in: Option<Duration>,
}

impl Cadence {
    pub fn new(now: Instant) -> Self {
        Self {
            polled_at: now,
            trouble_at: now,
            has_news: true,
            has_sifted: false,
            full_lanes: 0,
            is_paused: false,
            is_quiet: false,
            due_in: None,
        }
    }

    pub fn note(&mut self, polled: &Polled, has_read_oldest: bool, now: Instant) {
        let lanes = || polled.lanes.iter();
        (self.polled_at, self.has_sifted) = (now, false);
        self.has_news &= !has_read_oldest;
        self.is_paused = lanes().any(|lane| lane.paused);
        self.is_quiet = has_read_oldest
            && polled.jobs.is_empty()
            && (self.is_paused || !lanes().any(|lane| lane.has_stuck));
        let due_in = lanes().filter_map(|lane| Duration::try_from_secs_f64(lane.due_in_secs?).ok());
        self.due_in = due_in.min();
    }

    pub fn may_nap(&self) -> bool {
        self.is_quiet && !self.has_news && self.trouble_at < self.polled_at
    }

    pub fn poll_at(&self, wants_rows: bool, is_napping: bool, shared: &Shared) -> Instant {
        let pause = match wants_rows {
            _ if is_napping => longest_nap(shared.workers()),
            true if self.full_lanes > 0 || self.has_news && !self.is_paused => Duration::ZERO,
            true => poll_interval(
                self.polled_at.saturating_duration_since(self.trouble_at),
                idle_poll(shared.workers()),
            ),
            false => idle_poll(shared.workers()),
        };
        self.polled_at + self.due_in.map_or(pause, |due_in| pause.min(due_in.max(Duration::from_millis(2))))
    }
}
