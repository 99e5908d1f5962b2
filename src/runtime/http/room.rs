//! The cap on connections, which leaves descriptors for the relay.
//!
//! Turning newcomers away at the cap would let silent clients shut the probes out. A newcomer takes the seat
//! of whoever has kept the server waiting longest instead.

use std::sync::Arc;
use std::time::{Duration, Instant};

use nix::sys::resource::{Resource, getrlimit};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Client;

/// Bounds the memory of the connections' buffers, however many descriptors there are.
const MAX_SEATS: usize = 1024;
const SEARCH_INTERVAL: Duration = Duration::from_millis(25);
const WARNING_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Room {
    seats: usize,
    free: Arc<Semaphore>,
    clients: Vec<Client>,
    warned_at: Option<Instant>,
}

/// The right to keep one connection open.
pub(super) struct Seat {
    pub client: Client,
    permit: OwnedSemaphorePermit,
}

impl Room {
    /// Clients get half of the process's descriptors.
    pub(super) fn within_descriptor_limit() -> Self {
        let half = getrlimit(Resource::RLIMIT_NOFILE).ok().and_then(|(soft, _)| (soft / 2).try_into().ok());
        let seats = half.unwrap_or(MAX_SEATS).clamp(1, MAX_SEATS);
        Self { seats, free: Arc::new(Semaphore::new(seats)), clients: Vec::new(), warned_at: None }
    }

    pub(super) async fn seat(&mut self) -> Seat {
        loop {
            self.clients.retain(|client| !client.is_dismissed());
            if self.free.available_permits() == 0 {
                self.warn();
                self.dismiss_slowest();
            }
            let freed = tokio::time::timeout(SEARCH_INTERVAL, self.free.clone().acquire_owned());
            if let Ok(Ok(permit)) = freed.await {
                let client = Client::new();
                self.clients.push(client.clone());
                return Seat { client, permit };
            }
        }
    }

    /// Those who have logged in keep up to half of the seats, so strangers cannot cut an upload short.
    fn dismiss_slowest(&self) {
        let spares_known = self.clients.iter().filter(|client| client.is_known()).count() <= self.seats / 2;
        let slowest = (self.clients.iter())
            .filter(|client| !(spares_known && client.is_known()))
            .filter_map(|client| Some((client.stall()?, client)))
            .max_by_key(|(waited, _)| *waited);
        if let Some((_, client)) = slowest {
            client.dismiss();
        }
    }

    fn warn(&mut self) {
        if self.warned_at.is_none_or(|at| at.elapsed() >= WARNING_INTERVAL) {
            self.warned_at = Some(Instant::now());
            tracing::warn!(limit = self.seats, "too many connections; closing the slowest clients");
        }
    }
}

impl Seat {
    pub(super) fn is_room_full(&self) -> bool {
        self.permit.semaphore().available_permits() == 0
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.client.dismiss();
    }
}
