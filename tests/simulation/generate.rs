//! Draws a run's steps from a seed.
//!
//! Each seed uses only some of the destinations and some of the moves. A few features then meet often within a
//! short run, where an even mix of all would seldom bring the same two together.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::step::Type::{Order, Refund, Row};
use crate::step::{Batch, Definition, Name, Past, Remedy, Step, Type};

/// More than a backfill routes at a time.
const BURST: usize = 4010;
const TYPES: [&[Type]; 6] =
    [&[Order], &[Refund], &[Row], &[Order, Refund], &[Order, Row], &[Order, Refund, Row]];
const TENANTS: [Option<&str>; 3] = [None, Some("acme"), Some("zenith")];

/// A move adds a step, or a few that belong together.
type Move = fn(&mut Generator);

/// Each move with its weight. Every seed has the first three.
const MOVES: [(Move, u32); 18] = [
    (Generator::enqueue, 2),
    (Generator::widen, 1),
    (|it| it.steps.push(Step::Settle), 1),
    (Generator::write, 2),
    (Generator::redefine, 3),
    (|it| it.move_to_one(Step::GoBack), 2),
    (|it| it.move_to_one(Step::Retire), 1),
    (Generator::backfill, 3),
    (Generator::route, 2),
    (|it| it.hold_up(Step::Pause, Step::Resume), 3),
    (|it| it.hold_up(Step::Outage, Step::Recover), 3),
    (Generator::reject, 2),
    (|it| it.move_to_one(Step::Resend), 1),
    (Generator::purge, 3),
    (Generator::end_relay, 3),
    (|it| it.steps.push(Step::Start), 1),
    (Generator::delay, 1),
    (Generator::erase, 2),
];

pub fn generate(seed: u64, length: usize) -> Vec<Step> {
    let mut random = StdRng::seed_from_u64(seed);
    let moves = MOVES.into_iter().enumerate().filter(|(index, _)| *index < 3 || random.random_bool(0.5));
    let moves = moves.map(|(_, each)| each).collect();
    let count = random.random_range(2..=3);
    let mut generator = Generator {
        names: Name::ALL.sample(&mut random, count).copied().collect(),
        has_tenants: random.random_bool(0.3),
        has_filters: random.random_bool(0.6),
        goes_out_of_order: random.random_bool(0.4),
        has_burst_left: random.random_bool(0.2),
        definitions: BTreeMap::new(),
        steps: Vec::new(),
        length,
        moves,
        random,
    };
    generator.narrow();
    while generator.steps.len() < length {
        generator.make_a_move();
    }
    generator.steps
}

struct Generator {
    random: StdRng,
    moves: Vec<(Move, u32)>,
    names: Vec<Name>,
    has_tenants: bool,
    has_filters: bool,
    goes_out_of_order: bool,
    has_burst_left: bool,
    definitions: BTreeMap<Name, Definition>,
    steps: Vec<Step>,
    length: usize,
}

impl Generator {
    fn make_a_move(&mut self) {
        if self.steps.len() < self.length {
            self.moves.choose_weighted(&mut self.random, |it| it.1).unwrap().0(self);
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.random.random_bool(chance)
    }

    fn name(&mut self) -> Name {
        *self.names.choose(&mut self.random).unwrap()
    }

    fn tenant(&mut self) -> Option<&'static str> {
        self.pick(&TENANTS).filter(|_| self.has_tenants)
    }

    fn move_to_one(&mut self, step: fn(Name) -> Step) {
        let name = self.name();
        self.steps.push(step(name));
    }

    fn maybe_settle(&mut self) {
        if self.chance(0.6) {
            self.steps.push(Step::Settle);
        }
    }

    fn batch(&mut self) -> Batch {
        let types = self.pick(&[TYPES[0], TYPES[1], TYPES[3], TYPES[3], TYPES[3]]);
        let (count, keys) = (self.random.random_range(5..=30), self.pick(&[0, 1, 3, 3, 10]));
        Batch { count, types, keys, tenant: self.tenant() }
    }

    fn enqueue(&mut self) {
        let mut batch = self.batch();
        if self.has_burst_left && self.chance(0.5) {
            (batch.count, batch.keys, self.has_burst_left) = (BURST, 100, false);
        }
        self.steps.push(Step::Enqueue(batch));
    }

    fn delay(&mut self) {
        let step = Step::Delay(self.batch());
        self.steps.push(step);
    }

    fn erase(&mut self) {
        self.maybe_settle();
        let step = Step::Erase(self.pick(&["k0", "k1", "thing:0"]));
        self.steps.push(step);
    }

    fn write(&mut self) {
        for _ in 0..self.random.random_range(1..=2) {
            let row = self.random.random_range(0..2);
            let step = match self.random.random_range(0..10) {
                0 => Step::Overflow(row),
                1 => Step::Truncate,
                draw => Step::Write { row, deletes: draw < 5 },
            };
            self.steps.push(step);
        }
    }

    fn any_definition(&mut self) -> Definition {
        Definition {
            types: self.pick(&TYPES),
            tenant: self.tenant(),
            filter: self.pick(&[None, Some(2), Some(3)]).filter(|_| self.has_filters),
            is_strict: self.chance(0.3),
            from_earliest: self.chance(0.4),
        }
    }

    /// The model expects the changes by API to come before the file's.
    fn define(&mut self, mut changes: Vec<(Name, Definition)>) {
        changes.sort_by_key(|(name, _)| *name);
        self.definitions.extend(changes.iter().copied());
        self.steps.push(Step::Define(changes));
    }

    fn redefine(&mut self) {
        let change = (self.name(), self.any_definition());
        self.define(vec![change]);
    }

    /// Gives every destination one type, and commits events of which some are then unrouted or filtered out.
    fn narrow(&mut self) {
        let changes = self.names.clone().into_iter().map(|name| {
            let types = self.pick(&[TYPES[0], TYPES[0], TYPES[0], TYPES[0], TYPES[1], TYPES[2]]);
            (name, Definition { types, ..self.any_definition() })
        });
        let changes = changes.collect();
        self.define(changes);
        self.enqueue();
    }

    /// Widens one destination, or all of them. Where there is no room for that, it narrows them.
    fn widen(&mut self) {
        let names = if self.chance(0.7) { self.names.clone() } else { vec![self.name()] };
        let (from_earliest, everything) = (self.chance(0.8), TYPES[5]);
        let widened = |name| {
            let now = Definition { from_earliest, ..self.definitions[&name] };
            let wider = match now.filter {
                Some(_) if self.chance(0.7) => Definition { filter: None, ..now },
                _ => Definition { types: everything, ..now },
            };
            (wider != now).then_some((name, wider))
        };
        let changes = Vec::from_iter(names.into_iter().filter_map(widened));
        if changes.is_empty() { self.narrow() } else { self.define(changes) }
    }

    fn backfill(&mut self) {
        let out_of_order = self.goes_out_of_order && self.chance(0.5);
        let past =
            self.pick(&[Past::All, Past::All, Past::Recent, Past::LeftOut][..3 + usize::from(out_of_order)]);
        let step = Step::Backfill { to: self.name(), past, out_of_order };
        self.steps.push(step);
    }

    fn route(&mut self) {
        let only = self.pick(&[None, None, Some(Order), Some(Refund)]);
        let to = self.chance(0.3).then(|| self.name());
        let step = Step::Route { only, to, out_of_order: self.goes_out_of_order && self.chance(0.5) };
        self.steps.push(step);
    }

    /// Lets events wait for a destination while other things happen.
    fn hold_up(&mut self, begin: fn(Name) -> Step, end: fn(Name) -> Step) {
        let name = self.name();
        self.steps.push(begin(name));
        self.meanwhile();
        self.steps.push(end(name));
    }

    fn meanwhile(&mut self) {
        self.enqueue();
        self.maybe_settle();
        if self.chance(0.5) {
            self.widen();
            self.maybe_settle();
        }
        for _ in 0..self.random.random_range(0..=1) {
            self.make_a_move();
        }
    }

    fn reject(&mut self) {
        let name = self.name();
        self.steps.push(Step::Reject(name));
        self.meanwhile();
        self.maybe_settle();
        let remedy = self.pick(&[Remedy::Retry, Remedy::Replay, Remedy::Amend, Remedy::Discard]);
        self.steps.push(Step::Repair(name, remedy));
    }

    /// A paused destination keeps events stored whose other deliveries are purged.
    fn purge(&mut self) {
        let name = self.name();
        let paused = self.chance(0.5).then_some(name);
        self.steps.extend(paused.map(Step::Pause));
        self.enqueue();
        let is_short = self.chance(0.5);
        self.steps.extend([Step::Retention { is_short }, Step::Purge]);
        self.pick(&[Self::backfill, Self::widen, Self::widen])(self);
        self.steps.extend(paused.map(Step::Resume));
    }

    fn end_relay(&mut self) {
        let step = if self.chance(0.6) { Step::Kill } else { Step::Stop };
        self.steps.push(step);
        if self.chance(0.7) {
            self.enqueue();
        }
        if self.chance(0.7) {
            self.widen();
        }
    }
}

#[test]
fn seed_repeats_its_steps() {
    assert_eq!(generate(1, 30), generate(1, 30));
    assert_ne!(generate(1, 30), generate(2, 30));
}
