//! Which faults happen when. It follows from the settings alone, so a seed repeats it.

use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::event::Destination;
use super::settings::Settings;

pub const RELAYS: usize = 3;
const FAULTS_PER_ROUND: u32 = 25;
/// In leases: the mean gap between two faults, and about how long a round takes after its last began.
const MEAN_GAP: f64 = 0.2;
const AFTERMATH: f64 = 3.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Kill,
    Freeze,
    Cut,
    BlackHole,
    HalfOpen,
    PostgresCrash,
    KafkaRestart,
    RabbitmqRestart,
    PartialOutage,
    OlderInstance,
    PreparedAcrossCrash,
    ReadOnlyNode,
    Hangup,
    SilentClients,
}

/// Each kind, how likely it is, and the longest that it lasts in leases.
const KINDS: [(Kind, u32, f64); 14] = [
    (Kind::Kill, 20, 0.5),
    (Kind::Freeze, 15, 1.6),
    (Kind::Cut, 23, 0.3),
    (Kind::BlackHole, 15, 1.8),
    (Kind::HalfOpen, 12, 0.8),
    (Kind::PostgresCrash, 7, 0.2),
    (Kind::KafkaRestart, 4, 0.2),
    (Kind::RabbitmqRestart, 4, 0.2),
    (Kind::PartialOutage, 5, 1.5),
    (Kind::OlderInstance, 5, 0.5),
    (Kind::PreparedAcrossCrash, 3, 1.0),
    (Kind::ReadOnlyNode, 4, 0.5),
    (Kind::Hangup, 3, 0.1),
    (Kind::SilentClients, 3, 1.5),
];

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kill => "kill -9 of a relay",
            Self::Freeze => "SIGSTOP of a relay",
            Self::Cut => "cut connections",
            Self::BlackHole => "black hole",
            Self::HalfOpen => "half-open connections",
            Self::PostgresCrash => "PostgreSQL crash",
            Self::KafkaRestart => "kill -9 of Kafka",
            Self::RabbitmqRestart => "kill -9 of RabbitMQ",
            Self::PartialOutage => "partial outage",
            Self::OlderInstance => "instance with an older file",
            Self::PreparedAcrossCrash => "crash under a prepared transaction",
            Self::ReadOnlyNode => "read-only connections",
            Self::Hangup => "SIGHUP of a relay",
            Self::SilentClients => "silent clients",
        }
    }

    fn applies(self, settings: &Settings) -> bool {
        match self {
            Self::KafkaRestart => settings.has(Destination::Kafka),
            Self::RabbitmqRestart => settings.has(Destination::Rabbitmq),
            Self::PartialOutage => settings.has(Destination::Webhook),
            _ => true,
        }
    }
}

/// A stretch of network that has a proxy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    RelayToDatabase(usize),
    ProducersToDatabase,
    RelaysTo(Destination),
}

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub kind: Kind,
    /// From the start of its round. It waits for an earlier fault on the same victim.
    pub after: Duration,
    pub lasts: Duration,
    /// The victims, of which its kind picks one.
    pub relay: usize,
    pub route: Route,
}

/// Overlapping faults, and then one relay's death with nothing else wrong, which is timed.
#[derive(Debug, PartialEq)]
pub struct Round {
    pub storm: Vec<Fault>,
    pub timed_victim: usize,
}

pub fn plan(settings: &Settings) -> Vec<Round> {
    let mut random = StdRng::seed_from_u64(settings.seed);
    let kinds = Vec::from_iter(KINDS.into_iter().filter(|(kind, ..)| kind.applies(settings)));
    let sinks =
        settings.destinations.iter().filter(|it| !matches!(it, Destination::Mileage | Destination::Captured));
    let mut routes = Vec::from_iter((0..RELAYS).map(Route::RelayToDatabase));
    routes.extend(sinks.copied().map(Route::RelaysTo));

    // Every kind comes once at its longest, so that even a short run has them all.
    let mut openers = kinds.clone();
    openers.shuffle(&mut random);
    let mut rounds = Vec::new();
    for first in (0..settings.faults).step_by(FAULTS_PER_ROUND as usize) {
        let (mut storm, mut after) = (Vec::new(), Duration::ZERO);
        for _ in 1..FAULTS_PER_ROUND.min(settings.faults - first) {
            let ((kind, _, longest), share) = match openers.pop() {
                Some(opener) => (opener, 1.0),
                None => {
                    (*kinds.choose_weighted(&mut random, |it| it.1).unwrap(), random.random_range(0.1..1.0))
                }
            };
            // The producers have no timeouts, so their connections are only ever cut.
            let route = match kind == Kind::Cut && random.random_bool(0.25) {
                true => Route::ProducersToDatabase,
                false => *routes.choose(&mut random).unwrap(),
            };
            after += settings.lease().mul_f64(random.random_range(0.0..2.0 * MEAN_GAP));
            let lasts = settings.lease().mul_f64(longest * share);
            storm.push(Fault { kind, after, lasts, relay: random.random_range(0..RELAYS), route });
        }
        rounds.push(Round { storm, timed_victim: random.random_range(0..RELAYS) });
    }
    rounds
}

/// About how long the rounds take.
pub fn span(settings: &Settings) -> Duration {
    let rounds = settings.faults.div_ceil(FAULTS_PER_ROUND).max(1);
    settings.lease().mul_f64(f64::from(settings.faults) * MEAN_GAP + f64::from(rounds) * AFTERMATH)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[test]
    fn a_seed_repeats_its_schedule_of_as_many_faults_as_were_asked_for() {
        let plan = |seed| plan(&Settings::parse_from(["chaos", "--faults", "60", "--seed", seed]));
        assert_eq!(plan("1"), plan("1"));
        assert_ne!(plan("1"), plan("2"));
        assert_eq!(plan("1").iter().map(|round| round.storm.len() + 1).sum::<usize>(), 60);
    }
}
