use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::model::Arrival;

const KEPT: usize = 5;
const KEPT_BYTES: usize = 500;

/// Takes any webhook, and remembers the latest few.
pub(crate) struct Receiver {
    pub url: String,
    latest: Mutex<Vec<Arrival>>,
}

impl Receiver {
    pub(super) fn new(base_url: &str) -> Self {
        Self { url: format!("{base_url}/api/v1/demo/receiver"), latest: Mutex::default() }
    }

    pub(crate) fn take(&self, event_type: String, is_signed: bool, body: &[u8]) {
        let body = String::from_utf8_lossy(&body[..body.len().min(KEPT_BYTES)]).into_owned();
        let mut latest = self.lock();
        let number = latest.first().map_or(1, |last| last.number + 1);
        latest.insert(0, Arrival { number, at: chrono::Utc::now(), event_type, is_signed, body });
        latest.truncate(KEPT);
    }

    /// Newest first.
    pub(crate) fn latest(&self) -> Vec<Arrival> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arrival>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
