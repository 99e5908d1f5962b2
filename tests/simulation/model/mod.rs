//! What each destination must get and may get. An event goes by its number, which is its place in commit order.
//!
//! Where the result depends on a race, the model allows both outcomes. It learns which one came about when the
//! destination is next idle.

mod backfill;

use std::collections::{BTreeMap, BTreeSet};

use self::backfill::{Backfill, Scope};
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
    /// Those of the captured table.
    rows: BTreeSet<usize>,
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

impl Definition {
    fn matches(&self, event: &Event) -> bool {
        self.types.contains(&event.event_type) && self.tenant.is_none_or(|own| event.tenant == Some(own))
    }

    fn takes(&self, event: &Event) -> bool {
        self.matches(event) && self.filter.is_none_or(|every| event.value.is_multiple_of(every))
    }

    pub fn fails_on(&self, event: &Event) -> bool {
        self.filter.is_some() && (event.lacks_data || self.is_strict && event.event_type == Type::Row)
    }
}

impl Destination {
    pub fn definition(&self) -> Definition {
        self.versions[self.versions.len() - 1]
    }

    /// What it was sent while it had one tenant overtakes nothing of the next.
    pub fn may_keep_apart(&self, one: Option<&'static str>, other: Option<&'static str>) -> bool {
        let has_had = |tenant: Option<&'static str>| {
            tenant.is_some() && self.versions.iter().any(|it| it.tenant == tenant)
        };
        one != other && has_had(one) && has_had(other)
    }

    pub fn must_have(&self, number: usize) -> bool {
        self.had.contains(&number) || self.backfills.iter().any(|it| it.must.contains(&number))
    }

    pub fn may_have(&self, number: usize) -> bool {
        self.must_have(number) || self.backfills.iter().any(|it| it.may.contains(&number))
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
                self.rows.insert(row);
                self.capture(row, false);
                if deletes {
                    self.rows.remove(&row);
                    self.capture(row, false);
                }
            }
            Step::Overflow(row) => {
                self.rows.insert(row);
                self.capture(row, true);
            }
            Step::Truncate => {
                std::mem::take(&mut self.rows).into_iter().for_each(|row| self.capture(row, false))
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

    fn capture(&mut self, row: usize, lacks_data: bool) {
        let key = Some(format!("thing:{row}"));
        self.commit(Event { event_type: Type::Row, key, tenant: None, value: 0, lacks_data });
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

    fn expose_to_purge(&mut self) {
        self.maybe_purged.extend((0..self.events.len()).filter(|number| !self.unrouted.contains(number)));
    }
}
