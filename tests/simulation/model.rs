//! What each destination must get and may get. An event goes by its number, which is its place in commit order.
//!
//! Where the result depends on a race, the model allows both outcomes. It learns which one came about when the
//! destination is next idle.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use crate::seen::{Seen, Status};
use crate::step::{Definition, Event, Name, Past, Step, Type};

pub type Events = BTreeSet<usize>;

#[derive(Default)]
pub struct Model {
    pub events: Vec<Event>,
    pub destinations: BTreeMap<Name, Destination>,
    pub unrouted: Events,
    pub maybe_unrouted: Events,
    pub maybe_purged: Events,
    pub erased: Events,
    pub has_short_retention: bool,
    pub has_killed: bool,
    /// The first event of the latest `Enqueue`.
    recent: usize,
}

#[derive(Default)]
pub struct Destination {
    pub versions: Vec<Definition>,
    is_retired: bool,
    pub is_paused: bool,
    pub is_down: bool,
    /// The events that surely have or had a delivery.
    pub had: Events,
    /// Those of them that are known to be SUCCESS.
    sent: Events,
    /// The backfills since it was last idle.
    pub backfills: Vec<Backfill>,
    /// The events that are surely left out, each with whether Route did it.
    left_out: BTreeMap<usize, bool>,
    /// The events that any backfill has covered, and those that one was allowed to send out of order.
    pub past: Events,
    pub may_be_marked: Events,
    /// Those that a Route has covered. If it left one out, that can be sent whatever its type.
    routed: Events,
    /// The events that its filter fails on, until a person has tried a remedy.
    pub unjudged: Events,
    pub amended: Events,
    /// Each with how often it had arrived by then.
    pub discarded: BTreeMap<usize, usize>,
    pub resent: BTreeMap<usize, usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Since(usize),
    LeftOut,
    Unrouted { only: Option<Type>, is_chosen: bool },
}

pub struct Backfill {
    /// Sendoff's id, if the answer to the request gave one.
    pub id: Option<i64>,
    scope: Scope,
    out_of_order: bool,
    pub must: Events,
    pub may: Events,
    /// The events that it surely leaves out, and the bounds of the count that it reports.
    overtaken: Events,
    pub left_out: RangeInclusive<usize>,
    /// The events that may have been in flight at the request, and so may yet overtake some in `must`.
    rivals: Events,
    /// The unrouted events that it surely meets, and the events that its filter takes.
    routes: Events,
    taken: Events,
}

impl Definition {
    fn matches(&self, event: &Event) -> bool {
        self.types.contains(&event.event_type) && self.tenant.is_none_or(|own| event.tenant == Some(own))
    }

    fn takes(&self, event: &Event) -> bool {
        self.matches(event) && self.filter.is_none_or(|every| event.value.is_multiple_of(every))
    }

    pub fn fails_on(&self, event: &Event) -> bool {
        self.filter.is_some() && self.is_strict && event.event_type == Type::Row
    }
}

impl Scope {
    fn has_type_of(self, event: &Event) -> bool {
        !matches!(self, Self::Unrouted { only: Some(only), .. } if only != event.event_type)
    }
}

impl Destination {
    pub fn definition(&self) -> Definition {
        self.versions[self.versions.len() - 1]
    }

    /// The definition by which a backfill judges an event.
    fn definition_in(&self, scope: Scope, number: usize) -> Definition {
        let takes_any_type = match scope {
            Scope::Since(_) => false,
            Scope::LeftOut => self.routed.contains(&number),
            Scope::Unrouted { is_chosen, .. } => is_chosen,
        };
        let own = self.definition();
        Definition { types: if takes_any_type { &Type::ALL } else { own.types }, ..own }
    }

    /// What it was sent while it had one tenant overtakes nothing of the next.
    pub fn may_keep_apart(&self, one: Option<&'static str>, other: Option<&'static str>) -> bool {
        let has_had = |tenant: Option<&'static str>| {
            tenant.is_some() && self.versions.iter().any(|it| it.tenant == tenant)
        };
        one != other && has_had(one) && has_had(other)
    }

    /// The events that are known to be SUCCESS, and that surely count against those which it takes now.
    fn sent_in_line<'a>(&self, events: &'a [Event]) -> Newest<'a> {
        let tenant = self.definition().tenant;
        Newest::of(self.sent.iter().filter(|&&it| !self.may_keep_apart(events[it].tenant, tenant)), events)
    }

    pub fn must_have(&self, number: usize) -> bool {
        self.had.contains(&number) || self.backfills.iter().any(|it| it.must.contains(&number))
    }

    pub fn may_have(&self, number: usize) -> bool {
        self.must_have(number) || self.backfills.iter().any(|it| it.may.contains(&number))
    }
}

/// The newest event of each key, among some events.
struct Newest<'a>(BTreeMap<&'a str, usize>, &'a [Event]);

impl<'a> Newest<'a> {
    fn of<'b>(numbers: impl IntoIterator<Item = &'b usize>, events: &'a [Event]) -> Self {
        let keyed = numbers.into_iter().filter_map(|&number| Some((events[number].key.as_deref()?, number)));
        Self(keyed.collect(), events)
    }

    fn overtakes(&self, number: usize) -> bool {
        self.1[number].key.as_deref().and_then(|key| self.0.get(key)).is_some_and(|&newest| newest > number)
    }
}

impl Model {
    /// A run skips the steps that make no sense where they stand.
    pub fn admits(&self, step: &Step) -> bool {
        let find = |name| self.destinations.get(name);
        match step {
            // A killed relay's file keeps its types collected for 30 leases, which the model does not follow.
            Step::Define(changes) => changes.iter().all(|(name, new)| {
                let keeps_types =
                    |it: &Destination| it.definition().types.iter().all(|t| new.types.contains(t));
                !(self.has_killed && name.is_in_file()) || find(name).is_none_or(keeps_types)
            }),
            Step::GoBack(name) => !name.is_in_file() && find(name).is_some_and(|it| it.versions.len() > 1),
            Step::Retire(name) => !name.is_in_file() && find(name).is_some(),
            Step::Backfill { to, .. } | Step::Route { to: Some(to), .. } => {
                find(to).is_some_and(|it| !it.is_retired)
            }
            Step::Pause(name) | Step::Resume(name) | Step::Repair(name, _) => find(name).is_some(),
            Step::Outage(name) | Step::Recover(name) | Step::Reject(name) | Step::Resend(name) => {
                !name.is_sql() && find(name).is_some()
            }
            _ => true,
        }
    }

    pub fn apply(&mut self, step: &Step) {
        match *step {
            Step::Enqueue(batch) => {
                self.recent = self.events.len();
                batch.events().for_each(|event| self.commit(event));
            }
            Step::Delay(batch) => {
                self.recent = self.events.len();
                batch.events().chain(batch.one_of_each().events()).for_each(|event| self.commit(event));
            }
            Step::Write { row, deletes } => {
                let key = Some(format!("thing:{row}"));
                let event = Event { event_type: Type::Row, key, tenant: None, value: 0 };
                (0..=usize::from(deletes)).for_each(|_| self.commit(event.clone()));
            }
            Step::Define(ref changes) => {
                for &(name, definition) in changes {
                    self.define(name, definition);
                    // An API call is a change of its own, while the file's changes come at one moment.
                    if !name.is_in_file() {
                        self.let_time_pass();
                    }
                }
            }
            Step::GoBack(name) => {
                let versions = &self.destinations[&name].versions;
                self.define(name, versions[versions.len() - 2]);
            }
            Step::Retire(name) => {
                self.at(name).is_retired = true;
                self.unsettle_backfills(name);
            }
            Step::Backfill { to, past: Past::All, out_of_order } => {
                self.backfill(to, Scope::Since(0), out_of_order);
            }
            Step::Backfill { to, past: Past::Recent, out_of_order } => {
                self.backfill(to, Scope::Since(self.recent), out_of_order);
            }
            Step::Backfill { to, past: Past::LeftOut, .. } => self.backfill(to, Scope::LeftOut, true),
            Step::Route { only, to, out_of_order } => {
                for name in self.routed_to(to) {
                    self.backfill(name, Scope::Unrouted { only, is_chosen: to.is_some() }, out_of_order);
                }
            }
            Step::Pause(name) => self.at(name).is_paused = true,
            Step::Resume(name) => self.at(name).is_paused = false,
            Step::Outage(name) => self.at(name).is_down = true,
            Step::Recover(name) => self.at(name).is_down = false,
            Step::Retention { is_short } => self.has_short_retention = is_short,
            Step::Purge => self.expose_to_purge(),
            Step::Kill => self.has_killed = true,
            // The driver says which deliveries a repair or a resend has met, and whether an erasure was refused.
            Step::Repair(name, _) => self.at(name).unjudged.clear(),
            Step::Reject(_) | Step::Resend(_) | Step::Erase(_) | Step::Start | Step::Stop | Step::Settle => {}
        }
        self.let_time_pass();
    }

    pub fn at(&mut self, name: Name) -> &mut Destination {
        self.destinations.entry(name).or_default()
    }

    pub fn collecting(&self) -> Vec<Name> {
        self.destinations.iter().filter(|(_, it)| !it.is_retired).map(|(&name, _)| name).collect()
    }

    pub fn routed_to(&self, chosen: Option<Name>) -> Vec<Name> {
        chosen.map_or_else(|| self.collecting(), |name| vec![name])
    }

    /// Nothing sends an erased event. A backfill that is under way may have done so already.
    pub fn erase(&mut self, key: &str) {
        self.erased.extend((0..self.events.len()).filter(|&it| self.events[it].key.as_deref() == Some(key)));
        let is_erased = |number: &usize| self.erased.contains(number);
        self.unrouted.retain(|it| !is_erased(it));
        self.maybe_unrouted.retain(|it| !is_erased(it));
        for backfill in self.destinations.values_mut().flat_map(|it| &mut it.backfills) {
            backfill.may.extend(backfill.must.extract_if(.., is_erased));
            backfill.left_out = 0..=*backfill.left_out.end();
        }
    }

    /// An event goes to the destinations that take it at its commit.
    fn commit(&mut self, event: Event) {
        let (number, mut is_routed) = (self.events.len(), false);
        for destination in self.destinations.values_mut().filter(|it| !it.is_retired) {
            is_routed |= destination.definition().matches(&event);
            if destination.definition().takes(&event) {
                destination.had.insert(number);
                destination.unjudged.extend(destination.definition().fails_on(&event).then_some(number));
            }
        }
        if !is_routed {
            self.unrouted.insert(number);
        }
        self.events.push(event);
    }

    fn define(&mut self, name: Name, definition: Definition) {
        let destination = self.at(name);
        let is_change = destination.versions.last() != Some(&definition);
        if is_change || destination.is_retired {
            destination.versions.push(definition);
            destination.is_retired = false;
            self.unsettle_backfills(name);
        }
        if is_change && definition.from_earliest {
            self.backfill(name, Scope::Since(0), false);
        }
    }

    /// The events that a backfill may cover, whatever the definition, each with whether it surely does.
    fn covered(&self, destination: &Destination, scope: Scope, out_of_order: bool) -> Vec<(usize, bool)> {
        let covers = |number: usize| {
            let left_out = destination.left_out.get(&number).filter(|_| destination.backfills.is_empty());
            let was_past = destination.past.contains(&number);
            match scope {
                Scope::Since(first) => (number >= first).then_some(true),
                // A later backfill may have left it out again, and then its type counts again.
                Scope::LeftOut => was_past.then_some(left_out.is_some_and(|&by_route| {
                    by_route || destination.definition().matches(&self.events[number])
                })),
                _ if !scope.has_type_of(&self.events[number]) => None,
                _ if self.unrouted.contains(&number) => Some(true),
                _ if out_of_order && was_past => Some(left_out == Some(&true)),
                _ => self.maybe_unrouted.contains(&number).then_some(false),
            }
        };
        let not_had =
            (0..self.events.len()).filter(|it| !destination.had.contains(it) && !self.erased.contains(it));
        not_had.filter_map(|it| Some((it, covers(it)? && !self.maybe_purged.contains(&it)))).collect()
    }

    /// A backfill sends the stored events that the destination takes and has not had. It leaves out those that
    /// a newer event of their key has overtaken, unless it may go out of order.
    fn backfill(&mut self, name: Name, scope: Scope, out_of_order: bool) {
        let (destination, events) = (&self.destinations[&name], &self.events);
        let rivals = Events::from_iter((0..events.len()).filter(|&it| destination.may_have(it)));
        let (sent, maybe_sent) = (destination.sent_in_line(events), Newest::of(&rivals, events));
        let [mut must, mut may, mut overtaken, mut routes, mut past] = [const { Events::new() }; 5];
        let mut most_left_out = 0;
        for (number, is_sure) in self.covered(destination, scope, out_of_order) {
            let definition = destination.definition_in(scope, number);
            if is_sure && definition.matches(&events[number]) {
                routes.insert(number);
            }
            if !definition.takes(&events[number]) {
                continue;
            }
            past.insert(number);
            most_left_out += usize::from(!out_of_order && maybe_sent.overtakes(number));
            match (is_sure, !out_of_order && sent.overtakes(number)) {
                (true, false) => _ = must.insert(number),
                (false, false) => _ = may.insert(number),
                (true, true) if !rivals.contains(&number) => _ = overtaken.insert(number),
                (_, true) => {}
            }
        }
        let left_out = overtaken.len()..=most_left_out;
        let rivals = if out_of_order { Events::new() } else { rivals };
        let destination = self.at(name);
        destination.may_be_marked.extend(past.iter().filter(|_| out_of_order));
        destination.routed.extend(past.iter().filter(|_| matches!(scope, Scope::Unrouted { .. })));
        destination.past.extend(&past);
        let backfill = Backfill {
            id: None,
            scope,
            out_of_order,
            must,
            may,
            overtaken,
            left_out,
            rivals,
            routes,
            taken: past,
        };
        destination.backfills.push(backfill);
    }

    /// A backfill goes by the definition that stands while it is routed, which may be the old one or the new.
    fn unsettle_backfills(&mut self, name: Name) {
        let mut backfills = std::mem::take(&mut self.at(name).backfills);
        let (destination, events) = (&self.destinations[&name], &self.events);
        let sent = destination.sent_in_line(events);
        let (mut past, mut marked) = (Events::new(), Events::new());
        for backfill in &mut backfills {
            let scope = backfill.scope;
            let takes = |it: usize| {
                !destination.is_retired && destination.definition_in(scope, it).takes(&events[it])
            };
            backfill.rivals.extend(past.iter().filter(|_| !backfill.out_of_order));
            backfill.may.extend(backfill.must.extract_if(.., |&number| !takes(number)));
            for (number, _) in self.covered(destination, backfill.scope, backfill.out_of_order) {
                if takes(number) {
                    past.insert(number);
                    marked.extend(backfill.out_of_order.then_some(number));
                    backfill.may.extend((backfill.out_of_order || !sent.overtakes(number)).then_some(number));
                }
            }
            backfill.left_out = 0..=usize::MAX;
            backfill.overtaken.clear();
            backfill.routes.clear();
        }
        let destination = self.at(name);
        destination.backfills = backfills;
        destination.left_out.clear();
        destination.past.extend(past);
        destination.may_be_marked.extend(marked);
    }

    /// Between any two steps, backfills may route unrouted events and the purge may run.
    fn let_time_pass(&mut self) {
        for destination in self.destinations.values() {
            for backfill in &destination.backfills {
                let may_route = |&number: &usize| {
                    let event = &self.events[number];
                    destination.definition_in(backfill.scope, number).matches(event)
                        && match backfill.scope {
                            Scope::Since(first) => number >= first,
                            Scope::Unrouted { .. } => backfill.scope.has_type_of(event),
                            Scope::LeftOut => false,
                        }
                };
                self.maybe_unrouted.extend(self.unrouted.extract_if(.., may_route));
            }
        }
        if self.has_short_retention {
            self.expose_to_purge();
        }
    }

    fn expose_to_purge(&mut self) {
        self.maybe_purged.extend((0..self.events.len()).filter(|number| !self.unrouted.contains(number)));
    }

    /// Takes in how the races have come out so far. The attempts in flight at each request have ended by now.
    pub fn learn(&mut self, name: Name, seen: &Seen) {
        let (destination, events) = (self.destinations.get_mut(&name).unwrap(), &self.events);
        let arrived = seen.arrived();
        for Backfill { must, may, rivals, .. } in &mut destination.backfills {
            let winners = Newest::of(rivals.intersection(&arrived), events);
            may.extend(must.extract_if(.., |&number| winners.overtakes(number)));
            rivals.clear();
        }
        for &(number, status) in &seen.deliveries {
            match status {
                Status::Success => _ = destination.sent.insert(number),
                Status::Pending | Status::Failed if !self.has_short_retention => {
                    self.maybe_purged.remove(&number);
                }
                _ => {}
            }
        }
    }

    /// Ends the doubts about a destination that is idle, and has passed the check.
    pub fn close(&mut self, name: Name, seen: &Seen) {
        let destination = self.destinations.get_mut(&name).unwrap();
        destination.sent.extend(seen.arrived().iter().filter(|it| !destination.discarded.contains_key(it)));
        destination.had.extend(seen.arrived().iter().chain(destination.discarded.keys()));
        for backfill in destination.backfills.drain(..) {
            let is_route = matches!(backfill.scope, Scope::Unrouted { .. });
            destination.left_out.extend(backfill.overtaken.iter().map(|&number| (number, is_route)));
            // One that is left out stays unrouted.
            let is_gone = |it: &usize| destination.had.contains(it) || !backfill.taken.contains(it);
            self.maybe_unrouted.retain(|number| !(backfill.routes.contains(number) && is_gone(number)));
        }
    }
}
