//! Starting attempts from the window, and taking in how they ended.

use std::collections::HashMap;
use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tracing::Instrument;

use super::attempt::{Attempt, Ended, Ending};
use super::breaker::{Breaker, Mode};
use super::decision::{Decision, History, decide};
use super::detour::{Detours, Search};
use super::lease::Leases;
use super::memory::Grants;
use super::pace::{BatchSize, RateLimit};
use super::poll::Found;
use super::settle::Report;
use super::settler::Settler;
use super::store::Store;
use super::ticket::{Job, Suspicion, Ticket};
use super::window::Window;
use crate::outbox::{Failure, clean_error};

/// A worker's attempts in flight.
pub(super) struct Launcher {
    store: Arc<Store>,
    rate_limit: Option<RateLimit>,
    batch_size: BatchSize,
    detours: Detours,
    grants: Grants,
    /// The breaker is open, and the line that is next in the window has been picked as the probe.
    has_probe: bool,
    /// The breaker has just closed. A delivery that missed before is to go first, since how it fares now tells
    /// whether the outage is over or partial.
    pub awaits_poll: bool,
    /// Taken from the window, and not started yet.
    chosen: Vec<Attempt>,
    /// How often the destination has moved to another address, and how many attempts to earlier ones are in flight.
    /// Those may hang, and so take up no slot.
    moves: u32,
    astray: usize,
    pub breaker: Breaker,
    pub in_flight: JoinSet<Ended>,
}

impl Launcher {
    pub fn new(store: Arc<Store>) -> Self {
        let (destination, now) = (&store.destination, Instant::now());
        Self {
            rate_limit: destination.rate_limit.map(RateLimit::new),
            batch_size: BatchSize::new(),
            detours: Detours::new(destination.retry, slots(&store), now),
            grants: Grants::default(),
            has_probe: false,
            awaits_poll: false,
            chosen: Vec::new(),
            moves: 0,
            astray: 0,
            breaker: Breaker::new(destination.retry, slots(&store), now),
            in_flight: JoinSet::new(),
            store,
        }
    }

    /// Goes on under a new definition, of whose health nothing is known yet.
    pub fn adopt(&mut self, store: Arc<Store>) {
        let (moves, astray) = match store.destination.address() == self.store.destination.address() {
            true => (self.moves, self.astray),
            false => (self.moves + 1, self.in_flight.len()),
        };
        *self = Self { moves, astray, in_flight: take(&mut self.in_flight), ..Self::new(store) };
    }

    fn slots_used(&self) -> usize {
        self.in_flight.len().saturating_sub(self.astray)
    }

    /// When a throttle and the rate limit next allow an attempt, if either is holding them back.
    pub fn held_until(&self, now: Instant) -> Option<Instant> {
        let earned_at = self.rate_limit.as_ref().map(RateLimit::next_at);
        self.breaker.throttled_until().max(earned_at).filter(|&at| at > now)
    }

    /// What a poll should look for out of turn. `None` while the breaker is open and no probe is due.
    pub fn searches(&self, window: &Window, now: Instant) -> Option<Vec<Search>> {
        let mode = self.breaker.mode(now);
        let can_start = self.held_until(now).is_none() && self.slots_used() < slots(&self.store);
        (mode != Mode::Open || can_start && self.breaker.is_probe_due(now))
            .then(|| self.detours.searches(mode, window, now))
    }

    /// Takes in what those searches found. A probe for which they found nothing is the line that is next anyway.
    pub fn take_up(&mut self, window: &mut Window, searches: &[Search], found: Found, now: Instant) {
        let (fruitless, rest) = searches.split_at(found.fruitless);
        for search in fruitless {
            let rest = self.store.destination.retry.probe_delay(0);
            self.detours.note_nothing(search, found.routed, rest, now);
        }
        if let Some(search) = rest.first() {
            self.detours.note_found(search, &self.breaker, now);
            window.put_first(found.jobs, search.detour(), now);
        }
        self.has_probe = self.breaker.is_probe_due(now);
    }

    /// Starts all the attempts that the limits allow.
    pub async fn launch(&mut self, window: &mut Window, leases: &Leases) -> sqlx::Result<()> {
        self.choose(window, Instant::now());
        let is_wary = |ticket: &&Ticket| match ticket.suspicion {
            Suspicion::None => (leases.get(&ticket.fence.lane).and_then(|lease| lease.wary_up_to))
                .is_some_and(|up_to| ticket.pos <= up_to || ticket.detour.is_some()),
            Suspicion::Suspect => true,
            Suspicion::OnTrial => false,
        };
        let wary: Vec<&Ticket> =
            self.chosen.iter().flat_map(|attempt| &attempt.tickets).filter(is_wary).collect();
        if !wary.is_empty() {
            self.store.raise_suspicion(&wary).await?;
        }
        for attempt in self.chosen.drain(..) {
            if self.in_flight.is_empty() {
                self.breaker.note_start(Instant::now());
            }
            let (first, events) = (attempt.tickets[0].id, attempt.tickets.len());
            let span = tracing::debug_span!("attempt", delivery_id = first.0, events);
            self.in_flight.spawn(attempt.run(self.store.clone()).instrument(span));
        }
        Ok(())
    }

    /// Gives up the attempts of a launch that failed, so that a poll reads their deliveries again.
    pub fn abandon_launch(&mut self, window: &mut Window) {
        self.chosen.drain(..).for_each(|attempt| window.close(&attempt.tickets, false));
    }

    fn choose(&mut self, window: &mut Window, now: Instant) {
        let (is_handler, mode) = (self.store.destination.is_handler(), self.breaker.mode(now));
        let (all_slots, has_probe) = (slots(&self.store), take(&mut self.has_probe));
        let (slots, batch_limit) = match mode {
            _ if self.awaits_poll || self.held_until(now).is_some() => (0, 0),
            Mode::Open => (all_slots.min(self.slots_used() + usize::from(has_probe)), 1),
            _ => (all_slots, if is_handler { self.batch_size.limit } else { 1 }),
        };
        // The oldest deliveries may all hang, and then must not have every slot.
        let slots_in_turn = match mode {
            _ if !self.breaker.has_misses_left(now) => 0,
            Mode::Partial => slots - slots / 4,
            _ => slots,
        };
        let has_slot =
            |used, window: &Window| used < slots_in_turn || used < slots && window.is_detour_next();
        let mut put_off = Vec::new();
        while has_slot(self.slots_used() + self.chosen.len(), window) {
            let allowance = self.rate_limit.as_mut().map_or(usize::MAX, |limit| limit.allowance(now));
            let jobs = window.take(batch_limit.min(allowance));
            let Some(first) = jobs.first() else { break };
            let is_suspect = first.ticket.suspicion == Suspicion::Suspect;
            let solo = is_suspect.then(|| self.store.shared.solo.clone().try_acquire_owned().ok()).flatten();
            let needs_grant = !is_handler && first.ticket.is_large();
            let grant = needs_grant.then(|| self.grants.take(first.ticket.bytes, &self.store.bell)).flatten();
            if is_suspect && solo.is_none() || needs_grant && grant.is_none() {
                put_off.push(jobs);
                continue;
            }
            if let Some(limit) = &mut self.rate_limit {
                limit.spend(jobs.len());
            }
            if mode == Mode::Open {
                self.breaker.note_probe(now);
            }
            let version = self.store.destination.version;
            let (tickets, events): (Vec<_>, _) =
                jobs.into_iter().map(|job| (Ticket { version, ..job.ticket }, job.event)).unzip();
            let unshelve = if is_handler { window.to_unshelve(tickets.iter(), now) } else { HashMap::new() };
            self.chosen.push(Attempt { tickets, events, unshelve, solo, moves: self.moves, grant });
        }
        put_off.into_iter().for_each(|jobs| window.put_back(jobs));
    }

    /// Takes in an attempt that has ended.
    pub fn land(&mut self, window: &mut Window, settler: &mut Settler, ended: Ended) -> sqlx::Result<()> {
        let Ended { attempt, ending, took } = ended;
        let (now, size) = (Instant::now(), attempt.tickets.len());
        let Attempt { mut tickets, events, solo, moves, .. } = attempt;
        self.astray -= usize::from(moves != self.moves);
        let is_miss = matches!(&ending, Ending::Failed(failure) if !matches!(failure, Failure::Retry(_) | Failure::Reject(_)));
        self.grants.note_attempt(is_miss, tickets[0].is_large().then_some(took));
        let report = match ending {
            Ending::Broken(error) => {
                window.close(&tickets, false);
                return Err(error);
            }
            Ending::Stale => {
                window.close(&tickets, false);
                return Ok(());
            }
            Ending::Committed => {
                window.close(&tickets, true);
                self.note_success(&tickets[0], took, now);
                self.batch_size.note_success(size, took, self.store.destination.timeout);
                return Ok(());
            }
            // Nobody knows yet which event is at fault, so none is charged. After a timeout they go one
            // by one, since each further split could cost another.
            Ending::Failed(failure) if size > 1 => {
                let batch_cap = if matches!(failure, Failure::Unanswered(_)) { 1 } else { size.div_ceil(8) };
                let job = |(ticket, event)| Job { ticket: Ticket { batch_cap, ..ticket }, event };
                window.put_back(tickets.into_iter().zip(events).map(job).collect());
                return Ok(());
            }
            Ending::Failed(failure) => {
                let ticket = tickets.remove(0);
                window.land(&ticket, false);
                let decision = self.judge(&ticket, &events[0].event_type, &failure, took, now);
                Report::failure(ticket, took, &failure, decision)
            }
            Ending::Sent(location) => {
                window.land(&tickets[0], true);
                self.note_success(&tickets[0], took, now);
                Report::success(&tickets[0], took, location)
            }
        };
        settler.add(report, solo);
        Ok(())
    }

    fn note_answer(&mut self, ticket: &Ticket, now: Instant) {
        let was_open = self.breaker.mode(now) == Mode::Open;
        self.detours.note_answer(ticket, was_open, now);
        self.awaits_poll |= was_open;
    }

    fn note_success(&mut self, ticket: &Ticket, took: Duration, now: Instant) {
        self.note_answer(ticket, now);
        self.breaker.note_success(ticket.outage_count > 0, took, now);
    }

    fn judge(
        &mut self,
        ticket: &Ticket,
        event_type: &str,
        failure: &Failure,
        took: Duration,
        now: Instant,
    ) -> Decision {
        let history = History {
            retry_count: ticket.retry_count,
            outage_count: ticket.outage_count,
            others_passed: ticket.last_attempt.is_some_and(|at| self.breaker.has_passed_since(at)),
        };
        if matches!(failure, Failure::Retry(_) | Failure::Reject(_)) {
            self.note_answer(ticket, now);
            self.breaker.note_answer(took, now);
        } else {
            if history.is_singled_out() {
                self.breaker.note_partial(now);
            }
            self.breaker.note_miss(ticket.id, failure, now);
            if ticket.detour.is_none() {
                self.breaker.spend_miss(now);
            }
            self.detours.note_miss(ticket, event_type, &self.breaker, took, now);
        }
        let decision = decide(&self.store.destination.retry, failure, history, rand::random());
        // An error's text may quote the payload, so it is logged only where detail was asked for.
        tracing::debug!(
            delivery_id = ticket.id.0,
            step = ?decision,
            error = clean_error(&failure.to_string()),
            "attempt failed"
        );
        if decision == Decision::Fail {
            tracing::warn!(delivery_id = ticket.id.0, retry_count = ticket.retry_count, "delivery FAILED");
        }
        decision
    }
}

/// How many attempts a worker may have in flight. A handler has a worker for each of its transactions.
fn slots(store: &Store) -> usize {
    if store.destination.is_handler() { 1 } else { store.destination.concurrency }
}
