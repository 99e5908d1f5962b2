//! How a relay's shared loops wake one of its workers.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::Notify;

#[derive(Default)]
pub(super) struct Bell {
    has_rung: AtomicBool,
    notify: Notify,
    /// While the worker *naps*, having nothing to do: when its lease is due. The keeper renews it meanwhile.
    nap: Mutex<Option<Instant>>,
}

impl Bell {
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
        self.nap.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
