//! Compares what was seen of a destination with the model.

use std::collections::BTreeMap;

use crate::model::{Destination, Events, Model};
use crate::seen::{Arrival, Seen, Status};
use crate::step::Name;

/// The worst come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    OtherTenant,
    EffectTwice,
    Missing,
    /// An event that was sure to be sent came after a newer one of its key.
    Overtaken,
    NotOwed,
    /// So did one that could have been left out.
    OutOfOrder,
    WrongMark,
    WrongStatus,
    WrongView,
    WrongCount,
    NotReconciled,
    Stalled,
    /// Sendoff refused a step, or the driver could not go on.
    Broken,
}

#[derive(Debug)]
pub struct Finding {
    pub kind: Kind,
    pub detail: String,
}

pub fn check(model: &Model, name: Name, seen: &Seen) -> Vec<Finding> {
    let destination = &model.destinations[&name];
    let mut checker = Checker { model, name, destination, seen, findings: Vec::new() };
    checker.check_arrivals();
    checker.check_order();
    checker.check_statuses();
    checker.check_limited_view();
    if seen.is_idle {
        checker.check_nothing_is_missing();
        checker.check_left_out();
    }
    checker.findings
}

struct Checker<'a> {
    model: &'a Model,
    name: Name,
    destination: &'a Destination,
    seen: &'a Seen,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn find(&mut self, kind: Kind, number: usize, what: &str) {
        let detail = format!("{:?}: event {number} {what}: {:?}", self.name, self.model.events[number]);
        self.findings.push(Finding { kind, detail });
    }

    fn check_arrivals(&mut self) {
        let (destination, mut times) = (self.destination, BTreeMap::<usize, usize>::new());
        for arrival @ &Arrival { number, .. } in &self.seen.arrivals {
            let time = *times.entry(number).and_modify(|time| *time += 1).or_insert(1);
            if arrival.tenant.as_deref().is_some_and(|it| Some(it) != self.model.events[number].tenant) {
                self.find(Kind::OtherTenant, number, "came to another tenant's address");
            }
            if time > 1 && self.name.is_sql() {
                self.find(Kind::EffectTwice, number, "took effect again");
            }
            if !destination.may_have(number) || destination.unjudged.contains(&number) {
                self.find(Kind::NotOwed, number, "arrived");
            }
            if arrival.is_erased {
                self.find(Kind::NotOwed, number, "arrived after it was erased");
            }
            if time == 1 && destination.discarded.get(&number) == Some(&0) {
                self.find(Kind::NotOwed, number, "arrived after it was discarded");
            }
            let is_amended = destination.amended.contains(&number);
            if self.model.events[number].lacks_data && !is_amended {
                self.find(Kind::NotOwed, number, "arrived without its data");
            }
            if [arrival.has_amended_header, arrival.has_amended_payload] != [is_amended; 2] {
                self.find(Kind::WrongMark, number, "has the wrong payload or `sendoff-amended`");
            }
        }
    }

    /// Only first arrivals have an order. A repeat may come at any time.
    fn check_order(&mut self) {
        let (mut arrived, mut newest) = (Events::new(), BTreeMap::new());
        for (place, &Arrival { number, is_marked, .. }) in self.seen.arrivals.iter().enumerate() {
            if !arrived.insert(number) {
                continue;
            }
            let event = &self.model.events[number];
            // The newest of each tenant's events with this key.
            let line: &mut BTreeMap<_, usize> = newest.entry(event.key.as_deref().ok_or(number)).or_default();
            line.entry(event.tenant).and_modify(|newest| *newest = number.max(*newest)).or_insert(number);
            let newer = line
                .iter()
                .filter(|&(&tenant, _)| is_marked || !self.destination.may_keep_apart(tenant, event.tenant))
                .map(|(_, &newest)| newest)
                .max()
                .filter(|&newest| newest > number);
            match (newer, is_marked) {
                (None, false) => {}
                (None, true) => self.find(Kind::WrongMark, number, "is marked, but was not overtaken"),
                (Some(_), true) if self.destination.may_be_marked.contains(&number) => {}
                (Some(newer), false) if self.may_be_unrecorded(newer, number, place) => {}
                (Some(newer), _) => {
                    let kind =
                        if self.destination.must_have(number) { Kind::Overtaken } else { Kind::OutOfOrder };
                    self.find(kind, number, &format!("came after {newer}"));
                }
            }
        }
    }

    /// A relay that is killed before it records a SUCCESS leaves that event unsent, for all that Sendoff knows.
    /// A past event then goes ahead of it, and it follows once more.
    fn may_be_unrecorded(&self, newer: usize, past: usize, place: usize) -> bool {
        let follows = !self.seen.is_idle
            || self.destination.discarded.contains_key(&newer)
            || self.seen.arrivals[place..].iter().any(|arrival| arrival.number == newer);
        self.model.has_killed && !self.name.is_sql() && self.destination.past.contains(&past) && follows
    }

    fn check_statuses(&mut self) {
        let (destination, arrived) = (self.destination, self.seen.arrived());
        for &(number, status) in &self.seen.deliveries {
            let event = &self.model.events[number];
            let has_cause = match status {
                // It counts as PENDING until its filter has judged it.
                Status::Pending => true,
                Status::Success => arrived.contains(&number),
                Status::Discarded => destination.discarded.contains_key(&number),
                Status::Failed => {
                    self.seen.rejected.contains(&number)
                        || event.lacks_data
                        || destination
                            .versions
                            .iter()
                            .any(|it| it.fails_on(event) || it.tenant.is_some() && it.tenant != event.tenant)
                }
            };
            if !has_cause {
                self.find(Kind::WrongStatus, number, &format!("is {status:?} for no reason"));
            }
        }
    }

    fn check_limited_view(&mut self) {
        let destination = self.destination;
        for &(number, status) in &self.seen.deliveries {
            let event = &self.model.events[number];
            let failing = destination.versions.iter().filter(|it| it.fails_on(event)).count();
            let is_unjudged = destination.unjudged.contains(&number) || failing == destination.versions.len();
            let is_taken =
                status == Status::Success && failing == 0 && !destination.discarded.contains_key(&number);
            match self.seen.shown_to_limited.contains(&number) {
                true if is_unjudged => {
                    self.find(Kind::WrongView, number, "is shown, though the filter fails on it")
                }
                false if is_taken && self.seen.is_idle => {
                    self.find(Kind::WrongView, number, "is hidden for no reason")
                }
                _ => {}
            }
        }
    }

    fn check_nothing_is_missing(&mut self) {
        let (destination, arrived) = (self.destination, self.seen.arrived());
        let backfilled = destination.backfills.iter().flat_map(|backfill| &backfill.must);
        for &number in
            Events::from_iter(destination.had.iter().chain(backfilled).copied()).difference(&arrived)
        {
            if !destination.discarded.contains_key(&number) {
                self.find(Kind::Missing, number, "never arrived");
            }
        }
        for (&number, &before) in &destination.resent {
            let is_excused = destination.discarded.contains_key(&number)
                || self.model.maybe_purged.contains(&number)
                || self.model.erased.contains(&number);
            if !is_excused && self.seen.times_arrived(number) == before {
                self.find(Kind::Missing, number, "was not sent again");
            }
        }
    }

    fn check_left_out(&mut self) {
        for backfill in &self.destination.backfills {
            let (name, expected) = (self.name, &backfill.left_out);
            let said = backfill.id.and_then(|id| self.seen.left_out.get(&id));
            if let Some(said) = said.filter(|said| !expected.contains(said)) {
                let detail = format!("{name:?}: a backfill says that it left out {said}, not {expected:?}");
                self.findings.push(Finding { kind: Kind::WrongCount, detail });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenarios::{ORDERS, define, orders};
    use crate::step::Name::{ApiHook, Sql};
    use crate::step::{Definition, Past, Step, Type};

    fn idle(numbers: &[usize]) -> Seen {
        let arrivals = numbers.iter().map(|&number| Arrival { number, ..Arrival::default() }).collect();
        Seen { arrivals, is_idle: true, ..Seen::default() }
    }

    fn after(steps: &[Step]) -> Model {
        let mut model = Model::default();
        steps.iter().for_each(|step| model.apply(step));
        model
    }

    fn kinds(model: &mut Model, name: Name, seen: &Seen) -> Vec<Kind> {
        model.learn(name, seen);
        check(model, name, seen).iter().map(|finding| finding.kind).collect()
    }

    /// Event 0 is unrouted, and event 1 of the same key has been sent. A backfill follows.
    fn overtaken(out_of_order: bool) -> Model {
        let mut model = after(&[orders(1, 1), define(ApiHook, ORDERS), orders(1, 1)]);
        model.close(ApiHook, &idle(&[1]));
        model.apply(&Step::Backfill { to: ApiHook, past: Past::All, out_of_order });
        model.at(ApiHook).backfills[0].id = Some(7);
        model
    }

    #[test]
    fn lost_reordered_repeated_and_unowed_events_are_found() {
        let model = &mut after(&[orders(1, 0), define(Sql, ORDERS), orders(2, 1)]);
        assert_eq!(kinds(model, Sql, &idle(&[1, 2])), []);
        assert_eq!(kinds(model, Sql, &idle(&[1])), [Kind::Missing]);
        assert_eq!(kinds(model, Sql, &idle(&[2, 1])), [Kind::Overtaken]);
        assert_eq!(kinds(model, Sql, &idle(&[1, 2, 1])), [Kind::EffectTwice]);
        assert_eq!(kinds(model, Sql, &idle(&[0, 1, 2])), [Kind::NotOwed]);
    }

    #[test]
    fn event_that_is_erased_or_that_the_filter_fails_on_must_not_arrive() {
        let mut model = after(&[orders(1, 1)]);
        model.erase("k0");
        model.apply(&define(Sql, Definition { from_earliest: true, ..ORDERS }));
        assert_eq!(kinds(&mut model, Sql, &idle(&[])), []);
        assert_eq!(kinds(&mut model, Sql, &idle(&[0])), [Kind::NotOwed]);

        let strict = Definition { types: &Type::ALL, filter: Some(2), is_strict: true, ..ORDERS };
        let model = &mut after(&[define(Sql, strict), Step::Write { row: 0, deletes: false }]);
        assert_eq!(kinds(model, Sql, &idle(&[])), [Kind::Missing]);
        assert_eq!(kinds(model, Sql, &idle(&[0])), [Kind::NotOwed]);
    }

    #[test]
    fn limited_operator_must_see_just_what_the_filter_took() {
        let strict = Definition { types: &Type::ALL, filter: Some(2), is_strict: true, ..ORDERS };
        let model = &mut after(&[define(Sql, strict), Step::Write { row: 0, deletes: false }]);
        let mut seen = Seen { deliveries: vec![(0, Status::Failed)], ..Seen::default() };
        assert_eq!(kinds(model, Sql, &seen), []);
        seen.shown_to_limited.insert(0);
        assert_eq!(kinds(model, Sql, &seen), [Kind::WrongView]);

        let model = &mut after(&[define(Sql, ORDERS), orders(1, 1)]);
        let mut seen = Seen { deliveries: vec![(0, Status::Success)], ..idle(&[0]) };
        assert_eq!(kinds(model, Sql, &seen), [Kind::WrongView]);
        seen.shown_to_limited.insert(0);
        assert_eq!(kinds(model, Sql, &seen), []);
    }

    #[test]
    fn event_at_another_tenants_address_is_found() {
        let (model, mut seen) = (&mut after(&[define(ApiHook, ORDERS), orders(1, 1)]), idle(&[0]));
        seen.arrivals[0].tenant = Some("acme".to_owned());
        assert_eq!(kinds(model, ApiHook, &seen), [Kind::OtherTenant]);
    }

    #[test]
    fn overtaken_event_must_be_left_out_and_counted() {
        let counted = |count| Seen { left_out: [(7, count)].into(), ..idle(&[1]) };
        assert_eq!(kinds(&mut overtaken(false), ApiHook, &counted(1)), []);
        assert_eq!(kinds(&mut overtaken(false), ApiHook, &counted(0)), [Kind::WrongCount]);
        assert_eq!(kinds(&mut overtaken(false), ApiHook, &idle(&[1, 0])), [Kind::NotOwed, Kind::OutOfOrder]);
    }

    #[test]
    fn overtaken_event_that_is_asked_for_must_come_with_its_mark() {
        let mut seen = idle(&[1, 0]);
        assert_eq!(kinds(&mut overtaken(true), ApiHook, &idle(&[1])), [Kind::Missing]);
        assert_eq!(kinds(&mut overtaken(true), ApiHook, &seen), [Kind::Overtaken]);
        seen.arrivals[1].is_marked = true;
        assert_eq!(kinds(&mut overtaken(true), ApiHook, &seen), []);
    }

    #[test]
    fn past_event_may_lose_a_race_only_to_an_event_from_before_the_request() {
        let widen = || define(ApiHook, Definition { from_earliest: true, ..ORDERS });
        let racing = || after(&[orders(1, 1), define(ApiHook, ORDERS), orders(1, 1), widen()]);
        assert_eq!(kinds(&mut racing(), ApiHook, &idle(&[0, 1])), []);
        assert_eq!(kinds(&mut racing(), ApiHook, &idle(&[1])), []);
        let later = &mut after(&[orders(1, 1), widen(), orders(1, 1)]);
        assert_eq!(kinds(later, ApiHook, &idle(&[1])), [Kind::Missing]);
    }
}
