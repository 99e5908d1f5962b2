//! Which deliveries to attempt out of turn, so that those which keep missing hold up no others.
//!
//! A worker reads the oldest first, and any number of those may be hopeless. So a delivery that has missed is
//! *stuck*: it stays out of the polls' way, and is tried again a few at a time. And while misses go on, the worker
//! also looks ahead in its backlog, for keys that the destination may still take.
//!
//! A delivery that keeps missing rests ever longer between its tries. So that the end of an outage is still seen soon,
//! one is tried *early* whenever none has missed for a while, and each that passes lets more go early.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::breaker::{Breaker, Mode};
use super::ticket::{Detour, Ticket};
use super::window::Window;
use crate::outbox::RetryPolicy;

const MAX_MISSED_TYPES: usize = 100;
const SLOW_MISS: Duration = Duration::from_secs(1);
/// How many more stuck deliveries go at once in a partial outage, while they are quick to miss.
const PARTIAL_EXTRA: usize = 14;
const AHEAD_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(10);
/// How many early tries may miss for each long-stuck delivery that passes, and how many of those can be saved up.
const EARLY_PER_PASS: usize = 4;
const MAX_EARLY: usize = 256;

/// The ways to look for a delivery. They take turns.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    /// The newest of a type that has not missed, since types often go to different topics or queues.
    OtherType,
    /// The newest. As a probe, it must be newer than all that have missed.
    Newest,
    /// The middle of the backlog, then its quarters, and so on.
    Spread,
    /// The stuck ones that were due when the round began. So each has its turn, however many seem likelier to pass.
    Round,
    /// The stuck ones that seem likeliest to pass.
    Stuck,
    /// The same, whether or not they have had their rest.
    Early,
}

const WAYS: [Way; 6] = [Way::OtherType, Way::Newest, Way::Spread, Way::Round, Way::Stuck, Way::Early];

/// What a poll is to look for, beside the oldest deliveries.
pub(super) struct Search {
    way: Way,
    pub rows: usize,
    pub among: Among,
}

pub(super) enum Among {
    /// The stuck deliveries that have been due for so many seconds: the first number after one miss, the second
    /// after two, and the last after any more.
    Stuck(Vec<f64>),
    Ready(Range),
}

/// Where to look for ready deliveries that are at the front of their key's line.
pub(super) struct Range {
    pub above: i64,
    pub up_to: i64,
    /// How many rows of each lane to look through, from the newest down.
    pub depth: i64,
    pub except_types: Vec<String>,
}

impl Search {
    pub fn detour(&self) -> Detour {
        if matches!(self.among, Among::Stuck(_)) { Detour::Stuck } else { Detour::Ahead }
    }
}

/// How many deliveries of one kind of detour may be in hand. It grows while they pass.
struct Ration {
    extra: usize,
    rests_until: Instant,
}

impl Ration {
    fn grow(&mut self, concurrency: usize, rests_until: Instant) {
        *self = Self { extra: concurrency.max(32).min(self.extra + 1), rests_until };
    }
}

pub(super) struct Detours {
    policy: RetryPolicy,
    concurrency: usize,
    stuck: Ration,
    ahead: Ration,
    /// Nothing up to this position counts as newer: it has missed, or has been looked through.
    seen_up_to: i64,
    /// The highest position that was slow to miss. Going back beyond it could fill every slot with attempts that hang.
    hung_up_to: i64,
    missed_types: BTreeSet<String>,
    last_way: Way,
    spreads: u32,
    round_began_at: Instant,
    is_round_next: bool,
    /// How many early tries may still miss, and when one more may in any case.
    early_tries: usize,
    early_probe_at: Instant,
}

impl Detours {
    pub fn new(policy: RetryPolicy, concurrency: usize, now: Instant) -> Self {
        let ration = || Ration { extra: 0, rests_until: now };
        Self {
            policy,
            concurrency,
            stuck: ration(),
            ahead: ration(),
            seen_up_to: 0,
            hung_up_to: 0,
            missed_types: BTreeSet::new(),
            last_way: Way::Early,
            spreads: 0,
            round_began_at: now,
            is_round_next: false,
            early_tries: 0,
            early_probe_at: now,
        }
    }

    /// The searches to make now, until one finds something.
    pub fn searches(&self, mode: Mode, window: &Window, now: Instant) -> Vec<Search> {
        let has_backlog = window.has_runnable() || !window.has_room();
        let left = |ration: &Ration, detour| match mode {
            _ if now < ration.rests_until => 0,
            Mode::Open => 1,
            _ => ((self.concurrency / 8).clamp(1, 16) + ration.extra).saturating_sub(window.count(detour)),
        };
        let search = |&way: &Way| {
            let range = |above, up_to, depth| Range { above, up_to, depth, except_types: Vec::new() };
            let stuck = |due_for| (left(&self.stuck, Detour::Stuck), self.rested_for(due_for));
            let (rows, among) = match (way, mode) {
                (Way::Stuck, _) => stuck(Duration::ZERO),
                (Way::Round, _) if self.is_round_next => stuck(now - self.round_began_at),
                (Way::Round, _) => return None,
                (Way::Early, _) => {
                    let tries = self.early_tries.max(usize::from(now >= self.early_probe_at));
                    let in_hand = if mode == Mode::Open { 0 } else { window.count(Detour::Stuck) };
                    (
                        left(&self.stuck, Detour::Stuck).min(tries.saturating_sub(in_hand)),
                        Among::Stuck(vec![0.0]),
                    )
                }
                _ if !has_backlog => return None,
                (Way::Newest, Mode::Partial) => {
                    (left(&self.ahead, Detour::Ahead), Among::Ready(range(self.hung_up_to, i64::MAX, 1000)))
                }
                (_, Mode::Closed | Mode::Partial) => return None,
                (Way::Newest, Mode::Open) => (1, Among::Ready(range(self.seen_up_to, i64::MAX, 1000))),
                (Way::OtherType, Mode::Open) => {
                    let except_types = self.missed_types.iter().cloned().collect();
                    (1, Among::Ready(Range { except_types, ..range(0, i64::MAX, 1000) }))
                }
                (Way::Spread, Mode::Open) => {
                    let lowest = window.lowest_runnable()?;
                    let share = f64::from(self.spreads.wrapping_add(1).reverse_bits()) / f64::from(u32::MAX);
                    let up_to = lowest + ((self.seen_up_to - lowest).max(0) as f64 * share) as i64;
                    (1, Among::Ready(range(0, up_to, 50)))
                }
            };
            (rows > 0).then_some(Search { way, rows, among })
        };
        let turns = WAYS.iter().cycle().skip_while(|&&way| way != self.last_way).skip(1);
        turns.take(WAYS.len()).filter_map(search).collect()
    }

    /// The stuck deliveries whose rest ended at least `time` ago.
    fn rested_for(&self, time: Duration) -> Among {
        let secs = |misses| (self.policy.stuck_rest(misses) + time).as_secs_f64();
        Among::Stuck((1..=RetryPolicy::SLOWEST_MISSES).map(secs).collect())
    }

    /// A search found nothing, at a time when every position up to `routed` was there to be seen.
    pub fn note_nothing(&mut self, search: &Search, routed: i64, rest: Duration, now: Instant) {
        match search.way {
            Way::Stuck => self.stuck.rests_until = now + rest,
            Way::Round => self.round_began_at = now,
            Way::Newest => {
                (self.seen_up_to, self.ahead.rests_until) = (self.seen_up_to.max(routed), now + rest);
            }
            Way::Spread => self.spreads = self.spreads.wrapping_add(1),
            Way::OtherType | Way::Early => {}
        }
    }

    pub fn note_found(&mut self, search: &Search, breaker: &Breaker, now: Instant) {
        self.last_way = search.way;
        self.spreads = self.spreads.wrapping_add(u32::from(search.way == Way::Spread));
        if search.detour() == Detour::Stuck {
            self.is_round_next = search.way != Way::Round;
            if breaker.mode(now) == Mode::Open {
                self.stuck.rests_until = now + breaker.backoff();
            }
        }
    }

    /// The destination answered. If that ends an outage, the stuck deliveries need rest no longer.
    pub fn note_answer(&mut self, ticket: &Ticket, was_open: bool, now: Instant) {
        if was_open {
            self.missed_types.clear();
            (self.stuck.rests_until, self.early_probe_at) = (now, now);
        }
        if ticket.outage_count > RetryPolicy::QUICK_MISSES {
            self.early_tries = MAX_EARLY.min(self.early_tries + EARLY_PER_PASS);
        }
        match ticket.detour {
            Some(Detour::Stuck) => self.stuck.grow(self.concurrency, now),
            Some(Detour::Ahead) => self.ahead.grow(self.concurrency, now),
            None => {}
        }
    }

    pub fn note_miss(
        &mut self,
        ticket: &Ticket,
        event_type: &str,
        breaker: &Breaker,
        took: Duration,
        now: Instant,
    ) {
        self.seen_up_to = self.seen_up_to.max(ticket.pos);
        if took >= SLOW_MISS {
            self.hung_up_to = self.hung_up_to.max(ticket.pos);
        }
        if self.missed_types.len() < MAX_MISSED_TYPES {
            self.missed_types.insert(event_type.to_owned());
        }
        match ticket.detour {
            Some(Detour::Stuck) => {
                self.early_tries = self.early_tries.saturating_sub(1);
                // While nothing passes, these are the only probes, and guarantee 6 keeps them close.
                let misses = if breaker.mode(now) == Mode::Open { 0 } else { ticket.outage_count + 1 };
                self.early_probe_at = now + self.policy.early_probe_delay(misses);
                // Healthy keys lie among these after any blip. One that hangs leaves its slot to others for as long.
                let is_harmless = took < SLOW_MISS && breaker.mode(now) == Mode::Partial;
                let extra = if is_harmless { PARTIAL_EXTRA } else { 0 };
                self.stuck =
                    Ration { extra, rests_until: now + breaker.backoff().max(took).min(LONGEST_REST) };
            }
            // Healthy keys may be mixed in with these, and a quick miss holds up none of them.
            Some(Detour::Ahead) if took < SLOW_MISS => self.ahead.grow(self.concurrency, now + AHEAD_REST),
            Some(Detour::Ahead) => self.ahead.extra = 0,
            None => {}
        }
    }
}
