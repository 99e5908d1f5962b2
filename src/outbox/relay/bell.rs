//! How a relay's shared loops wake one of its workers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use crate::outbox::Destination;

#[derive(Default)]
pub(super) struct Bell {
    has_rung: AtomicBool,
    notify: Notify,
    /// While the worker *naps*, having nothing to do: when its lease is due. The keeper renews it meanwhile.
    nap: Mutex<Option<Instant>>,
    /// A definition that the worker has yet to take up, and the longest timeout of all that it has had.
    change: Mutex<(Option<Box<Destination>>, Duration)>,
}

impl Bell {
    pub fn new(destination: &Destination) -> Self {
        Self { change: Mutex::new((None, destination.timeout)), ..Self::default() }
    }

    pub fn announce(&self, destination: Destination) {
        let timeout = self.longest_timeout().max(destination.timeout);
        *locked(&self.change) = (Some(destination.into()), timeout);
        self.ring();
    }

    pub fn take_change(&self) -> Option<Destination> {
        locked(&self.change).0.take().map(|destination| *destination)
    }

    pub fn longest_timeout(&self) -> Duration {
        locked(&self.change).1
    }

    pub fn ring(&self) {
        self.has_rung.store(true, Ordering::Release);
        self.notify.notify_one();
    }

    /// Ends at the next ring, or at once if there has been one since the last wait.
    pub async fn wait(&self) {
        self.notify.notified().await;
    }

    pub fn take_ring(&self) -> bool {
        self.has_rung.swap(false, Ordering::Acquire)
    }

    pub fn nap(&self) -> MutexGuard<'_, Option<Instant>> {
        locked(&self.nap)
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
