//! What the driver sees of one destination: at its receiver, and through the API.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::Events;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Pending,
    Success,
    Failed,
    Discarded,
}

/// A request that a webhook accepted, or a `sql` destination's effect.
#[derive(Clone, Debug, Default)]
pub struct Arrival {
    pub number: usize,
    /// The tenant whose address it came to.
    pub tenant: Option<String>,
    /// Whether it has `sendoff-out-of-order`.
    pub is_marked: bool,
    pub has_amended_header: bool,
    pub has_amended_payload: bool,
    pub is_erased: bool,
}

#[derive(Default)]
pub struct Seen {
    pub arrivals: Vec<Arrival>,
    pub rejected: Events,
    pub deliveries: Vec<(usize, Status)>,
    /// The events whose deliveries a limited operator could list just before.
    pub shown_to_limited: Events,
    /// The `left_out` of the latest backfills, by id.
    pub left_out: BTreeMap<i64, usize>,
    /// Nothing is PENDING or FAILED, and its backfills and replays are done.
    pub is_idle: bool,
}

impl Seen {
    pub fn arrived(&self) -> Events {
        self.arrivals.iter().map(|arrival| arrival.number).collect()
    }

    pub fn times_arrived(&self, number: usize) -> usize {
        self.arrivals.iter().filter(|arrival| arrival.number == number).count()
    }
}
