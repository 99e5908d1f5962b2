//! The window against a model of the database, under the actions that a worker takes in any order.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::outbox::Event;
use crate::outbox::relay::store::Fence;
use crate::outbox::relay::ticket::Suspicion;

#[derive(Clone, Debug)]
enum Action {
    /// Key 0 stands for none.
    Commit {
        key: u8,
        bytes: usize,
    },
    Poll {
        rows: usize,
    },
    Detour {
        key: u8,
        is_stuck: bool,
    },
    Take {
        limit: usize,
    },
    PutBack {
        attempt: usize,
    },
    Land {
        attempt: usize,
        is_success: bool,
    },
    Settle,
    ForgetLane(i16),
    Shelve {
        key: u8,
    },
    CutHogs,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        8 => (0..5_u8, prop_oneof![1..500_usize, Just(900_000)]).prop_map(|(key, bytes)| Action::Commit { key, bytes }),
        3 => (1..20_usize).prop_map(|rows| Action::Poll { rows }),
        2 => (0..5_u8, any::<bool>()).prop_map(|(key, is_stuck)| Action::Detour { key, is_stuck }),
        5 => (1..6_usize).prop_map(|limit| Action::Take { limit }),
        1 => any::<usize>().prop_map(|attempt| Action::PutBack { attempt }),
        5 => (any::<usize>(), prop::bool::weighted(0.8)).prop_map(|(attempt, is_success)| Action::Land { attempt, is_success }),
        2 => Just(Action::Settle),
        1 => (0..2_i16).prop_map(Action::ForgetLane),
        1 => (1..5_u8).prop_map(|key| Action::Shelve { key }),
        1 => Just(Action::CutHogs),
    ]
}

struct World {
    window: Window,
    now: Instant,
    /// Each delivery's key and size, for as long as the database has it open. One that fails is ready again at once.
    open: BTreeMap<i64, (u8, usize)>,
    committed: i64,
    in_flight: Vec<Vec<Job>>,
    landed: Vec<(Ticket, bool)>,
    delivered: HashSet<i64>,
}

impl World {
    fn job(&self, id: i64) -> Job {
        let (key, bytes) = self.open[&id];
        let ticket = Ticket {
            id: DeliveryId(id),
            pos: id,
            fence: Fence { lane: i16::from(key % 2), token: 1 },
            key: (key > 0).then(|| key.to_string().into()),
            bytes,
            retry_count: 0,
            outage_count: 0,
            last_attempt: None,
            suspicion: Suspicion::None,
            detour: None,
            key_has_held: false,
            has_event: true,
            version: None,
            batch_cap: usize::MAX,
        };
        Job { ticket, event: Event::new("test", None, "") }
    }

    fn take(&mut self, limit: usize) {
        let batch = self.window.take(limit);
        assert!(batch.len() <= limit);
        let ids: Vec<i64> = batch.iter().map(|job| job.ticket.id.0).collect();
        for (n, &id) in ids.iter().enumerate() {
            let is_flying = self.in_flight.iter().flatten().any(|job| job.ticket.id.0 == id);
            assert!(!self.delivered.contains(&id) && !is_flying, "{id} is sent again");
            let key = self.open[&id].0;
            for (earlier, _) in self.open.range(..id).filter(|(_, (other, _))| key > 0 && *other == key) {
                assert!(
                    self.delivered.contains(earlier) || ids[..n].contains(earlier),
                    "{id} overtakes {earlier}"
                );
            }
        }
        self.in_flight.extend((!batch.is_empty()).then_some(batch));
    }

    fn apply(&mut self, action: Action) {
        self.now += Duration::from_millis(100);
        let in_flight = self.in_flight.len();
        match action {
            Action::Commit { key, bytes } => {
                self.committed += 1;
                self.open.insert(self.committed, (key, bytes));
            }
            Action::Poll { rows } => {
                let in_hand = self.window.room().in_hand;
                let unread = self.open.keys().filter(|&&id| !in_hand.contains(&DeliveryId(id)));
                self.window.admit(unread.take(rows).map(|&id| self.job(id)).collect(), self.now);
            }
            Action::Detour { key, is_stuck } => {
                let detour = if is_stuck { Detour::Stuck } else { Detour::Ahead };
                let in_hand = self.window.room_for(detour, 1).in_hand;
                let front = self.open.iter().find(|(_, (other, _))| *other == key).map(|(&id, _)| id);
                if let Some(id) = front.filter(|&id| !in_hand.contains(&DeliveryId(id))) {
                    self.window.put_first(vec![self.job(id)], detour, self.now);
                    assert_eq!(self.window.next_tickets().next().map(|ticket| ticket.pos), Some(id));
                    assert!(self.window.is_detour_next());
                }
            }
            Action::Take { limit } => self.take(limit),
            Action::PutBack { .. } | Action::Land { .. } if in_flight == 0 => {}
            Action::PutBack { attempt } => self.window.put_back(self.in_flight.remove(attempt % in_flight)),
            Action::Land { attempt, is_success } => {
                for Job { ticket, .. } in self.in_flight.remove(attempt % in_flight) {
                    self.window.land(&ticket, is_success);
                    self.delivered.extend(is_success.then_some(ticket.id.0));
                    self.landed.push((ticket, is_success));
                }
            }
            Action::Settle => {
                for (ticket, is_success) in self.landed.drain(..) {
                    self.window.settle(&ticket);
                    self.open.retain(|&id, _| !is_success || id != ticket.id.0);
                }
            }
            Action::ForgetLane(forgotten) => self.window.forget_queued(|lane| lane == forgotten),
            Action::Shelve { key } => self.window.note_shelving(|other| other == key.to_string()),
            Action::CutHogs => _ = self.window.cut_hogs(self.now),
        }
        self.check_books();
    }

    /// The window's sums are those of the deliveries that are really in hand.
    fn check_books(&self) {
        let queued = self.window.lines.values().flat_map(|line| &line.queue);
        let jobs = queued.chain(self.in_flight.iter().flatten()).map(|job| &job.ticket);
        let in_hand: Vec<&Ticket> = jobs.chain(self.landed.iter().map(|(ticket, _)| ticket)).collect();
        assert_eq!(self.window.ids.len(), in_hand.len());
        assert_eq!(self.window.ids, in_hand.iter().map(|ticket| ticket.id).collect());
        assert_eq!(self.window.bytes, in_hand.iter().map(|ticket| ticket.bytes).sum::<usize>());
        for detour in [Detour::Stuck, Detour::Ahead] {
            let count = in_hand.iter().filter(|ticket| ticket.detour == Some(detour)).count();
            assert_eq!(self.window.count(detour), count);
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_keeps_each_keys_order_and_strands_nothing(actions in prop::collection::vec(action(), 1..200)) {
        let mut world = World {
            window: Window { max_rows: 30, ..Window::default() },
            now: Instant::now(),
            open: BTreeMap::new(),
            committed: 0,
            in_flight: Vec::new(),
            landed: Vec::new(),
            delivered: HashSet::new(),
        };
        actions.into_iter().for_each(|action| world.apply(action));

        // Left in peace, each round ends an attempt.
        for _ in 0..world.open.len() * 2 {
            let round =
                [Action::Poll { rows: 20 }, Action::Take { limit: 5 }, Action::Land { attempt: 0, is_success: true }, Action::Settle];
            round.into_iter().for_each(|action| world.apply(action));
        }
        prop_assert_eq!(world.delivered.len() as i64, world.committed);
        prop_assert!(world.window.lines.is_empty() && !world.window.has_runnable());
    }
}
