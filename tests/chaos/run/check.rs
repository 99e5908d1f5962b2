//! Compares what the producers committed with what the receivers saw, and with what Sendoff says it did.

use std::collections::{BTreeMap, HashMap, HashSet};

use uuid::Uuid;

use super::event::{Arrival, Committed, Destination};
use super::operator::{Counts, Stats};

const SIGNUP_POINTS: i64 = 1000;

/// A member's part of the mileage ledger.
#[derive(sqlx::FromRow)]
pub struct Account {
    pub member_id: String,
    /// The event of its first entry.
    pub event_id: Option<Uuid>,
    pub entries: i64,
    pub points: i64,
    pub balance: i64,
}

#[derive(Default)]
pub struct Evidence {
    pub committed: Vec<Committed>,
    pub arrivals: HashMap<Destination, Vec<Arrival>>,
    pub accounts: Vec<Account>,
    pub counts: Vec<Counts>,
    pub stats: Stats,
    /// The events that replays say they sent again.
    pub resent: Vec<i64>,
    /// Whether the purge has been given the time to remove every finished delivery.
    pub is_purged: bool,
}

#[derive(Default)]
pub struct Traffic {
    pub committed: usize,
    pub arrived: usize,
    pub repeats: usize,
}

/// Each list has a line for each case.
#[derive(Default)]
pub struct Findings {
    pub traffic: BTreeMap<Destination, Traffic>,
    lost: Vec<String>,
    phantom: Vec<String>,
    out_of_order: Vec<String>,
    credited_twice: Vec<String>,
    counts_wrong: Vec<String>,
}

impl Findings {
    pub fn counts(&self) -> [(&'static str, &[String]); 5] {
        [
            ("lost", &self.lost),
            ("phantom", &self.phantom),
            ("out of order", &self.out_of_order),
            ("credited twice", &self.credited_twice),
            ("counts wrong", &self.counts_wrong),
        ]
    }
}

pub fn check(evidence: &Evidence) -> Findings {
    let events = evidence.committed.iter().map(|event| (event.number, event)).collect();
    let mut checker = Checker { events, ..Checker::default() };
    for (&destination, arrivals) in &evidence.arrivals {
        arrivals.iter().for_each(|arrival| checker.check_message(destination, arrival));
    }
    evidence.accounts.iter().for_each(|account| checker.check_account(account));
    evidence.committed.iter().filter(|event| event.is_owed()).for_each(|event| checker.check_arrived(event));
    evidence.resent.iter().for_each(|&number| checker.check_resent(number));
    checker.check_counts(evidence);
    checker.findings
}

#[derive(Default)]
struct Checker<'a> {
    events: HashMap<i64, &'a Committed>,
    arrived: HashSet<i64>,
    repeated: HashSet<i64>,
    /// The version and number of the latest event of each key that has arrived.
    furthest: HashMap<(Destination, &'a str), (i64, i64)>,
    findings: Findings,
}

impl<'a> Checker<'a> {
    fn event(&self, number: Option<i64>, destination: Destination) -> Option<&'a Committed> {
        self.events.get(&number?).copied().filter(|event| event.destination == destination && event.is_owed())
    }

    /// Only first arrivals have an order. A repeat may come at any time.
    fn note_arrival(&mut self, event: &'a Committed) {
        if !self.arrived.insert(event.number) {
            self.findings.traffic.entry(event.destination).or_default().repeats += 1;
            self.repeated.insert(event.number);
            if event.destination == Destination::Captured {
                self.findings.credited_twice.push(format!("event {} took effect again", event.number));
            }
        } else if let Some(key) = &event.key {
            let place = (event.version, event.number);
            let furthest = self.furthest.entry((event.destination, key)).or_default();
            if place < *furthest {
                let (late, early) = (event.number, furthest.1);
                self.findings.out_of_order.push(format!("key {key}: event {late} came after {early}"));
            }
            *furthest = place.max(*furthest);
        }
    }

    fn check_message(&mut self, destination: Destination, Arrival { number, id, key }: &Arrival) {
        match self.event(*number, destination).filter(|event| event.id == *id && event.key == *key) {
            Some(event) => self.note_arrival(event),
            None => {
                let name = destination.name();
                self.findings.phantom.push(format!("{name} got number {number:?}, id {id:?}, key {key:?}"));
            }
        }
    }

    fn check_account(&mut self, Account { member_id, event_id, entries, points, balance }: &Account) {
        let line = || format!("member {member_id}: {entries} entries, {points} points, balance {balance}");
        let event = self.event(member_id.parse().ok(), Destination::Mileage);
        let Some(event) = event.filter(|event| event.id == *event_id) else {
            return self.findings.phantom.push(line());
        };
        self.note_arrival(event);
        if *entries > 1 || *balance >= 2 * SIGNUP_POINTS {
            self.findings.credited_twice.push(line());
        } else if [*points, *balance] != [entries * SIGNUP_POINTS; 2] {
            self.findings.counts_wrong.push(line());
        }
    }

    fn check_arrived(&mut self, Committed { number, id, destination, .. }: &Committed) {
        let traffic = self.findings.traffic.entry(*destination).or_default();
        traffic.committed += 1;
        if self.arrived.contains(number) {
            traffic.arrived += 1;
        } else {
            self.findings.lost.push(format!("event {number} for {}, id {id:?}", destination.name()));
        }
    }

    fn check_resent(&mut self, number: i64) {
        if !self.repeated.contains(&number) {
            self.findings.lost.push(format!("event {number} was resent, but came only once"));
        }
    }

    /// At the end every event that is owed must count as one SUCCESS, and nothing else may count at all. The purge
    /// takes each delivery off the counts, so after it a count that was ever wrong is not zero.
    fn check_counts(&mut self, Evidence { counts, stats, is_purged, .. }: &Evidence) {
        let Findings { traffic, counts_wrong, .. } = &mut self.findings;
        let mut success = 0;
        for (destination, Traffic { committed, .. }) in &*traffic {
            let kept = if *is_purged { 0 } else { *committed };
            success += kept;
            let said = counts.iter().find(|counts| counts.name == destination.name());
            if said.map(|it| [it.success, it.pending, it.failed, it.discarded]) != Some([kept, 0, 0, 0]) {
                counts_wrong.push(format!("{kept} should count as SUCCESS, but Sendoff says {said:?}"));
            }
        }
        if *stats != (Stats { success, ..Stats::default() }) {
            counts_wrong.push(format!("{success} should count in all, but Sendoff says {stats:?}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::event::payload;
    use super::*;

    /// Checks messages of `(id, key, body)` against events 1 and 2 on the key `k`, of which 2 committed first.
    fn five_counts(messages: &[(u128, &str, String)]) -> [usize; 5] {
        let destination = Destination::Webhook;
        let event = |number: i64| {
            let (id, key) = (Some(Uuid::from_u128(number as u128)), Some("k".to_owned()));
            Committed { number, id, destination, key, version: 3 - number }
        };
        let arrival = |(id, key, body): &(u128, &str, String)| {
            let id = Uuid::from_u128(*id).to_string();
            Arrival::new(Some(id.as_bytes()), Some(key.as_bytes()), body.as_bytes())
        };
        let evidence = Evidence {
            committed: vec![event(1), event(2)],
            arrivals: [(destination, messages.iter().map(arrival).collect())].into(),
            counts: vec![Counts { name: "webhook".to_owned(), success: 2, ..Counts::default() }],
            stats: Stats { success: 2, ..Stats::default() },
            ..Evidence::default()
        };
        check(&evidence).counts().map(|(_, found)| found.len())
    }

    fn intact(number: i64) -> (u128, &'static str, String) {
        (number as u128, "k", payload(number))
    }

    #[test]
    fn order_is_that_of_the_commits_and_a_late_repeat_does_not_break_it() {
        assert_eq!(five_counts(&[intact(2), intact(1), intact(2)]), [0; 5]);
        assert_eq!(five_counts(&[intact(1), intact(2), intact(1)]), [0, 0, 1, 0, 0]);
    }

    /// Events 1 to 3 have no key, and the purge has run.
    fn after_the_purge(
        destination: Destination,
        arrived: &[i64],
        resent: &[i64],
        success: usize,
    ) -> [usize; 5] {
        let event = |number| Committed { number, id: None, destination, key: None, version: 0 };
        let arrival = |&number| Arrival { number: Some(number), id: None, key: None };
        let evidence = Evidence {
            committed: (1..=3).map(event).collect(),
            arrivals: [(destination, arrived.iter().map(arrival).collect())].into(),
            counts: vec![Counts { name: destination.name().to_owned(), success, ..Counts::default() }],
            resent: resent.to_vec(),
            is_purged: true,
            ..Evidence::default()
        };
        check(&evidence).counts().map(|(_, found)| found.len())
    }

    #[test]
    fn event_that_the_filter_turns_down_is_not_lost_and_must_not_arrive() {
        assert_eq!(after_the_purge(Destination::Changing, &[1, 2], &[], 0), [0; 5]);
        assert_eq!(after_the_purge(Destination::Changing, &[1, 3], &[], 0), [1, 1, 0, 0, 0]);
    }

    #[test]
    fn resent_event_must_come_again_and_a_sql_effect_must_not() {
        assert_eq!(after_the_purge(Destination::Changing, &[1, 2, 1], &[1, 2], 0), [1, 0, 0, 0, 0]);
        assert_eq!(after_the_purge(Destination::Captured, &[1, 2, 3, 1], &[], 0), [0, 0, 0, 1, 0]);
    }

    #[test]
    fn count_that_the_purge_leaves_above_zero_is_wrong() {
        assert_eq!(after_the_purge(Destination::Captured, &[1, 2, 3], &[], 1), [0, 0, 0, 0, 1]);
    }

    #[test]
    fn an_event_with_another_id_key_or_byte_is_a_phantom_and_the_real_one_is_lost() {
        for altered in [(7, "k", payload(1)), (1, "other", payload(1)), (1, "k", payload(1) + " ")] {
            assert_eq!(five_counts(&[intact(2), altered]), [1, 1, 0, 0, 0]);
        }
    }
}
