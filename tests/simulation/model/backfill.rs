//! What a backfill or a Route must send and may send, and how its races turn out.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Destination, Events, Model};
use crate::seen::{Seen, Status};
use crate::step::{Definition, Event, Name, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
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

impl Scope {
    fn has_type_of(self, event: &Event) -> bool {
        !matches!(self, Self::Unrouted { only: Some(only), .. } if only != event.event_type)
    }
}

impl Destination {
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

    /// The events that are known to be SUCCESS, and that surely count against those which it takes now.
    fn sent_in_line<'a>(&self, events: &'a [Event]) -> Newest<'a> {
        let tenant = self.definition().tenant;
        Newest::of(self.sent.iter().filter(|&&it| !self.may_keep_apart(events[it].tenant, tenant)), events)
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
    pub(super) fn backfill(&mut self, name: Name, scope: Scope, out_of_order: bool) {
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
    pub(super) fn unsettle_backfills(&mut self, name: Name) {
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
    pub(super) fn let_time_pass(&mut self) {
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
