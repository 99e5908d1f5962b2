//! The deliveries that a worker has read and not yet settled, in one line for each key.
//!
//! The end of a line may be forgotten at any time: its rows are still ready, and a poll reads them again.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::fast::RandomState;

use super::memory::{ROW, ReadAhead, read_ahead_cost};
use super::pace::MAX_BATCH;
use super::ticket::{Detour, Job, Suspicion, Ticket};
use crate::model::DeliveryId;
use crate::outbox::Destination;

const WINDOW_BYTES: usize = 8 << 20;

/// What detours may add to a full window.
const DETOUR_BYTES: usize = 2 << 20;

/// How long a key may fill the window before the rest of its line is shelved.
const PATIENCE: Duration = Duration::from_millis(500);

/// The most shelved deliveries of one key that are made ready at once.
const MAX_UNSHELVE: usize = 400;

/// A line that is longer than this, for longer than [`PATIENCE`], is shelved.
const LONGEST_LINE: usize = 500;

/// Unless it gets through this many in that time. Shelving it would then hardly clear the way any sooner.
const QUICK_LINE: usize = 5000;

/// Enough that a handler's next batch is read while one runs, and that a sink stays busy while its reports
/// gather and are settled.
pub(super) fn max_rows(destination: &Destination) -> usize {
    (destination.concurrency * 3).max(2500)
}

/// What a poll may add.
pub(super) struct Room {
    pub rows: usize,
    pub bytes: usize,
    /// Of the process's memory for reading ahead.
    pub memory: usize,
    pub in_hand: Vec<DeliveryId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum LineId {
    Key(Arc<str>),
    Keyless(DeliveryId),
}

impl Ticket {
    fn line(&self) -> LineId {
        self.key.clone().map_or(LineId::Keyless(self.id), LineId::Key)
    }
}

struct Line {
    lane: i16,
    queue: VecDeque<Job>,
    /// Jobs that were taken and are not settled yet, and the number of those that are in flight.
    taken: usize,
    in_flight: usize,
    /// One of its jobs failed. Until that is settled, a poll cannot tell that the rest are blocked.
    is_stopped: bool,
    /// Its key may have shelved deliveries. Only this worker shelves them, and each time it leaves the first
    /// ready or behind a blocker, so a later poll sees the rest.
    may_have_shelved: bool,
    finished: usize,
    since: Instant,
}

#[derive(Default)]
pub(super) struct Window {
    max_rows: usize,
    lines: HashMap<LineId, Line, RandomState>,
    /// The lines with a queue and nothing in flight, in the order of their turns.
    runnable: VecDeque<LineId>,
    ids: HashSet<DeliveryId, RandomState>,
    bytes: usize,
    memory: ReadAhead,
    /// How many of its deliveries are on each [`Detour`].
    detours: [usize; 2],
    last_admitted: Option<Instant>,
}

impl Window {
    pub fn new(destination: &Destination) -> Self {
        Self { max_rows: max_rows(destination), ..Self::default() }
    }

    pub fn resize(&mut self, destination: &Destination) {
        self.max_rows = max_rows(destination);
    }

    /// Adds polled jobs, and gives how many it kept.
    pub fn admit(&mut self, jobs: Vec<Job>, now: Instant) -> usize {
        let before = self.ids.len();
        self.memory.age(now);
        for job in jobs {
            let line = self.lines.entry(job.ticket.line()).or_insert_with(|| Line {
                lane: job.ticket.fence.lane,
                queue: VecDeque::with_capacity(1),
                taken: 0,
                in_flight: 0,
                is_stopped: false,
                may_have_shelved: false,
                finished: 0,
                since: now,
            });
            if line.is_stopped {
                continue;
            }
            if line.queue.is_empty() && line.in_flight == 0 {
                self.runnable.push_back(job.ticket.line());
            }
            line.may_have_shelved |= job.ticket.key_has_held;
            self.ids.insert(job.ticket.id);
            self.bytes += job.ticket.bytes;
            self.memory.hold(self.memory.held() + read_ahead_cost(job.ticket.bytes));
            self.last_admitted = Some(now);
            line.queue.push_back(job);
        }
        self.ids.len() - before
    }

    /// Gives these jobs the next turns, in their order. Each must be at the front of its key's line, and is
    /// passed over if the window knows of an earlier one.
    pub fn put_first(&mut self, jobs: Vec<Job>, detour: Detour, now: Instant) {
        let mut first = Vec::new();
        for job in jobs {
            let (id, delivery) = (job.ticket.line(), job.ticket.id);
            if !self.lines.contains_key(&id) {
                self.admit(vec![job], now);
            }
            let next = self.lines.get_mut(&id).filter(|line| line.in_flight == 0);
            if let Some(Job { ticket, .. }) = next.and_then(|line| line.queue.front_mut())
                && (ticket.id, ticket.detour) == (delivery, None)
            {
                (ticket.detour, ticket.batch_cap) = (Some(detour), 1);
                self.detours[detour as usize] += 1;
                first.push(id);
            }
        }
        let moved: HashSet<&LineId> = first.iter().collect();
        self.runnable.retain(|id| !moved.contains(id));
        first.into_iter().rev().for_each(|id| self.runnable.push_front(id));
    }

    /// What a search for a detour may add. It may find a delivery that is only waiting for its turn here.
    pub fn room_for(&self, detour: Detour, rows: usize) -> Room {
        let mut in_hand = self.ids.clone();
        for ticket in self.next_tickets().filter(|ticket| ticket.detour.is_none()) {
            in_hand.remove(&ticket.id);
        }
        // However large the payloads, there is room for one.
        let least = usize::from(self.count(detour) == 0);
        let bytes = (WINDOW_BYTES + DETOUR_BYTES).saturating_sub(self.bytes).max(least);
        let memory = self.memory.allowance().max(least);
        Room { rows, bytes, memory, in_hand: in_hand.into_iter().collect() }
    }

    pub fn count(&self, detour: Detour) -> usize {
        self.detours[detour as usize]
    }

    pub fn is_detour_next(&self) -> bool {
        self.next_tickets().next().is_some_and(|ticket| ticket.detour.is_some())
    }

    pub fn lowest_runnable(&self) -> Option<i64> {
        self.next_tickets().map(|ticket| ticket.pos).min()
    }

    /// The front of each line that can run, in the order of their turns.
    fn next_tickets(&self) -> impl Iterator<Item = &Ticket> {
        self.runnable.iter().filter_map(|id| Some(&self.lines.get(id)?.queue.front()?.ticket))
    }

    /// Whether enough of the window is free to make a poll worth its cost.
    pub fn has_room(&self) -> bool {
        let has_memory = self.memory.allowance() * 2 >= self.memory.held();
        self.ids.len() <= self.max_rows * 3 / 5 && self.bytes <= WINDOW_BYTES / 2 && has_memory
    }

    pub fn free_rows(&self) -> usize {
        self.max_rows.saturating_sub(self.ids.len()).min((self.memory.allowance() / ROW).max(1))
    }

    pub fn room(&self) -> Room {
        let bytes = WINDOW_BYTES.saturating_sub(self.bytes);
        let memory = self.memory.allowance().max(1);
        Room { rows: self.free_rows(), bytes, memory, in_hand: self.ids.iter().copied().collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn has_runnable(&self) -> bool {
        !self.runnable.is_empty()
    }

    pub fn uses_lane(&self, lane: i16) -> bool {
        self.lines.values().any(|line| line.lane == lane)
    }

    /// Takes up to `limit` jobs for one attempt. A key gives one more than it has finished, so a slow key
    /// shows itself before it can fill a batch.
    pub fn take(&mut self, mut limit: usize) -> Vec<Job> {
        let mut batch = Vec::new();
        while let Some(line) = self.runnable.front().and_then(|id| self.lines.get_mut(id)) {
            while line.in_flight <= line.finished
                && let Some(job) =
                    line.queue.pop_front_if(|job| batch.len() < limit.min(job.ticket.batch_cap))
            {
                limit = limit.min(job.ticket.batch_cap);
                line.taken += 1;
                line.in_flight += 1;
                batch.push(job);
            }
            if line.in_flight == 0 {
                break;
            }
            self.runnable.pop_front();
        }
        batch
    }

    /// Returns taken jobs to the front of their lines, and those lines to the end of the turns.
    pub fn put_back(&mut self, jobs: Vec<Job>) {
        for job in jobs.into_iter().rev() {
            let id = job.ticket.line();
            let Some(line) = self.lines.get_mut(&id) else { continue };
            line.taken -= 1;
            line.in_flight -= 1;
            line.queue.push_front(job);
            if line.in_flight == 0 {
                self.runnable.push_back(id);
            }
        }
    }

    /// A job's attempt has ended. After a success its line moves on; otherwise the line stops.
    pub fn land(&mut self, ticket: &Ticket, is_success: bool) {
        let id = ticket.line();
        let Some(line) = self.lines.get_mut(&id) else { return };
        line.in_flight -= 1;
        if is_success {
            line.finished += 1;
            self.memory.note_delivered(read_ahead_cost(ticket.bytes));
            if line.in_flight == 0 && !line.queue.is_empty() {
                self.runnable.push_back(id);
            }
        } else {
            line.is_stopped = true;
            let forgotten: Vec<Job> = line.queue.drain(..).collect();
            forgotten.iter().for_each(|job| self.unload(&job.ticket));
        }
    }

    /// The database now shows how a landed job ended.
    pub fn settle(&mut self, ticket: &Ticket) {
        let id = ticket.line();
        let Some(line) = self.lines.get_mut(&id) else { return };
        line.taken -= 1;
        if line.taken == 0 && line.queue.is_empty() {
            self.lines.remove(&id);
        }
        self.unload(ticket);
    }

    /// Lands and settles the jobs of an attempt that leaves nothing to be written.
    pub fn close(&mut self, tickets: &[Ticket], is_success: bool) {
        tickets.iter().for_each(|ticket| self.land(ticket, is_success));
        tickets.iter().for_each(|ticket| self.settle(ticket));
    }

    /// How many shelved deliveries to free for each of these keys that has nothing more queued: twice what
    /// it has just got through, or half if that was slow.
    pub fn to_unshelve<'a>(
        &self,
        tickets: impl Iterator<Item = &'a Ticket>,
        now: Instant,
    ) -> HashMap<Arc<str>, i32> {
        let count = |line: &Line| {
            let done = line.finished + line.in_flight;
            if now - line.since < PATIENCE / 2 { done * 2 } else { done / 2 }
        };
        tickets
            .filter_map(|ticket| Some((ticket.key.clone()?, self.lines.get(&ticket.line()))))
            .filter(|(_, line)| line.is_none_or(|line| line.may_have_shelved && line.queue.is_empty()))
            .map(|(key, line)| (key, line.map_or(1, count).clamp(1, MAX_UNSHELVE) as i32))
            .collect()
    }

    /// Forgets the queued jobs of some lanes.
    pub fn forget_queued(&mut self, is_affected: impl Fn(i16) -> bool) {
        self.cut(|_, line| is_affected(line.lane).then_some(0));
    }

    /// Forgets the queued jobs of keys that are about to be shelved.
    pub fn note_shelving(&mut self, is_affected: impl Fn(&str) -> bool) {
        let is_affected = |id: &LineId| matches!(id, LineId::Key(key) if is_affected(key));
        self.cut(|id, _| is_affected(id).then_some(0));
        self.lines.iter_mut().for_each(|(id, line)| line.may_have_shelved |= is_affected(id));
    }

    /// Cuts the lines that keep other keys out of the window down to their first job, and gives the rest.
    /// Suspects go one at a time, so the line behind one hardly moves.
    pub fn cut_hogs(&mut self, now: Instant) -> Vec<Ticket> {
        let is_old = |since: Instant| now - since > PATIENCE;
        for line in self.lines.values_mut().filter(|line| line.finished > MAX_BATCH + QUICK_LINE) {
            (line.finished, line.since) = (MAX_BATCH, now);
        }
        let is_full = !self.has_room();
        let is_stalled = is_full && !self.has_runnable() && self.last_admitted.is_some_and(is_old);
        self.cut(|_, line| {
            let is_suspect = line.queue.front().is_some_and(|job| job.ticket.suspicion == Suspicion::Suspect);
            let longest = if is_stalled || is_full && is_suspect { 2 } else { LONGEST_LINE };
            (line.queue.len() > longest && is_old(line.since)).then_some(1)
        })
    }

    fn cut(&mut self, keep: impl Fn(&LineId, &Line) -> Option<usize>) -> Vec<Ticket> {
        let mut cut = Vec::new();
        self.lines.retain(|id, line| {
            if let Some(keep) = keep(id, line) {
                cut.extend(line.queue.drain(keep..).map(|job| job.ticket));
            }
            line.taken > 0 || !line.queue.is_empty()
        });
        if !cut.is_empty() {
            self.runnable.retain(|id| self.lines.get(id).is_some_and(|line| !line.queue.is_empty()));
            cut.iter().for_each(|ticket| self.unload(ticket));
        }
        cut
    }

    fn unload(&mut self, ticket: &Ticket) {
        self.ids.remove(&ticket.id);
        self.bytes -= ticket.bytes;
        self.memory.hold(self.memory.held() - read_ahead_cost(ticket.bytes));
        if let Some(detour) = ticket.detour {
            self.detours[detour as usize] -= 1;
        }
    }
}
