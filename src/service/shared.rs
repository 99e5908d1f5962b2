//! A reading of the database that all viewers share, so that many cost what one does.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::outbox::Error;

/// Bounds a read from a database that falls silent, which would hold up every viewer.
const READ_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(super) struct Reading<T> {
    pub at: Instant,
    pub took: Duration,
    /// `None` if the database could not be reached.
    pub value: Option<T>,
}

/// When all readings were last made void.
#[derive(Default)]
pub(super) struct Freshness(Mutex<Option<Instant>>);

impl Freshness {
    pub fn forget(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    /// Shortens an age to leave out what was forgotten. A read is dated by its start, so one that was under way then,
    /// and may have missed what was done just before, is left out too.
    pub fn limit(&self, max_age: Duration) -> Duration {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).map_or(max_age, |at| max_age.min(at.elapsed()))
    }
}

pub(crate) struct Shared<T> {
    latest: Mutex<Option<Reading<T>>>,
    turn: tokio::sync::Mutex<()>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { latest: Mutex::default(), turn: tokio::sync::Mutex::default() }
    }
}

impl<T: Clone> Shared<T> {
    pub(super) fn latest(&self) -> Option<Reading<T>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The value as it was at most `max_age` ago. Only a caller who needs a newer one waits for a read.
    pub(super) async fn within(
        &self,
        max_age: Duration,
        read: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let asked_at = Instant::now();
        let usable = || self.latest().filter(|reading| reading.at + max_age > asked_at);
        let reading = match usable() {
            Some(reading) => reading,
            None => {
                let _turn = self.turn.lock().await;
                match usable() {
                    Some(reading) => reading,
                    None => self.renew(read).await?,
                }
            }
        };
        reading.value.ok_or(Error::Database(sqlx::Error::PoolTimedOut))
    }

    async fn renew(&self, read: impl Future<Output = Result<T, Error>>) -> Result<Reading<T>, Error> {
        let began_at = Instant::now();
        let reading = match tokio::time::timeout(READ_LIMIT, read).await {
            Ok(Ok(value)) => Reading { at: began_at, took: began_at.elapsed(), value: Some(value) },
            Ok(Err(error)) if !error.is_unavailable() => return Err(error),
            // An outage is dated by its end, so that those who queued meanwhile do not each wait in turn.
            _ => Reading { at: Instant::now(), took: Duration::ZERO, value: None },
        };
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(reading.clone());
        Ok(reading)
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use futures_util::{FutureExt, poll};

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[tokio::test]
    async fn callers_who_wait_together_share_one_read() {
        let shared = Shared::default();
        let first = tokio::task::yield_now().map(|()| Ok(1));
        let (one, other) = tokio::join!(shared.within(HOUR, first), shared.within(HOUR, ready(Ok(2))));
        assert_eq!((one.unwrap(), other.unwrap()), (1, 1));
        assert_eq!(shared.within(Duration::ZERO, ready(Ok(3))).await.unwrap(), 3);
    }

    #[tokio::test]
    async fn a_read_that_was_under_way_is_forgotten_too() {
        let (shared, freshness) = (Shared::default(), Freshness::default());
        let overtaken = async {
            freshness.forget();
            Ok(1)
        };
        assert_eq!(shared.within(HOUR, overtaken).await.unwrap(), 1);
        assert_eq!(shared.within(freshness.limit(HOUR), ready(Ok(2))).await.unwrap(), 2);
    }

    #[tokio::test]
    async fn a_read_holds_up_nobody_whom_the_last_one_suits() {
        let shared = Shared::default();
        shared.within(HOUR, ready(Ok(1))).await.unwrap();
        let mut slow = Box::pin(shared.within(Duration::ZERO, pending()));
        assert!(poll!(&mut slow).is_pending());
        assert_eq!(shared.within(HOUR, ready(Ok(2))).now_or_never().unwrap().unwrap(), 1);
    }
}
