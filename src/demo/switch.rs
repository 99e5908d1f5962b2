use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use sqlx::PgPool;

use crate::model::{DeliveryFilter, FaultMode, Outcome, PageRequest};
use crate::outbox::{self, Event, Failure, Interceptor};

const ERRORS: [&str; 5] = [
    "deadlock detected while updating the account",
    "could not serialize access due to concurrent update",
    "500 Internal Server Error from the account service",
    "canceling statement due to lock timeout",
    "connection reset by peer while reading the response",
];
const FLAKY_PERCENT: u64 = 30;
/// How long a flaky destination keeps to its answer for one event.
const FLAKY_SPELL_MS: i64 = 500;
const LONGEST_STALL: Duration = Duration::from_millis(1500);

/// What goes wrong for one chosen key, whatever the switch's mode.
#[derive(Clone, Copy)]
pub(crate) enum Trouble {
    FirstAttempt,
    UntilManualRetry,
}

/// Makes the real attempts of one destination go wrong.
///
/// The relay offers a failing batch again in smaller parts before it records an attempt, so every answer
/// here depends on the event and the time, and none on how often it was asked for.
pub(crate) struct Switch {
    pool: PgPool,
    destination: String,
    stall: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    mode: FaultMode,
    stall_ended_at: Option<Instant>,
    troubles: HashMap<String, Trouble>,
}

impl Switch {
    pub(super) fn new(pool: PgPool, destination: &str, time_limit: Duration) -> Self {
        let stall = LONGEST_STALL.min(time_limit / 3);
        Self { pool, destination: destination.to_owned(), stall, state: Mutex::default() }
    }

    pub(super) fn mode(&self) -> FaultMode {
        self.state().mode
    }

    pub(super) fn set_mode(&self, mode: FaultMode) {
        self.state().mode = mode;
    }

    pub(crate) fn plan(&self, key: String, trouble: Trouble) {
        self.state().troubles.insert(key, trouble);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn check(&self, event: &Event) -> Result<(), Failure> {
        let spell = chrono::Utc::now().timestamp_millis() / FLAKY_SPELL_MS;
        let fails = match self.mode() {
            FaultMode::None => false,
            FaultMode::Fail => true,
            FaultMode::Flaky => hash((event.id, spell)) % 100 < FLAKY_PERCENT,
            FaultMode::Outage => {
                return Err(Failure::Unavailable("connection refused (demo fault)".to_owned()));
            }
            FaultMode::Slow => {
                self.stall().await;
                false
            }
        };
        if fails
            || self.is_in_trouble(event).await.map_err(|error| Failure::Unavailable(error.to_string()))?
        {
            let error = ERRORS[hash(event.id) as usize % ERRORS.len()];
            return Err(Failure::Retry(format!("{error} (demo fault)")));
        }
        Ok(())
    }

    /// Events that come just after a stall pass, so that a batch stalls once and not once for each event.
    async fn stall(&self) {
        let just_stalled = self.state().stall_ended_at.is_some_and(|at| at.elapsed() < self.stall / 10);
        if !just_stalled {
            tokio::time::sleep(self.stall).await;
            self.state().stall_ended_at = Some(Instant::now());
        }
    }

    /// The delivery's own history says whether its trouble is over, however late the relay comes to it.
    async fn is_in_trouble(&self, event: &Event) -> Result<bool, outbox::Error> {
        let Some(key) = &event.key else { return Ok(false) };
        let Some(trouble) = self.state().troubles.get(key).copied() else { return Ok(false) };
        let filter = DeliveryFilter {
            destination: Some(self.destination.clone()),
            key: Some(key.clone()),
            ..DeliveryFilter::default()
        };
        let page = outbox::deliveries(&self.pool, &filter, &PageRequest::default()).await?;
        let Some(delivery) = page.items.iter().find(|delivery| delivery.event_id == event.id) else {
            return Ok(false);
        };
        let cure = match trouble {
            Trouble::FirstAttempt => Outcome::Error,
            Trouble::UntilManualRetry => Outcome::ManualRetry,
        };
        let history = outbox::delivery(&self.pool, delivery.id).await?.attempts;
        let is_over = history.iter().any(|attempt| attempt.outcome == cure);
        if is_over {
            self.state().troubles.remove(key);
        }
        Ok(!is_over)
    }
}

impl Interceptor for Switch {
    fn before<'a>(&'a self, event: &'a Event) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(self.check(event))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
