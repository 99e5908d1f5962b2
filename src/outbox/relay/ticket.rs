use std::sync::Arc;
use std::time::Instant;

use super::memory;
use super::store::Fence;
use crate::model::DeliveryId;
use crate::outbox::Event;

/// Whether a delivery may be what kills relays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, sqlx::Type)]
#[repr(i16)]
pub(super) enum Suspicion {
    None = 0,
    /// It was in flight, among others, when a relay died.
    Suspect = 1,
    /// It is being attempted alone. Found at a poll, this means that the relay died of it.
    OnTrial = 2,
}

/// Why a delivery goes ahead of older ones with other keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detour {
    /// It has found the destination unavailable, and waits where no poll for the oldest reads it.
    Stuck,
    /// It was picked from further on in the backlog.
    Ahead,
}

/// What the worker knows of a delivery, apart from its event.
#[derive(Clone)]
pub(super) struct Ticket {
    pub id: DeliveryId,
    pub pos: i64,
    pub fence: Fence,
    pub key: Option<Arc<str>>,
    pub bytes: usize,
    pub retry_count: u32,
    pub outage_count: u32,
    pub last_attempt: Option<Instant>,
    pub suspicion: Suspicion,
    pub detour: Option<Detour>,
    /// The poll that read it saw waiting, shelved or FAILED deliveries with its key.
    pub key_has_held: bool,
    /// False if somebody deleted the event's row by hand.
    pub has_event: bool,
    /// The largest batch that it may be part of.
    pub batch_cap: usize,
    /// The version of its destination's definition under which it is attempted.
    pub version: Option<i32>,
}

impl Ticket {
    /// Whether its payload is read only for its attempt.
    pub fn is_large(&self) -> bool {
        memory::is_large(self.bytes)
    }
}

pub(super) struct Job {
    pub ticket: Ticket,
    pub event: Event,
}
